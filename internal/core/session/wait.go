package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/excerpt"
)

var errNotOurs = errors.New("this server may only follow a command that it started, and there is none in this session")

// Await waits for the running command, and returns the output that was not yet returned.
func (m *Manager) Await(ctx context.Context, name string, wait Wait) (Result, error) {
	wait.Timeout = cmp.Or(wait.Timeout, new(DefaultAwait))
	if m.meansAny(ctx, name) {
		return m.awaitAny(ctx, wait)
	}
	r, err := m.do(ctx, name, toFollow, wait, func(ctx context.Context, c *call) (Result, error) {
		w, st, err := c.resume(ctx, wait)
		if w == nil {
			return Result{State: Idle}, err
		}
		return w.wait(ctx, st)
	})
	if errors.Is(err, terminal.ErrNotFound) {
		return Result{State: Idle, Hint: "No session is open yet."}, nil
	}
	return r, err
}

// resume returns a waiter for whatever the session is running, or nil if this server has nothing to follow there.
func (c *call) resume(ctx context.Context, wait Wait) (*waiter, terminal.Status, error) {
	st, command, err := c.current(ctx)
	switch {
	case err != nil:
		return nil, st, err
	case !c.m.allows(command):
		return nil, st, errNotOurs
	case command.EndReturned && c.m.confined():
		return nil, st, nil
	case command.EndReturned:
		command = ledger.Record{}
	}
	return &waiter{call: c, command: command, until: matcher(wait.Until), extent: wait.Extent, endsAtFarPrompt: true}, st, nil
}

// skipEndedByKeys passes over an end that send_keys has returned. Only a plain wait on the session repeats it.
func (w *waiter) skipEndedByKeys() {
	if w.command.ID == w.agentKnows().endedByKeys {
		w.command = ledger.Record{}
	}
}

// current returns the command that "the last command" means, with this server's bookmark.
// That is this server's own last one, or else anyone's.
func (s *session) current(ctx context.Context) (terminal.Status, ledger.Record, error) {
	st, err := s.monitor.Now(ctx)
	if err != nil {
		return st, ledger.Record{}, err
	}
	l, err := s.book.Update(st.Shell, nil)
	if err != nil && st.Closed {
		return st, ledger.Record{}, nil // its folder may be gone
	}
	told := s.agentKnows()
	command, found := s.book.LookUp(l, told.command)
	if !found || l.Last.Server == s.m.id && l.Last.ID > told.command {
		return st, l.Last, err
	}
	command.Bookmark = told.Bookmark
	return st, command, err
}

// confined reports whether this server lacks the terminal tools, and only follows its own commands.
func (m *Manager) confined() bool { return len(m.opts.OnlyFrom) > 0 }

func (m *Manager) allows(command ledger.Record) bool {
	return !m.confined() || slices.Contains(m.opts.OnlyFrom, command.Group)
}

// A waiter follows one job until there is something to say.
type waiter struct {
	*call
	// command is zero while the job is not the agent's, and there is only the screen to go by.
	command ledger.Record
	until   *excerpt.Matcher
	extent  Extent
	// endsAtFarPrompt is as in decide.Watch.
	endsAtFarPrompt bool

	seen           decide.Observation // the last look
	display        decide.Display     // the last read
	screen         terminal.Screen    // of that read, if it needed one
	searched       int64              // how far until has been looked for
	searchTimedOut bool               // the last search for it ran out of time
	sawJob         bool
	promptAt       time.Time // when the prompt was first seen to be back without the command's end mark
}

// wait follows the job, and reports on it.
func (w *waiter) wait(ctx context.Context, st terminal.Status) (Result, error) {
	st, verdict, err := w.follow(ctx, st)
	switch {
	case err != nil:
		return Result{}, err
	case !w.over(st) && w.mustCancel():
		return w.cancelIncomplete(ctx, st)
	}
	return w.report(ctx, st, verdict)
}

// follow is the one wait loop. It sleeps on the shell's reports, and between them does what decide.Watch says.
func (w *waiter) follow(ctx context.Context, st terminal.Status) (terminal.Status, decide.Verdict, error) {
	watch := decide.Watch{
		Began: time.Now(), Deadline: w.deadline, Until: w.until != nil, EndsAtFarPrompt: w.endsAtFarPrompt, LastQuestion: w.lastQuestion(),
	}
	nextLook := watch.Began.Add(decide.FirstLook(w.command))
	for {
		w.refresh(st)
		var verdict decide.Verdict
		var err error
		usersJobEnded := w.command.ID == 0 && st.Shell.AtPrompt && !w.seen.Shell.AtPrompt
		switch now := time.Now(); {
		case w.over(st), w.mustCancel():
			return st, verdict, nil
		case !now.Before(nextLook), !now.Before(w.deadline), usersJobEnded:
			watch, verdict, err = w.step(ctx, watch, st)
			nextLook = time.Now().Add(verdict.After)
		}
		switch {
		case ctx.Err() != nil:
			return st, verdict, ctx.Err()
		case err != nil && !errors.Is(err, terminal.ErrClosed): // the next status tells of a closed session
			return st, verdict, err
		case verdict.Matched, verdict.State == Idle:
			return st, verdict, nil
		}
		seen := st.Shell.Seq
		if st, err = w.monitor.Status(ctx, seen, max(min(time.Until(nextLook), time.Until(w.deadline)), 0)); err != nil {
			return st, verdict, err
		}
		// A look takes time. If the shell reported meanwhile, it may have seen half of the job and half of the prompt.
		if verdict.Action == decide.Done && st.Shell.Seq == seen {
			return st, verdict, nil
		}
	}
}

// over reports whether the session or the agent's command has ended.
func (w *waiter) over(st terminal.Status) bool {
	return st.Closed || w.command.ID != 0 && !w.command.Open()
}

// mustCancel reports whether the shell wants more than this call has given it.
func (w *waiter) mustCancel() bool { return decide.Incomplete(w.command) && w.turn != nil }

// lastQuestion identifies the question that was last reported, which does not end a wait again.
func (w *waiter) lastQuestion() string {
	if w.command.ID == 0 {
		return w.agentKnows().question
	}
	return w.command.LastQuestion
}

// skipQuestion lets the next follow go on past the question that ended this one.
func (w *waiter) skipQuestion(verdict decide.Verdict) {
	if w.command.ID == 0 {
		w.remember(func(t *knowledge) { t.question = verdict.Question })
	}
	w.command.LastQuestion = verdict.Question
}

// refresh takes the command's progress from the ledger. If that cannot be written, the shell's own word serves.
func (w *waiter) refresh(st terminal.Status) {
	if !w.command.Open() {
		return
	}
	l, _ := w.book.Update(st.Shell, nil)
	if stored, ok := w.book.LookUp(l, w.command.ID); ok && stored.Token == w.command.Token {
		stored.Bookmark = w.command.Bookmark
		w.command = stored
	} else if st.Shell.Command.Token == w.command.Token {
		w.command.Progress = st.Shell.Command
	}
}

// step takes one look at a job that has not ended, and carries out what that calls for.
func (w *waiter) step(ctx context.Context, watch decide.Watch, st terminal.Status) (decide.Watch, decide.Verdict, error) {
	var err error
	if w.seen, err = w.monitor.LookAt(ctx, st); err != nil {
		return watch, decide.Verdict{}, err
	}
	if last := w.seen.Ledger.Last; last.Token == w.command.Token && last.Remote {
		if w.refresh(st); !w.command.Open() { // the look itself may have found its end
			return watch, decide.Verdict{Action: decide.Done}, nil
		}
	}
	w.keyboard.NoteRunning(ctx, w.command)
	w.sawJob = w.sawJob || !w.seen.Free() && w.seen.Occupant != decide.Settling
	watch, verdict := watch.Step(w.seen, w.command, nil, time.Now())
	if verdict.Action == decide.Read {
		if w.display, err = w.read(ctx); err != nil {
			return watch, decide.Verdict{}, err
		}
		watch, verdict = watch.Step(w.seen, w.command, &w.display, time.Now())
	}
	switch verdict.Action {
	case decide.AskStatus:
		err = w.endInterrupted(ctx)
	case decide.Declined:
		_, err = w.book.Update(st.Shell, (*ledger.Ledger).Abandon)
	}
	return watch, verdict, err
}

// read finds out what the job is showing.
func (w *waiter) read(ctx context.Context) (v decide.Display, err error) {
	searching, cancel := context.WithDeadline(ctx, w.deadline.Add(searchGrace))
	defer cancel()
	if decide.DisplayNeedsScreen(w.seen, w.command) {
		screen, err := w.monitor.Screen(ctx)
		if err != nil {
			return v, err
		}
		w.screen, v = screen, decide.DisplayOf(w.seen, w.command, screen)
		if w.command.ID == 0 || v.Alternate {
			if w.until != nil {
				v.Matched, _ = w.until.Match(searching, []byte(strings.Join(screen.Rows, "\n"))) // out of time is no match
			}
			return v, nil
		}
	}
	o, err := w.output(ctx, w.command, w.seen.Status)
	if err != nil {
		return v, err
	}
	defer o.Close()
	line := o.lastLine()
	v.Digest ^= crc32.ChecksumIEEE(fmt.Append(nil, o.Size(), o.live.Text))
	v.AboveLastLine, v.CursorAfterText = int(o.Size())-len(line), strings.TrimSpace(line) != ""
	v.Line = line
	if w.until != nil {
		v.Matched, w.searched = w.until.Find(searching, o.Text, max(w.searched, w.command.Returned.Resume(o.Text)), o.live.Settled)
		w.searchTimedOut = searching.Err() != nil
	}
	return v, nil
}

func (w *waiter) cancelIncomplete(ctx context.Context, st terminal.Status) (Result, error) {
	st, err := w.turn.CancelIncomplete(ctx, st)
	if err != nil {
		return Result{}, err
	}
	w.refresh(st)
	r, err := w.report(ctx, st, decide.Verdict{})
	if !w.command.Started.IsZero() {
		r.hint("The lines before its incomplete end did run.")
	}
	return r, err
}
