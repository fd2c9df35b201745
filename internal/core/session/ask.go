package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/history"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// askLimit is the most characters of a message for the user. A notification shows fewer.
const askLimit = 300

// farLookGap is how often a far shell is checked for the end of the user's command.
const farLookGap = time.Second

// A handover is the agent's request that the user take the keyboard. It outlasts a call that
// runs out of time, so that the next one neither notifies again nor misses what they did between the two.
type handover struct {
	message string
	history int64  // the length of the hook's history file when it began
	screen  string // lastText then, if no local shell was at its prompt
	results int    // newsState.results after its last call, which tells whether another has come since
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
		w.skipEndedByKeys()
		w.endsAtFarPrompt = false // awaitUser tells a new prompt from the one that was there
		if w.over(st) && c.agentKnows().handover.message == "" {
			r, err := w.wait(ctx, st)
			r.hint("It had already ended, so the user was not asked; call again if they are still needed.")
			return r, err
		}
		r, done, err := w.awaitUser(ctx, st, c.startHandover(ctx, st, message, w.over(st)))
		if err != nil || done {
			c.endHandover(context.WithoutCancel(ctx))
			return r, err
		}
		r.Hint = "The user has not finished; call again with the same ask_user to wait on."
		if st.Unwatched {
			r.hint("Nobody is watching; the user can run `termbridge attach %s`.", c.ID)
		}
		return r, nil
	})
}

// startHandover notifies the user, unless they already have this message, or have acted on it since the last call.
func (c *call) startHandover(ctx context.Context, st terminal.Status, message string, done bool) handover {
	t := c.agentKnows()
	asked := t.handover
	if asked.message == "" || asked.message != message && asked.results != t.news.results {
		asked = handover{history: c.Hook.History(t.news.history).End}
		if !st.Shell.AtPrompt {
			screen, _ := c.monitor.Screen(ctx) // the wait meets the error
			asked.screen = lastText(screen)
		}
	}
	done = done || slices.ContainsFunc(c.Hook.History(asked.history).Lines, hasEnded)
	if !done && ledger.Asked(c.Dir) != message {
		c.keyboard.Summon(ctx, message)
	}
	asked.message, asked.results = message, t.news.results+1
	c.remember(func(t *knowledge) { t.handover = asked })
	return asked
}

func hasEnded(line shell.UserLine) bool { return line.Phase != shell.Running }

// endHandover withdraws the agent's request to the user, if there is one.
func (s *session) endHandover(ctx context.Context) {
	if s.agentKnows().handover.message != "" {
		s.remember(func(t *knowledge) { t.handover = handover{} })
		s.keyboard.Summon(ctx, "")
	}
}

// awaitUser is like wait, but goes on past a question or an idle prompt, which are now the user's to deal with.
// done is false if it ran out of time.
func (w *waiter) awaitUser(ctx context.Context, st terminal.Status, asked handover) (r Result, done bool, err error) {
	deadline := w.deadline
	for {
		// Behind ssh no look finds the session idle, so it is checked in between.
		if soon := time.Now().Add(farLookGap); w.command.ID == 0 && soon.Before(deadline) {
			w.deadline = soon
		}
		var verdict decide.Verdict
		st, verdict, err = w.follow(ctx, st)
		if w.deadline = deadline; err != nil {
			return r, false, err
		}
		idle := verdict.State == Idle
		far := w.command.ID == 0 && !st.Closed && w.seen.Occupant == decide.Remote
		atPrompt := idle || far && st.Shell.Far.AtPrompt
		switch {
		case idle && w.sawJob, atPrompt && slices.ContainsFunc(w.Hook.History(asked.history).Lines, hasEnded),
			far && !st.Shell.Far.Keys && w.farPromptIsBack(ctx, asked):
			// A quick command may have run since the look, which then saw the prompt before it.
			if later, err := w.monitor.Now(ctx); err == nil && later.Shell.Seq != st.Shell.Seq && !w.timeUp() {
				st = later
				continue
			}
			w.sawJob = true
			r, err = w.reportUsersCommand(ctx, st, verdict)
			return r, true, err
		case w.over(st), verdict.Matched, w.timeUp():
			r, err = w.report(ctx, st, verdict)
			return r, w.over(st) || verdict.Matched, err
		case idle:
			if st, err = w.monitor.Status(ctx, st.Shell.Seq, decide.LookGap); err != nil {
				return r, false, err
			}
		}
		w.skipQuestion(verdict)
	}
}

// farPromptIsBack is for a far shell that reports nothing. It goes by the screen: an empty prompt below new text.
func (s *session) farPromptIsBack(ctx context.Context, asked handover) bool {
	screen, err := s.monitor.Screen(ctx) // the next look meets the error
	return err == nil && decide.ShowsShellPrompt(screen) && lastText(screen) != asked.screen
}

// lastText returns the end of a screen without the repeats of its last row, which an Enter on an empty line adds.
func lastText(screen terminal.Screen) string {
	const reach = 10
	rows := slices.DeleteFunc(slices.Clone(screen.Rows), func(row string) bool { return row == decide.LastRow(screen) })
	return strings.Join(rows[max(len(rows)-reach, 0):], "\n")
}

// reportUsersCommand reports on the command that the user was asked for, with its output or else the screen.
func (w *waiter) reportUsersCommand(ctx context.Context, st terminal.Status, verdict decide.Verdict) (Result, error) {
	h, err := history.Read(ctx, w.monitor, w.m.secrets)
	if err != nil {
		return Result{}, err
	}
	command, kept := h.JustEnded(st.Shell)
	switch {
	case !kept && w.seen.Occupant == decide.Hooked:
		return w.report(ctx, st, verdict)
	case !kept:
		r, _, err := w.snapshot(ctx)
		r.hint("A prompt is back, but no status is known; the screen follows.")
		return r, err
	}
	at := w.seen.Location(terminal.Screen{})
	r := Result{State: Finished, Exit: command.Exit, Took: command.Took, untimed: command.Took == 0, Host: at.Host, Cwd: at.Cwd, Masked: command.Masked}
	r.hint("The user ran command %d: %.*s", command.ID, shownText, command.Text)
	w.remember(func(t *knowledge) { t.question, t.inProgram, t.inFarProgram = "", false, false })
	o, err := h.Output(ctx, command.ID)
	if err != nil {
		return r, err
	}
	defer o.Close()
	if o.Gone {
		r.hint("Its output was not found; look with read_screen.")
	}
	v := w.extent
	v.Room, v.command = r.room(), command.Text
	r.show(w.m.Excerpt(ctx, o.Text, 0, v))
	return r, nil
}
