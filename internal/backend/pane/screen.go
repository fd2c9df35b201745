package pane

import (
	"context"
	"slices"

	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

func (p *pane) read(ctx context.Context) (*snapshot, error) { return p.readWith(ctx, p.handle.Read) }

// readScreen may leave out the scrollback.
func (p *pane) readScreen(ctx context.Context) (*snapshot, error) {
	if reader, ok := p.handle.(ScreenReader); ok {
		return p.readWith(ctx, reader.ReadScreen)
	}
	return p.read(ctx)
}

func (p *pane) readWith(ctx context.Context, read func(context.Context) (Text, error)) (*snapshot, error) {
	if p.closed.Load() {
		return nil, terminal.ErrClosed
	}
	text, err := read(ctx)
	if err != nil {
		return nil, p.note(err)
	}
	s := newSnapshot(text)
	p.noticeEnd(s)
	return s, nil
}

// raw reports whether a full-screen program could be in front.
func (p *pane) raw() bool {
	modes := p.modes()
	return modes == nil || !modes.Canonical
}

// showsAlternate reports whether the alternate screen is showing, just after s was read.
func (p *pane) showsAlternate(ctx context.Context, s *snapshot) (bool, error) {
	if s.view != nil {
		return s.view.Alternate, nil
	}
	asker, ok := p.handle.(AlternateAsker)
	if !ok {
		return false, nil
	}
	showing, err := asker.ShowsAlternate(ctx)
	return showing, p.note(err)
}

func (p *pane) Screen(ctx context.Context) (terminal.Screen, error) {
	s, err := p.readScreen(ctx)
	if err != nil {
		return terminal.Screen{}, err
	}
	screen := terminal.Screen{Rows: s.screen}
	if s.filled > 0 {
		screen.LastLine = s.lines[s.filled-1] + s.spaces
	}
	for n := len(screen.Rows); n > 0 && screen.Rows[n-1] == ""; n-- {
		screen.Rows = screen.Rows[:n-1]
	}
	if s.view != nil {
		screen.Cursor, screen.Alternate, screen.AppCursor = &s.view.Cursor, s.view.Alternate, s.view.AppCursor
	} else if p.raw() && !p.atPrompt(tty.Inspect(p.tty, p.pid)) {
		screen.Alternate, err = p.showsAlternate(ctx, s)
	}
	p.addStreamModes(&screen)
	return screen, err
}

func (p *pane) Tail(ctx context.Context, n int) ([]string, error) {
	s, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(s.lines[s.filled-min(max(n, 0), s.filled) : s.filled]), nil
}
