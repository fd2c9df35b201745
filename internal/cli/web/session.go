package web

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// lookGap is the time between two looks at a session, and between two searches for new ones.
const lookGap = 250 * time.Millisecond

// A session is one shell, from when it is found until well after its end. One goroutine follows it.
type session struct {
	board *board
	// id is a pane's id, or the name of a pty session. Several of those can have one name in turn.
	id, name, kind string
	// key tells it from those others.
	key string
	// folder returns where its files are, which changes when its name is taken again.
	folder func() string

	// Only its follower uses these.
	judge    statusJudge
	listed   []command
	listedAt [2]progress // at the last two reads of listed, the later first
	// stoppedByUser has an entry for each failed command whose output has been looked at.
	stoppedByUser map[int]bool

	mu       sync.Mutex
	status   status
	location shell.Location
	picture  picture
	commands []command
	monitor  *monitor.Monitor // nil until it has been reached
	final    terminal.Status
	ended    time.Time
	// The revisions change with the picture and with the commands, so that a page asks only for what is new.
	pictureRevision, commandsRevision int64
}

// A progress changes whenever a session's commands may have.
type progress struct {
	reports uint64
	command int
	phase   shell.Phase
}

// A picture is a terminal's history and screen.
type picture struct {
	// lines returns them in the form of screen.Styled. It needs the session's lock.
	lines      func() []string
	cols, rows int
	// grid is set while a program draws the whole screen, which is then the last rows of lines.
	grid bool
}

// locked runs a function with s.mu held.
func (s *session) locked(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
}

// redraw changes the picture.
func (s *session) redraw(apply func(*picture)) {
	s.locked(func() {
		apply(&s.picture)
		s.pictureRevision = s.board.revision.Add(1)
	})
}

// openMonitor makes a Monitor for the session's terminal, and keeps it for requests for output.
func (s *session) openMonitor(view terminal.View) *monitor.Monitor {
	m := s.board.monitor(view)
	s.locked(func() { s.monitor = m })
	return m
}

// show publishes the status, the folder and the commands that follow from one look at the session.
func (s *session) show(ctx context.Context, m *monitor.Monitor, inspection monitor.Inspection) error {
	// A hook may record a command of the user's just after its report, so the list is read at two looks.
	now := progress{inspection.Seen.Shell.Seq, inspection.Seen.Ledger.Last.ID, inspection.Seen.Ledger.Last.Phase}
	if now != s.listedAt[0] || now != s.listedAt[1] {
		listed, err := s.readCommands(ctx, m)
		if err != nil {
			return err
		}
		s.listed, s.listedAt = listed, [2]progress{now, s.listedAt[0]}
	}
	state := s.judge.status(inspection, s.listed, time.Now())
	state.Label, state.Advice = s.board.mask(state.Label), s.board.mask(state.Advice)
	commands := withActivity(s.listed, state)
	at := locationOf(inspection, s.listed)
	at.Cwd = s.board.mask(at.Cwd)
	s.locked(func() {
		s.status, s.location = state, at
		if s.commandsRevision == 0 || !slices.Equal(commands, s.commands) {
			s.commands, s.commandsRevision = commands, s.board.revision.Add(1)
		}
	})
	return nil
}

func (s *session) showError(err error) {
	s.locked(func() { s.status = unreachableStatus(err) })
}

// end publishes the session's last state, which it reached at a certain time.
func (s *session) end(ctx context.Context, final terminal.Status, at time.Time) {
	byAgent := s.board.agent.closed(s.id, at)
	remains := s.remains(final)
	left, _ := s.readCommands(ctx, remains) // its folder may have been deleted
	var lines []string
	if s.picture.lines == nil { // only this goroutine sets it
		lines = s.reconstructScreen(ctx, remains)
	}
	s.redraw(func(p *picture) {
		if p.lines == nil {
			p.lines = func() []string { return lines }
		}
		s.status, s.final, s.ended, s.monitor = endStatus(final.Exit, byAgent), final, at, nil
		s.commands, s.commandsRevision = lastCommands(s.listed, left), s.board.revision.Add(1)
		s.location = shell.Location{Cwd: cmp.Or(s.board.mask(final.Shell.Cwd), s.location.Cwd)}
		if n := len(left); s.location.Cwd == "" && n > 0 {
			s.location = shell.Location{Host: left[n-1].Host, Cwd: left[n-1].Cwd}
		}
		p.grid = false
	})
}

// ending says how the session ended, or is empty. It needs s.mu.
func (s *session) ending() string {
	if s.ended.IsZero() {
		return ""
	}
	return s.status.Label + " · " + s.ended.Format(time.TimeOnly)
}

func (s *session) hasEnded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.ended.IsZero()
}
