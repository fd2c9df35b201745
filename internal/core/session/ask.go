package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/history"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// askLimit is the most characters of a message for the user. A notification shows fewer.
const askLimit = 300

// A handover is the agent's request that the user take the keyboard. It outlasts a call that
// runs out of time, so that the next one neither notifies again nor misses what they did between the two.
type handover struct {
	message string
	history int64 // the length of the hook's history file when it began
	results int   // heard.results after its last call, which tells whether another has come since
}

// Ask tells the user why they are needed, and waits through their answers until the running command ends,
// or at an idle prompt until their next one does. It types nothing.
func (m *Manager) Ask(ctx context.Context, name, message string, wait Wait) (Result, error) {
	if m.meansAny(ctx, name) {
		return Result{}, errors.New(`ask_user needs one session for the user to go to; name it in place of "any"`)
	}
	message, _ = m.secrets.Masker().Text(message)
	runes := []rune(strings.Join(strings.Fields(message), " "))
	message = string(runes[:min(len(runes), askLimit)])
	wait.Timeout = cmp.Or(wait.Timeout, new(DefaultAwait))
	in := toRead
	if m.confined() {
		in = toFollow
	}
	return m.do(ctx, name, in, wait, func(ctx context.Context, c *call) (Result, error) {
		w, st, err := c.resume(ctx, wait)
		if w == nil {
			return Result{State: Idle}, err
		}
		if w.over(st) && c.knows().handover.message == "" {
			r, err := w.wait(ctx, st)
			r.hint("It had already ended, so the user was not asked; call again if they are still needed.")
			return r, err
		}
		r, err := w.awaitUser(ctx, st, c.handOver(ctx, message, w.over(st)))
		goesOn := r.State == Running || r.State == Waiting || r.State == Idle && !w.sawJob && w.command.ID == 0
		if err != nil || !goesOn || r.Matched {
			c.takeBack(context.WithoutCancel(ctx))
			return r, err
		}
		r.Hint = "The user has not finished; call again with the same ask_user to wait on."
		if st.Unwatched {
			r.hint("Nobody is watching; the user can run `termbridge attach %s`.", c.ID)
		}
		return r, nil
	})
}

// handOver tells the user, unless they have been told just this, or have done it since the last call.
func (c *call) handOver(ctx context.Context, message string, done bool) handover {
	t := c.knows()
	asked := t.handover
	if asked.message == "" || asked.message != message && asked.results != t.heard.results {
		asked.history = c.Hook.History(t.heard.history).End
	}
	done = done || slices.ContainsFunc(c.Hook.History(asked.history).Lines, hasEnded)
	if !done && ledger.Asked(c.Dir) != message {
		c.keyboard.Summon(ctx, message)
	}
	asked.message, asked.results = message, t.heard.results+1
	c.tell(func(t *told) { t.handover = asked })
	return asked
}

func hasEnded(line shell.UserLine) bool { return line.Phase != shell.Running }

// takeBack ends a handover, if there is one.
func (s *session) takeBack(ctx context.Context) {
	if s.knows().handover.message != "" {
		s.tell(func(t *told) { t.handover = handover{} })
		s.keyboard.Summon(ctx, "")
	}
}

// awaitUser is wait, but for a question or an idle prompt, which are now the user's to deal with.
func (w *waiter) awaitUser(ctx context.Context, st terminal.Status, asked handover) (Result, error) {
	for {
		var verdict decide.Verdict
		var err error
		if st, verdict, err = w.follow(ctx, st); err != nil {
			return Result{}, err
		}
		idle := verdict.State == Idle
		switch {
		case idle && (w.sawJob || slices.ContainsFunc(w.Hook.History(asked.history).Lines, hasEnded)):
			w.sawJob = true
			return w.reportUsersCommand(ctx, st, verdict)
		case w.over(st), verdict.Matched, w.timeUp():
			return w.report(ctx, st, verdict)
		case idle:
			if st, err = w.monitor.Status(ctx, st.Shell.Seq, decide.LookGap); err != nil {
				return Result{}, err
			}
		}
		w.passOver(verdict)
	}
}

// reportUsersCommand reports on the command that the user was asked for, with its output or else the screen.
func (w *waiter) reportUsersCommand(ctx context.Context, st terminal.Status, verdict decide.Verdict) (Result, error) {
	r, err := w.report(ctx, st, verdict)
	if err != nil {
		return r, err
	}
	if r.State != Finished {
		r, _, err = w.snapshot(ctx)
		r.hint("The user's command has ended; its status is not known.")
		return r, err
	}
	h, err := history.Read(ctx, w.monitor, w.m.secrets)
	if err != nil {
		return r, err
	}
	command, kept := h.JustEnded(w.seen.Shell)
	if !kept {
		return r, nil
	}
	o, err := h.Output(ctx, command.ID)
	if err != nil {
		return r, err
	}
	defer o.Close()
	r.Hint = fmt.Sprintf("The user ran command %d: %.*s", command.ID, shownText, command.Text)
	r.Masked += command.Masked
	v := w.shows
	v.Room = r.room()
	r.show(w.m.Excerpt(ctx, o.Text, 0, v))
	return r, nil
}
