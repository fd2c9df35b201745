package session

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"termbridge/internal/audit"
	"termbridge/internal/mask"
	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/transcript"
)

func (r record) state() State {
	switch r.Phase {
	case shell.Ended:
		return Finished
	case shell.Dropped, shell.Refused:
		return Rejected
	case shell.Nested:
		return Idle
	}
	return Running
}

// describe returns the status line of a command.
func (s *session) describe(rec record, st terminal.Status) Result {
	r := Result{State: rec.state(), CommandID: rec.ID, Took: rec.Took}
	switch {
	case r.State == Finished:
		r.Exit = rec.Exit
	case st.Closed:
		r.State, r.Exit = Closed, st.Exit
	case r.State == Rejected && rec.Mode == shell.ModeConfirm && rec.Interrupted:
		r.Hint = "You withdrew it."
	case r.State == Rejected && rec.Mode == shell.ModeConfirm:
		r.Hint = "The user declined it."
	case r.State == Rejected:
		r.Hint = "The shell did not run it: its syntax is wrong or incomplete."
		r.hint("%s", s.m.Fit(s.Hook.Complaint(rec.Token), hintRoom).Text)
	case r.State == Idle:
		r.Hint = "It started a shell, which is at its prompt."
	case !rec.Started.IsZero():
		r.Took = time.Since(rec.Started)
	}
	if ran := s.edited(rec); ran != "" && st.Shell.Command.Token == rec.Token {
		e := s.m.Fit(ran, 2000)
		r.Ran, r.Masked = e.Text, e.Masked
		r.hint("The user edited the command.")
	}
	return r
}

// report turns the end of a wait into a result. verdict is what examine found, if the command goes on.
func (w *waiter) report(ctx context.Context, st terminal.Status, verdict Result) (Result, error) {
	s := w.s
	if w.rec.ID == 0 {
		return w.reportForeign(ctx, st, verdict)
	}
	r := s.describe(w.rec, st)
	if r.State == Running {
		r.State, r.Reason, r.Program, r.Matched = cmp.Or(verdict.State, Running), verdict.Reason, verdict.Program, verdict.Matched
		r.hint("%s", cmp.Or(verdict.Hint, advice(r)))
	}
	s.hintWatching(&r, st)
	o, err := s.output(ctx, w.rec, st)
	if errors.Is(err, terminal.ErrClosed) {
		st.Closed = true
		return w.report(ctx, st, verdict)
	} else if err != nil {
		return r, err
	}
	defer o.Close()
	if r.Reason == ReasonFullscreen || r.Matched && w.view.alternate {
		screen, err := s.term.Screen(ctx)
		s.showScreen(&r, screen)
		w.remember(st, false)
		return r, err
	}
	from := w.rec.Seen.resume(o.Text)
	if r.State == Waiting {
		from = min(from, o.Size()-int64(len(o.lastLine()))) // it ends with its prompt
	}
	r.show(s.m.cutter(min(r.room(), cmp.Or(w.room, ResultLimit))).Ends(o.Text, from))
	w.hintGaps(&r, o.Text, from)
	w.rec.Seen = positionAfter(o.live.Settled, o.live.Text)
	w.remember(st, r.State != Running && r.State != Waiting)
	return r, nil
}

func (w *waiter) hintGaps(r *Result, t *transcript.Text, from int64) {
	if r.Omitted > 0 {
		r.hint("read_command_output pages and searches all of it.")
	}
	if t.Lost && (from == 0 || r.Text != "") {
		r.hint("%s", w.s.lostHint())
	}
}

func (s *session) lostHint() string {
	if s.Hook.Nonce == "" {
		return "Some output is missing: iTerm2 has dropped it from its scrollback. For all of it, redirect to a file."
	}
	return "The end of the output is missing: it could not be written to disk. Free some space."
}

// remember notes what was returned. If that fails, the worst is text returned twice.
func (w *waiter) remember(st terminal.Status, ended bool) {
	w.rec.Reported, w.rec.Noticed = ended, cmp.Or(w.notice, w.rec.Noticed)
	_, _ = w.s.update(st, func(l *ledger) {
		if last := &l.Last; last.Token == w.rec.Token {
			last.Seen, last.Noticed, last.Reported = w.rec.Seen, w.rec.Noticed, w.rec.Reported
		}
	})
	if st.Closed && w.rec.open() {
		w.s.note(audit.Entry{CommandID: w.rec.ID, State: string(Closed), Exit: st.Exit})
	}
	w.s.mu.Lock()
	defer w.s.mu.Unlock()
	if w.rec.ID >= w.s.mine.ID {
		w.s.mine = w.rec
	}
}

// reportForeign reports on a job that is not the agent's, of which only the screen is known.
func (w *waiter) reportForeign(ctx context.Context, st terminal.Status, r Result) (Result, error) {
	if st.Closed {
		return Result{State: Closed, Exit: st.Exit}, nil
	}
	w.s.mu.Lock()
	w.s.noticed = w.notice
	w.s.mu.Unlock()
	if r.State != Waiting && !r.Matched && w.notice == "" {
		return r, nil
	}
	r.Hint = cmp.Or(r.Hint, advice(r))
	screen, err := w.s.term.Screen(ctx)
	w.s.showScreen(&r, screen)
	return r, err
}

func advice(r Result) string {
	switch {
	case r.Reason == ReasonPassword:
		return "Ask the user to type the password in the terminal, then use wait_for_terminal."
	case r.Reason == ReasonApproval:
		return "Ask the user to press Enter in the terminal, or Ctrl-C to decline, then use wait_for_terminal."
	case r.Reason != "":
		return "Answer with send_keys."
	case r.Matched:
		return ""
	}
	return "It goes on; use wait_for_terminal."
}

// hintWatching tells the agent how the user can join a session that nobody sees: once, and whenever it needs them.
func (s *session) hintWatching(r *Result, st terminal.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.unwatched = st.Unwatched
	first := !s.watchHinted && s.Born.After(s.m.started)
	if st.Unwatched && !st.Closed && (first || r.Reason == ReasonPassword || r.Reason == ReasonApproval) {
		r.hint("Nobody is watching; the user can run `termbridge attach %s` or `termbridge watch`.", s.ID)
		s.watchHinted = true
	}
}

func (s *session) showScreen(r *Result, screen terminal.Screen) {
	rows := screen.Rows
	if !s.m.opts.NoMask {
		var masked int
		rows, masked = mask.Rows(rows) // a secret may wrap
		r.Masked += masked
	}
	r.show(s.m.Fit(strings.Join(rows, "\n"), r.room()))
}
