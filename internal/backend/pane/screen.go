package pane

import (
	"cmp"
	"context"
	"slices"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
	grid "termbridge/internal/text/screen"
)

// drawDelay is usually enough for a terminal to draw what the shell has printed.
const drawDelay = 15 * time.Millisecond

// read returns the pane's text. Unless whole is set, it may leave out the scrollback.
func (p *pane) read(ctx context.Context, whole bool) (recorder.Reading, error) {
	if p.closed.Load() {
		return recorder.Reading{}, terminal.ErrClosed
	}
	read := p.handle.Read
	if reader, ok := p.handle.(ScreenReader); ok && !whole {
		read = reader.ReadScreen
	}
	began, raw := time.Now(), p.isRaw()
	text, err := read(ctx)
	return recorder.Reading{Text: text, Began: began, Raw: raw || p.isRaw()}, p.noteClosed(err)
}

// readForHolder reads the pane for its holder, as often as that asks.
func (p *pane) readForHolder(ctx context.Context, purpose recorder.Purpose) error {
	for pause, repeated := drawDelay, false; ; pause, repeated = min(2*pause, p.backend.Poll+drawDelay), true {
		reading, err := p.read(ctx, true)
		if err != nil {
			return err
		}
		reading.Purpose, reading.Repeated = purpose, repeated
		if again, err := p.sendReading(ctx, reading); err != nil || !again {
			return err
		}
		if err := monitor.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// sendReading gives the holder a read of the whole pane, and reports whether it wants another.
func (p *pane) sendReading(ctx context.Context, reading recorder.Reading) (again bool, err error) {
	p.mu.Lock()
	p.marksRead = time.Now()
	p.mu.Unlock()
	front := tty.Inspect(p.tty, p.pid)
	reading.Editing = len(front.Job) > 0 && shell.Interactive(front.Job[0].Args) != "" && front.Editing()
	for {
		var next recorder.Request
		err := p.withHolder(ctx, func(c *holder.Client) (err error) {
			next, err = c.Read(ctx, reading)
			return err
		})
		if err != nil || next != recorder.AskAlternate || reading.Alternate != nil {
			return next == recorder.ReadAgain, err
		}
		alternate, err := p.showsAlternate(ctx)
		if err != nil {
			return false, err
		}
		reading.Alternate = &alternate
	}
}

// isRaw reports whether a full-screen program could be in front.
func (p *pane) isRaw() bool {
	modes := p.modes()
	return modes == nil || !modes.Canonical
}

// showsAlternate is for a Handle whose text does not tell.
func (p *pane) showsAlternate(ctx context.Context) (bool, error) {
	asker, ok := p.handle.(AlternateAsker)
	if !ok {
		return false, nil
	}
	showing, err := asker.ShowsAlternate(ctx)
	return showing, p.noteClosed(err)
}

func (p *pane) Screen(ctx context.Context) (screen terminal.Screen, err error) {
	st, detail, err := p.holderStatus(ctx, 0, 0)
	var drawn terminal.Screen // by the running command's own bytes
	if err == nil && detail.Streaming {
		err = p.withHolder(ctx, func(c *holder.Client) (err error) {
			drawn, err = c.Screen(ctx)
			return err
		})
	}
	if err != nil || (drawn.Alternate || drawn.Repainted) && !detail.Bypassed {
		return drawn, err
	}
	if modes := p.modes(); terminal.IsRecordedOnly(ctx) && (modes == nil || !modes.Password()) { // whose prompt goes round the tap
		return drawn, nil
	}
	// A caller must not see the next prompt on the screen, and still be told that the command runs.
	seeksMarks := st.Shell.Command.Marked && !st.Shell.Command.Phase.Done()
	reading, err := p.read(ctx, seeksMarks)
	if err == nil && seeksMarks {
		_, err = p.sendReading(ctx, reading)
	}
	if err != nil {
		return screen, err
	}
	screen = reading.Screen()
	if detail.Streaming && addStyles(&screen, drawn) {
		return screen, nil
	}
	if !reading.Raw || p.atPrompt(st.Shell, tty.Inspect(p.tty, p.pid)) {
		return screen, nil
	}
	if reading.Modes == nil {
		screen.Alternate, err = p.isAlternate(ctx, screen.Rows)
	} else if reader, ok := p.handle.(StyleReader); ok {
		var styled *grid.Screen
		if styled, err = reader.ReadStyled(ctx); err == nil {
			screen.Selected = styled.Selected()
		}
	}
	return screen, p.noteClosed(err)
}

// isAlternate reports whether the alternate screen is showing. The terminal is asked again only when the rows change.
func (p *pane) isAlternate(ctx context.Context, rows []string) (bool, error) {
	if last := p.lastAlternate.Load(); last != nil && len(rows) > 0 && slices.Equal(last.Rows, rows) {
		return last.Alternate, nil
	}
	alternate, err := p.showsAlternate(ctx)
	if err == nil {
		p.lastAlternate.Store(&terminal.Screen{Rows: rows, Alternate: alternate})
	}
	return alternate, err
}

// addStyles adds to a pane's text what only a command's bytes can tell, and reports whether the two end alike.
// Above the command, the rows that its bytes have drawn are not the pane's.
func addStyles(screen *terminal.Screen, drawn terminal.Screen) bool {
	screen.Repainted, screen.AppCursor = drawn.Repainted, screen.AppCursor || drawn.AppCursor
	if len(drawn.Rows) == 0 || len(screen.Rows) == 0 || screen.Rows[len(screen.Rows)-1] != drawn.Rows[len(drawn.Rows)-1] {
		return false
	}
	shift := len(screen.Rows) - len(drawn.Rows)
	if screen.Cursor == nil && drawn.Cursor.Row+shift >= 0 {
		screen.Cursor, screen.Alternate = &terminal.Cursor{Row: drawn.Cursor.Row + shift, Column: drawn.Cursor.Column}, drawn.Alternate
	}
	screen.Selected = drawn.Selected
	for _, row := range drawn.Highlighted {
		if row+shift >= 0 && row+shift < len(screen.Rows) && screen.Rows[row+shift] == drawn.Rows[row] {
			screen.Highlighted = append(screen.Highlighted, row+shift)
		}
	}
	return true
}

func (p *pane) Tail(ctx context.Context, n int) ([]string, error) {
	reading, err := p.read(ctx, true)
	if last, _ := holder.LastKnown(string(p.folder)); cmp.Or(last.Shell.Far.Kind, last.Shell.Kind) == shell.Zsh {
		reading.Text = reading.WithoutZshMarks()
	}
	return reading.Tail(n), err
}
