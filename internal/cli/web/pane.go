package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/backend/pane"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
	"termbridge/internal/text/screen"
)

// historyLines is as much of a pane's scrollback as a pty session keeps.
const historyLines = 10_000

// A paneReader fills in what a pane's stream lacks: prompts, and the user's own typing and commands.
// It reads the pane only while a page is open and something is happening there.
type paneReader struct {
	pace   pace
	seen   decide.Observation
	screen terminal.Screen
	lines  []string
	err    error // of the last read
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
func (s *session) paneConnector(backend pane.Viewer, alive bool) func(context.Context) (pane.Shown, error) {
	var failed fingerprint
	return func(ctx context.Context) (pane.Shown, error) {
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
			return nil, fmt.Errorf("%w. Reload this page to try again", err)
		}
		alive = false // from now on, a pane that is not found has closed
		return view, nil
	}
}

func (f *follower) lookAtPane(ctx context.Context, m *monitor.Monitor) (_ monitor.Sight, err error) {
	r, now := &f.reader, time.Now()
	present, err := f.fingerprint(ctx, m)
	if err != nil {
		return monitor.Sight{}, err
	}
	drawn, streaming := f.streamedScreen(now)
	due := r.pace.due(present, f.unsure(m, present, now), now) && !streaming
	if due {
		var changed bool
		changed, r.err = f.read(ctx, m)
		r.pace.note(now, time.Now(), changed || f.isCheap(m))
	}
	if r.err != nil {
		return monitor.Sight{}, fmt.Errorf("%w. Reload this page to try again", r.err)
	}
	// While a command is between marks, Look may read the pane too, so it must wait until a read is due.
	if command := r.seen.Shell.Command; due || streaming || !command.Marked || command.Phase.Done() {
		r.seen, err = m.Look(ctx)
	}
	if streaming {
		return monitor.SightOf(r.seen, drawn), err
	}
	return monitor.SightOf(r.seen, r.screen), err
}

// streamedScreen returns the model's screen while the agent's command is drawing it: printing, or with the whole screen to itself.
func (f *follower) streamedScreen(now time.Time) (drawn terminal.Screen, ok bool) {
	f.locked(func() {
		if f.model != nil && f.reader.seen.Ledger.Last.Open() && !f.streamed.IsZero() {
			drawn = recorder.Grid(f.model)
			ok = now.Sub(f.streamed) < drawTime || drawn.Alternate || drawn.Repainted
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
	if present.streamed.IsZero() {
		present.streamed = f.reader.pace.last.streamed
	}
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

// unsure returns up to when the text may have changed while the fingerprint did not.
func (f *follower) unsure(m *monitor.Monitor, present fingerprint, now time.Time) time.Time {
	switch seen := f.reader.seen; {
	case f.isCheap(m), present.output.IsZero() && seen.Ledger.Last.Open():
		return now
	case seen.Free():
		return time.Time{}
	}
	return present.output
}

// read puts the pane's text on the model, and reports whether its screen has changed.
func (f *follower) read(ctx context.Context, m *monitor.Monitor) (changed bool, err error) {
	r := &f.reader
	shown, err := m.Screen(ctx)
	if err != nil {
		return false, err
	}
	changed = !slices.Equal(shown.Rows, r.screen.Rows) || shown.Alternate != r.screen.Alternate
	r.screen = shown
	var current bool
	f.locked(func() { current = f.streamed.IsZero() && r.lines != nil })
	if !changed && current && r.seen.Free() {
		return false, nil
	}
	lines := shown.Rows
	if !shown.Alternate {
		if lines, err = m.Tail(ctx, historyLines); err != nil {
			return false, err
		}
	}
	if slices.Equal(lines, r.lines) && current {
		return changed, nil
	}
	r.lines = lines
	f.redraw(func(p *picture) {
		if cols, rows, ok := tty.Size(m.Info().TTY); ok {
			p.cols, p.rows = cols, rows
		}
		f.model = screenOf(lines, f.model, p.cols, p.rows, shown)
		f.streamed, f.atText = time.Time{}, !r.seen.Ledger.Last.Open() && decide.BehindText(shown)
		p.grid, p.lines = f.repainted || shown.Alternate, f.lines
	})
	return true, nil
}

// screenOf draws a pane's lines. Those that the last screen has in colour keep it.
func screenOf(lines []string, last *screen.Screen, cols, rows int, shown terminal.Screen) *screen.Screen {
	styled := map[string]string{}
	if last != nil {
		for _, line := range last.Styled(false, false) {
			if plain := ansi.Strip(line); plain != line {
				styled[strings.TrimRight(plain, " ")] = line + ansi.ResetStyle
			}
		}
	}
	drawn := make([]string, len(lines))
	for i, line := range lines {
		line = strings.Map(withoutControl, line)
		drawn[i] = cmp.Or(styled[line], line)
	}
	text := strings.Join(drawn, "\r\n")
	switch {
	case shown.Alternate:
		text = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + text
	case decide.BehindText(shown):
		text += shown.LastLine[len(strings.TrimRight(shown.LastLine, " ")):]
	default:
		text += "\r\n"
	}
	model := screen.New(cols, rows, screen.Hooks{})
	_, _ = model.Write([]byte(text)) // a screen takes anything
	return model
}

func withoutControl(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return -1
	}
	return r
}
