package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/excerpt"
	"termbridge/internal/text/transcript"
)

// This file finds out what has happened in a session since the agent last heard of it. That takes one
// Status, and more only after a change. The terminal program is not asked for text that it alone has.

const (
	// errorReach is how much of a flood is searched for errors, counted from its end.
	errorReach = 4 << 20
	// notableTime is how long a command of the user's must take for its success to be news.
	notableTime = 5 * time.Second
)

// news is what the agent has yet to be told of one session. The zero value is none.
type news struct {
	state  State // empty if the job merely goes on
	reason Reason
	exit   *int
	byUser bool
	guess  bool // only the job's silence and looks say that it asks something

	errors     int
	firstError string
}

// A newsState says which of a session's events the agent has been told of, as news or in its own results.
type newsState struct {
	used    bool // a call of this server's has gone to the session
	results int  // counts those about the session itself; each outdates a search for news that is under way
	pending news
	closed  bool
	// wasIdle is set if nothing was running at the last look, when the hook's history file was idleLength long.
	// That file changes with every command and with the session's end, so until then there is no need to look.
	wasIdle    bool
	idleLength int64

	// open and ended are the ids of the agent's last commands that were seen running, and told to have ended.
	open, ended int
	// history is where the first line of the user's that is not known to have ended starts, in the hook's
	// history file. usersJob is set once that line has been seen running.
	history  int64
	usersJob bool

	errors errorMark
	// unreadErrors is set from news of errors until the next result about the session.
	unreadErrors bool

	// need is what the job was last said to wait for, at toldAt, with its output questionAt bytes long.
	need       Reason
	toldAt     time.Time
	questionAt int64
}

// An errorMark is how far a command's output has been searched for errors.
type errorMark struct {
	source  string    // names the command
	printed time.Time // the terminal's Status.PrintedAt then
	// Text from offset on was still on the screen, where it can be redrawn. So its errors are known by their text.
	offset   int64
	onScreen []string
}

// acknowledge notes that r is being returned about this session, which makes its earlier news needless.
func (s *session) acknowledge(ctx context.Context, r Result) {
	h := s.agentKnows().news
	if !h.used {
		if l, err := s.book.Update(shell.State{}, nil); err == nil {
			h.history = l.Last.History // spares reading what came before the agent's last command
		}
	}
	if line := h.followUser(s.Hook); line != nil {
		ctx := terminal.RecordedOnly(ctx)
		if st, err := s.monitor.Now(ctx); err == nil {
			s.scanUsersJob(ctx, &h, st, *line)
		}
	}
	h.used, h.wasIdle, h.unreadErrors, h.pending = true, false, false, news{}
	switch r.State {
	case Running, Waiting:
		h.open, h.need, h.toldAt = cmp.Or(r.CommandID, h.open), r.Reason, time.Now()
	case Finished, Rejected, Idle:
		h.ended = max(h.ended, r.CommandID)
	}
	s.remember(func(t *knowledge) {
		h.results = t.news.results + 1
		t.news = h
	})
}

// gatherNews adds to the session's pending news. A session that cannot be looked at has none, until it can.
func (s *session) gatherNews(ctx context.Context) {
	if !s.gathering.CompareAndSwap(false, true) {
		return
	}
	defer s.gathering.Store(false)
	h := s.agentKnows().news
	if h.closed {
		return
	}
	h.pending = news{}
	if s.findNews(terminal.RecordedOnly(ctx), &h) != nil {
		return
	}
	s.remember(func(t *knowledge) {
		if t.news.results == h.results {
			h.pending = t.news.pending.merge(h.pending, h.need != "")
			t.news = h
		}
	})
}

// merge joins news that was not yet told with later news. asks says whether the job still waits for input.
func (n news) merge(later news, asks bool) news {
	later.errors, later.firstError = n.errors+later.errors, cmp.Or(n.firstError, later.firstError)
	answered := (n.state == Waiting || n.guess) && !asks
	if later.state != "" || answered {
		return later
	}
	n.errors, n.firstError = later.errors, later.firstError
	return n
}

func (s *session) findNews(ctx context.Context, h *newsState) error {
	h.idleLength = s.Hook.HistoryLength()
	st, command, err := s.current(ctx)
	if err != nil {
		return err
	}
	h.wasIdle = st.Shell.AtPrompt && !command.Open() && h.idleLength >= 0
	if st.Closed {
		h.closed, h.pending = true, news{state: Closed, exit: st.Exit}
		return nil
	}
	if line := h.followUser(s.Hook); s.m.confined() {
		h.pending = news{}
	} else if line != nil {
		s.scanUsersJob(ctx, h, st, *line)
	}
	if command.ID <= h.ended || command.EndReturned || !s.m.allows(command) {
		return nil
	}
	if !command.Open() {
		submitted := command.Server == s.m.id && command.Mode != shell.ModeKeys
		if submitted || command.ID == h.open {
			h.pending = news{state: command.State()}
			if command.State() == Finished {
				h.pending.exit = command.Exit
			}
			err = s.scanCommand(ctx, h, st, command)
		}
		h.ended, h.need = command.ID, ""
		return err
	}
	h.open = command.ID
	if command.Started.IsZero() {
		return nil // it waits for approval, as its own result has said
	}
	if err := s.scanCommand(ctx, h, st, command); err != nil {
		return err
	}
	return s.findQuestion(ctx, h, st, command)
}

// followUser reads on in the hook's history. It makes news of a command of the user's that
// has ended, unless that is one of their quick everyday ones, and returns one that is running.
func (h *newsState) followUser(hook shell.Hook) *shell.UserLine {
	history := hook.History(h.history)
	for _, line := range history.Lines {
		seenRunning := h.usersJob && line.Offset == h.history
		failed := line.Exit != nil && *line.Exit != 0
		switch {
		case !line.Listed():
		case line.Phase == shell.Running:
			h.history, h.usersJob = line.Offset, true
			return &line
		case line.Phase == shell.Ended && (seenRunning || failed || line.Took >= notableTime):
			h.pending = news{state: Finished, exit: line.Exit, byUser: true}
		}
	}
	h.history, h.usersJob = history.End, false
	return nil
}

// due reports whether a command's output is recorded, and may have grown since it was searched.
func (mark errorMark) due(source string, st terminal.Status) bool {
	return !st.PrintedAt.IsZero() && (source != mark.source || !st.PrintedAt.Equal(mark.printed))
}

func (s *session) scanCommand(ctx context.Context, h *newsState, st terminal.Status, command ledger.Record) error {
	if !h.errors.due(command.Token, st) {
		return nil
	}
	o, err := s.output(ctx, command, st)
	if err != nil {
		return err
	}
	defer o.Close()
	h.scan(ctx, command.Token, st, o, command.Returned.Resume(o.Text))
	return nil
}

// scanUsersJob looks for new errors in a command of the user's, if the terminal keeps its output.
func (s *session) scanUsersJob(ctx context.Context, h *newsState, st terminal.Status, line shell.UserLine) {
	source := fmt.Sprint(line.Hook, " ", line.Number)
	if !h.errors.due(source, st) {
		return
	}
	live, err := s.monitor.Output(ctx)
	if err != nil || live.User == nil || live.User.Hook != line.Hook || live.User.Number != line.Number {
		return
	}
	text, err := transcript.OpenLive(s.Hook.OutputDir(line.Hook), line.Number, live.User.Settled, live.User.Text)
	if err != nil {
		return
	}
	defer text.Close()
	h.scan(ctx, source, st, output{Text: text, live: terminal.Live{Settled: live.User.Settled}}, 0)
	if h.pending.state == "" {
		h.pending.byUser = h.pending.errors > 0
	}
}

// scan makes news of the errors that it has not met before, and that lie past the offset up to which output was returned.
func (h *newsState) scan(ctx context.Context, source string, st terminal.Status, o output, returned int64) {
	last := h.errors
	if last.source != source {
		last = errorMark{}
	}
	known := slices.Clone(last.onScreen)
	h.errors = errorMark{source: source, printed: st.PrintedAt, offset: min(o.live.Settled, o.Size())}
	for _, line := range excerpt.Errors(ctx, o.Text, max(last.offset, o.Size()-errorReach)) {
		if line.Offset >= h.errors.offset {
			h.errors.onScreen = append(h.errors.onScreen, line.Text)
		}
		if at := slices.Index(known, line.Text); at >= 0 {
			known = slices.Delete(known, at, at+1)
		} else if line.Offset >= returned {
			h.pending.errors++
			h.pending.firstError, h.unreadErrors = cmp.Or(h.pending.firstError, line.Text), true
		}
	}
}

// findQuestion makes news of a command that has come to want input, or has gone on to its next question.
func (s *session) findQuestion(ctx context.Context, h *newsState, st terminal.Status, command ledger.Record) error {
	o, err := s.monitor.LookAt(ctx, st)
	if err != nil {
		return err
	}
	echoOff := o.Front.Modes != nil && o.Front.Modes.Password()
	if echoOff && h.need == ReasonPassword && !st.PrintedAt.After(h.toldAt) {
		return nil // which spares a pane the read of its screen
	}
	recorded := !st.PrintedAt.IsZero()
	var screen terminal.Screen
	if recorded || echoOff {
		if screen, err = s.monitor.Screen(ctx); err != nil {
			return err
		}
	}
	quiet := time.Since(st.PrintedAt)
	need := Reason(decide.ActivityOf(o, screen).Need)
	n := news{state: Waiting, reason: need}
	switch {
	case need != ReasonFullscreen && !st.ProgramStatus.Blocked() && quiet < decide.PromptDelay:
		return nil // it may be reading the terminal's answer to a query
	case need == "" && recorded && decide.MayBeAsking(o, screen, quiet):
		need, n = ReasonInput, news{state: Running, guess: true}
	case need == "":
		h.need = ""
		return nil
	}
	// The job was seen after the status. If it had ended by then, what reads the tty is the shell at its prompt.
	if later, err := s.monitor.Now(ctx); err != nil || later.Shell.Seq != st.Shell.Seq {
		return err
	}
	printedSince := need != ReasonFullscreen && st.PrintedAt.After(h.toldAt)
	fresh := need != h.need && !n.guess
	if printedSince {
		text, err := s.output(ctx, command, st)
		if err != nil {
			return err
		}
		at := text.Size() - int64(len(text.lastLine())) // so that typing an answer makes no new question
		text.Close()
		fresh, h.questionAt = need != h.need || at != h.questionAt, at
	}
	if fresh {
		n.errors, n.firstError = h.pending.errors, h.pending.firstError
		h.pending, h.need, h.toldAt = n, need, time.Now()
	}
	return nil
}
