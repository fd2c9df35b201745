package session

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/mask"
	"termbridge/internal/shell"
	"termbridge/internal/text/excerpt"
)

// describe returns the status line of a command.
func (s *session) describe(command ledger.Record, st terminal.Status) Result {
	r := Result{State: command.State(), CommandID: command.ID, Took: command.Took, untimed: command.Untimed}
	r.locate(command.Location(st.Shell.Cwd))
	switch reviewed := command.Mode == shell.ModeConfirm; {
	case r.State == Finished && command.Exit == nil && command.Length != nil:
		r.Hint = "It was interrupted, and its status is not known."
	case r.State == Finished:
		r.Exit = command.Exit
	case st.Closed:
		r.State, r.Exit = Closed, st.Exit
	case r.State == Rejected && reviewed && command.Interrupted:
		r.Hint = "You withdrew it."
	case r.State == Rejected && reviewed:
		r.Hint = "The user declined it."
	case r.State == Rejected:
		r.Hint = "The shell did not run it: its syntax is wrong or incomplete."
		r.hint("%s", s.m.Fit(s.Hook.Complaint(command.Token), hintRoom).Text)
	case r.State == Idle:
		r.Hint = "It started a shell, which is at its prompt."
	case !command.Started.IsZero():
		r.Took = time.Since(command.Started)
	}
	if command.Remote {
		describeFar(&r, command)
	}
	if command.Recovered {
		r.hint("termbridge's state folder was deleted, so the log and the earlier commands' output are lost.")
	}
	if ran := s.book.Edited(command); ran != "" && st.Shell.Command.Token == command.Token {
		e := s.m.Fit(ran, 2000)
		r.Ran, r.Masked = e.Text, e.Masked
		r.hint("The user edited the command.")
	}
	return r
}

// report turns the end of a wait into a result. verdict is the last one, if the job goes on.
func (w *waiter) report(ctx context.Context, st terminal.Status, verdict decide.Verdict) (Result, error) {
	w.learnEnvironment(w.seen)
	if w.command.ID == 0 {
		return w.reportUsersJob(ctx, st, verdict)
	}
	r := w.describe(w.command, st)
	if r.State == Running {
		w.describeJob(&r, verdict)
	}
	w.hintWatching(&r, st)
	o, err := w.output(ctx, w.command, st)
	if errors.Is(err, terminal.ErrClosed) && !st.Closed {
		st.Closed = true
		return w.report(ctx, st, verdict)
	} else if err != nil {
		return r, err
	}
	defer o.Close()
	if r.Reason == ReasonFullscreen || r.Matched && w.display.Alternate {
		screen, err := w.monitor.Screen(ctx)
		w.showSelection(&r, w.seen, screen)
		w.showScreen(&r, screen)
		w.showTail(ctx, &r)
		w.remember(func(t *knowledge) { t.lines = lastLines{} })
		w.bookmark(st, r, verdict)
		return r, err
	}
	asks := r.State == Waiting || verdict.Guess
	if mayShowMenu := asks || r.Matched; mayShowMenu && w.seen.Raw() {
		w.showSelection(&r, w.seen, w.screen)
	}
	w.showOutput(ctx, &r, o, w.command.Returned.Resume(o.Text), asks)
	w.bookmark(st, r, verdict)
	return r, nil
}

// describeJob says what a job that goes on is doing.
func (w *waiter) describeJob(r *Result, verdict decide.Verdict) {
	r.State, r.Reason, r.Matched = cmp.Or(verdict.State, Running), Reason(verdict.Need), verdict.Matched
	r.Program = w.seen.Front.Program()
	if r.Reason == ReasonApproval {
		r.Rule = w.command.Rule
	}
	if verdict.FarShell {
		w.keyboard.Arrived(w.seen, w.screen)
	}
	if verdict.FarShell && w.command.ScreenOnly && !w.command.OpensShell {
		r.hint("%s", otherWindowHint)
	} else {
		r.hint("%s", w.m.advice(verdict))
	}
	if w.searchTimedOut {
		r.hint("until was too slow to be matched against all of the output; use a simpler regex.")
	}
}

// bookmark notes what was returned. If the ledger cannot be written, the worst is text that a later server returns again.
func (w *waiter) bookmark(st terminal.Status, r Result, verdict decide.Verdict) {
	command := &w.command
	goesOn := r.State == Running || r.State == Waiting
	command.EndReturned, command.LastQuestion = !goesOn, cmp.Or(verdict.Question, command.LastQuestion)
	_, _ = w.book.Update(st.Shell, func(l *ledger.Ledger) {
		if l.Last.Token == command.Token {
			l.Last.Bookmark = command.Bookmark
		}
	})
	if st.Closed && command.Open() {
		w.book.Log(audit.Entry{CommandID: command.ID, State: string(Closed), Exit: st.Exit})
	}
	jobInFront := goesOn && !w.seen.Free() && r.Reason != ReasonApproval
	stillConnected := command.Remote && !command.Disconnected && !st.Shell.AtPrompt
	if goesOn {
		w.keyboard.Shown(w.seen, verdict.FarShell)
	} else if stillConnected {
		w.keyboard.BackAtFarPrompt()
	}
	w.remember(func(t *knowledge) {
		if command.ID >= t.command {
			t.command, t.Bookmark, t.inProgram = command.ID, command.Bookmark, jobInFront || stillConnected
			t.inFarProgram = jobInFront && command.Remote && !verdict.FarShell
		}
	})
}

// reportUsersJob reports on a job that is not the agent's, of which only the screen is known.
func (w *waiter) reportUsersJob(ctx context.Context, st terminal.Status, verdict decide.Verdict) (Result, error) {
	r := Result{State: Idle}
	r.locate(w.location(ctx, w.seen))
	if st.Closed {
		return Result{State: Closed, Exit: st.Exit}, nil
	}
	atLocalPrompt := verdict.State == Idle && w.seen.Occupant != decide.Remote
	w.remember(func(t *knowledge) { t.question, t.inProgram = verdict.Question, t.inProgram && !atLocalPrompt })
	if verdict.State == Idle {
		if ended, ok := w.reportConnectionEnd(st); ok {
			return ended, nil
		}
		if w.sawJob && w.seen.Occupant == decide.Hooked {
			w.describeUsersEnd(ctx, &r, w.seen.Shell)
		}
		return r, nil
	}
	if verdict.Question == "" && !verdict.Matched {
		r.State, r.Program = Running, w.seen.Front.Program()
		return r, nil
	}
	w.describeJob(&r, verdict)
	screen, err := w.monitor.Screen(ctx)
	w.showSelection(&r, w.seen, screen)
	w.showScreen(&r, screen)
	if t := w.agentKnows(); t.gaveOnlyAnswer && slices.Equal(t.rows, screen.Rows) {
		r.keepRows(len(screen.Rows) - 1) // the answer was just returned
	}
	w.showTail(ctx, &r)
	w.shown(w.seen, screen)
	return r, err
}

// shown notes that the agent is being given this screen.
func (s *session) shown(o decide.Observation, screen terminal.Screen) {
	atFarPrompt := o.AtFarPrompt(screen)
	s.keyboard.Shown(o, atFarPrompt)
	agentsJob := o.Ledger.Last.Open() && !o.Ledger.Last.AwaitsApproval()
	inProgram := !o.Free() && (agentsJob || decide.Interactive(o, screen))
	s.remember(func(t *knowledge) {
		t.inProgram, t.rows, t.gaveOnlyAnswer = inProgram, screen.Rows, false
		t.inFarProgram = agentsJob && o.InFarCommand() && !atFarPrompt
	})
}

func (s *session) showScreen(r *Result, screen terminal.Screen) {
	r.show(s.fitRows(screen.Rows, len(screen.Rows), r.room()))
	if r.Omitted == 0 {
		r.wholeScreen = screenText(r.Text)
	}
}

// showSelection says what a menu has selected. That is given only as the masked screen has it, since it may be part of a secret.
func (s *session) showSelection(r *Result, o decide.Observation, screen terminal.Screen) {
	const room = 200
	if r.Selected = decide.Selection(o, screen); r.Selected == "" || r.Selected == decide.UnknownSelection {
		return
	}
	masked := s.fitRows(screen.Rows, len(screen.Rows), math.MaxInt32)
	selected, _ := s.m.secrets.Masker().Text(r.Selected)
	if masked.Masked > 0 && !strings.Contains(strings.Join(strings.Fields(masked.Text), " "), selected) {
		selected = mask.Placeholder
	}
	r.Selected = excerpt.Shorten(selected, room)
}
