package web

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"termbridge/internal/backend/pane"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// historyLines is as much of a pane's scrollback as a pty session keeps.
const historyLines = 10_000

// A paneFollower reads a pane of iTerm2 or tmux, and only while a page is open and something is happening there.
type paneFollower struct {
	*session
	backend pane.Viewer
	// isAlive is set if the pane's first process was running when it was found. The board sets gone when that has ended.
	isAlive bool
	gone    atomic.Bool

	view   *monitor.Monitor
	tried  fingerprint // at the last attempt to reach the pane
	pace   pace
	seen   decide.Observation
	screen terminal.Screen
	lines  []string
	err    error // of the last read
}

func (f *paneFollower) follow(ctx context.Context) {
	for ctx.Err() == nil {
		var err error
		switch {
		case f.gone.Load():
			err = terminal.ErrClosed
		case !f.board.isOpen():
		case f.view == nil:
			err = f.attach(ctx)
		default:
			err = f.look(ctx)
		}
		if errors.Is(err, terminal.ErrClosed) || errors.Is(err, terminal.ErrNotFound) {
			f.end(ctx, f.lastStatus(ctx), time.Now())
			return
		}
		if err != nil {
			f.showError(fmt.Errorf("%w. Reload this page to try again", err))
		}
		_ = monitor.Sleep(ctx, lookGap) // the loop's condition sees the end of ctx
	}
}

func (f *paneFollower) lastStatus(ctx context.Context) (final terminal.Status) {
	if f.view != nil {
		final, _ = f.view.Now(ctx) // without it, the ledger says what is known
	}
	return final
}

// attach tries again after a failure only when the agent has done something in the pane, or a page has been loaded.
func (f *paneFollower) attach(ctx context.Context) error {
	present := fingerprint{ledger: ledgerTime(f.folder()), loads: f.board.loads.Load()}
	if present == f.tried {
		return nil
	}
	f.tried = present
	view, err := f.backend.View(ctx, f.id)
	if errors.Is(err, terminal.ErrNotFound) && f.isAlive {
		return fmt.Errorf("%s does not list this pane, though its shell is running; it may be in a hotkey window", f.kind)
	} else if err != nil {
		return err
	}
	f.view = f.reach(view)
	return f.look(ctx)
}

// ledgerTime is zero in a folder that no tool call has used.
func ledgerTime(dir string) time.Time {
	info, err := os.Stat(ledger.Path(dir))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (f *paneFollower) look(ctx context.Context) error {
	present, err := f.fingerprint(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	due := f.pace.due(present, f.unsure(present, now), now)
	if due {
		var changed bool
		changed, f.err = f.read(ctx)
		f.pace.note(now, time.Now(), changed || f.isCheap())
	}
	if f.err != nil {
		return f.err
	}
	// While a command is between marks, Look reads the pane too, so it must wait until a read is due.
	betweenMarks := f.seen.Shell.Command.Marked && !f.seen.Shell.Command.Phase.Done()
	if due || !betweenMarks {
		f.seen, err = f.view.Look(ctx)
		if err != nil {
			return err
		}
	}
	return f.show(ctx, f.view, monitor.SightOf(f.seen, f.screen))
}

func (f *paneFollower) fingerprint(ctx context.Context) (fingerprint, error) {
	device := f.view.Info().TTY
	present := fingerprint{
		reports: f.seen.Shell.Seq, loads: f.board.loads.Load(), ledger: ledgerTime(f.folder()),
		input: tty.LastInput(device), output: tty.LastOutput(device),
	}
	front, err := f.view.Front(ctx)
	if len(front.Job) > 0 {
		present.leader = front.Job[0].PID
	}
	if front.Modes != nil {
		present.modes = *front.Modes
	}
	return present, err
}

// isCheap is set for a pane that is on a page, and whose terminal program answers as quickly as a holder does.
func (f *paneFollower) isCheap() bool {
	return f.view.Info().Poll < decide.LookGap && f.board.isShown(f.id)
}

// unsure returns up to when the text may have changed while the fingerprint did not.
func (f *paneFollower) unsure(present fingerprint, now time.Time) time.Time {
	switch {
	case f.isCheap(), present.output.IsZero() && f.seen.Ledger.Last.Open():
		return now
	case f.seen.Free():
		return time.Time{}
	}
	return present.output
}

// read reports whether the screen has changed.
func (f *paneFollower) read(ctx context.Context) (changed bool, err error) {
	screen, err := f.view.Screen(ctx)
	if err != nil {
		return false, err
	}
	changed = !slices.Equal(screen.Rows, f.screen.Rows) || screen.Alternate != f.screen.Alternate
	f.screen = screen
	if !changed && f.lines != nil && f.seen.Free() {
		return false, nil
	}
	lines := slices.Clone(screen.Rows)
	if !screen.Alternate {
		if lines, err = f.view.Tail(ctx, historyLines); err != nil {
			return false, err
		}
	}
	for i, line := range lines {
		lines[i] = strings.Map(withoutControl, line)
	}
	if slices.Equal(lines, f.lines) {
		return changed, nil
	}
	f.lines = lines
	cols, rows, _ := tty.Size(f.view.Info().TTY) // the page has a size for a pane that gives none
	f.redraw(func(p *picture) {
		*p = picture{lines: func() []string { return lines }, cols: cols, rows: rows, grid: screen.Alternate}
	})
	return true, nil
}

func withoutControl(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return -1
	}
	return r
}
