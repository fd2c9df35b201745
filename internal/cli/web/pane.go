package web

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"termbridge/internal/backend/pane"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// A paneReader fills in what a pane's stream lacks: prompts, and the user's own typing and commands.
// It reads the pane only while a page is open and something is happening there.
type paneReader struct {
	schedule readSchedule
	seen     decide.Observation
	screen   terminal.Screen // at the last read
	lines    []string
	err      error // of the last read
}

// ledgerTime is zero in a folder that no tool call has used.
func ledgerTime(dir string) time.Time {
	info, err := os.Stat(ledger.Path(dir))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// paneConnector returns a follower's connect. After a failure it tries again only when the agent has done something
// in the pane, or a page has been loaded. alive says that the pane's first process was running when it was found.
func (s *session) paneConnector(backend pane.Viewer, alive bool) func(context.Context) (pane.Followable, error) {
	var failed fingerprint
	return func(ctx context.Context) (pane.Followable, error) {
		present := fingerprint{ledger: ledgerTime(s.folder()), loads: s.board.loads.Load()}
		if !s.board.isOpen() || present == failed {
			return nil, nil
		}
		view, err := backend.View(ctx, s.id)
		if errors.Is(err, terminal.ErrNotFound) && alive {
			err = fmt.Errorf("%s does not list this pane, though its shell is running; it may be in a hotkey window", s.kind)
		}
		if err != nil {
			failed = present
			return nil, withReloadHint(err)
		}
		alive = false // from now on, a pane that is not found has closed
		return view, nil
	}
}

func withReloadHint(err error) error { return fmt.Errorf("%w. Reload this page to try again", err) }

func (f *follower) lookAtPane(ctx context.Context, m *monitor.Monitor) (_ monitor.Inspection, err error) {
	r, now := &f.reader, time.Now()
	present, err := f.fingerprint(ctx, m)
	if err != nil {
		return monitor.Inspection{}, err
	}
	drawn, streaming := f.streamedScreen(now)
	// A snapshot does not tell whether a program is repainting the screen, so the first read waits for no silence.
	mayRead := !streaming || r.schedule.read.IsZero()
	due := r.schedule.due(present, f.unseenUntil(m, present, now), now) && mayRead
	// While a command is between marks, Look may read the pane too, so it must wait until a read is due.
	if command := r.seen.Shell.Command; due || streaming || !command.Marked || command.Phase.Done() {
		if r.seen, err = m.Look(ctx); err != nil {
			return monitor.Inspection{}, err
		}
	}
	if due {
		var changed bool
		changed, r.err = f.read(ctx, m, present.streamed)
		r.schedule.note(now, time.Now(), changed || f.isCheap(m))
	}
	switch {
	case r.err != nil:
		return monitor.Inspection{}, withReloadHint(r.err)
	case streaming && !due:
		return monitor.InspectionOf(r.seen, drawn), nil
	}
	return monitor.InspectionOf(r.seen, r.screen), nil
}

// streamedScreen returns the stream's screen while the agent's command is drawing it: printing, or with the whole screen to itself.
func (f *follower) streamedScreen(now time.Time) (drawn terminal.Screen, ok bool) {
	f.locked(func() {
		c := &f.canvas
		if ok = c.model != nil && (now.Sub(f.streamed) < drawTime || c.streamsGrid() && f.reader.seen.Ledger.Last.Open()); ok {
			drawn = recorder.Grid(c.model)
			drawn.Repainted = drawn.Repainted || c.repainted
		}
	})
	return drawn, ok
}

func (f *follower) fingerprint(ctx context.Context, m *monitor.Monitor) (fingerprint, error) {
	device := m.Info().TTY
	present := fingerprint{
		reports: f.reader.seen.Shell.Seq, loads: f.board.loads.Load(), ledger: ledgerTime(f.folder()),
		input: tty.LastInput(device), output: tty.LastOutput(device),
	}
	f.locked(func() { present.streamed = f.streamed })
	front, err := m.Front(ctx)
	if len(front.Job) > 0 {
		present.leader = front.Job[0].PID
	}
	if front.Modes != nil {
		present.modes = *front.Modes
	}
	return present, err
}

// isCheap is set for a pane that is on a page, and whose terminal program answers quickly.
func (f *follower) isCheap(m *monitor.Monitor) bool {
	return m.Info().Poll < decide.LookGap && f.board.isShown(f.id)
}

// unseenUntil returns up to when the text may have changed while the fingerprint did not.
func (f *follower) unseenUntil(m *monitor.Monitor, present fingerprint, now time.Time) time.Time {
	switch seen := f.reader.seen; {
	case f.isCheap(m), present.output.IsZero() && seen.Ledger.Last.Open():
		return now
	case seen.Free():
		return time.Time{}
	}
	return present.output
}

// isTop also knows top by its first row, since behind sudo or ssh the program in front is another.
func isTop(program string, shown terminal.Screen) bool {
	return program == "top" || len(shown.Rows) > 0 && strings.HasPrefix(shown.Rows[0], "top - ")
}

// read puts the pane's text on the canvas, and reports whether its screen has changed. The text is
// passed over if the stream has drawn anything after the time streamed, since it may then be behind.
func (f *follower) read(ctx context.Context, m *monitor.Monitor, streamed time.Time) (changed bool, err error) {
	r := &f.reader
	shown, err := m.Screen(ctx)
	if err != nil {
		return false, err
	}
	var current, hasModel, alternate bool
	f.locked(func() {
		current, hasModel = f.canvas.current, f.canvas.model != nil
		alternate = hasModel && f.canvas.model.Alternate()
	})
	streamsGrid := r.seen.Ledger.Last.Open() && (alternate || shown.Repainted && r.seen.Raw())
	// Text cannot show that a program repaints the primary screen. Of the common ones, only top does.
	shown.Repainted = shown.Repainted || r.seen.Raw() && isTop(r.seen.Front.Program(), shown)
	changed = !slices.Equal(shown.Rows, r.screen.Rows) || shown.Alternate != r.screen.Alternate || shown.Repainted != r.screen.Repainted
	r.screen = shown
	if !hasModel || streamsGrid || !changed && current && r.seen.Free() {
		return changed, nil
	}
	lines, isGrid := shown.Rows, shown.Alternate || shown.Repainted && r.seen.Raw()
	if !isGrid {
		if lines, err = m.Tail(ctx, historyLines); err != nil {
			return false, err
		}
	}
	if !changed && current && slices.Equal(lines, r.lines) {
		return false, nil
	}
	r.lines = lines
	f.paint(func(c *canvas, p *picture) {
		if cols, rows, ok := tty.Size(m.Info().TTY); ok {
			p.cols, p.rows = cols, rows
		}
		switch {
		case !f.streamed.Equal(streamed):
		case isGrid:
			c.takeGrid(shown, p.rows)
		default:
			c.takeText(lines, shown)
			if r.seen.Free() && decide.CursorAfterText(shown) {
				c.prompt = shown.LastLine
			}
		}
	})
	return true, nil
}
