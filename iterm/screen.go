package iterm

import (
	"context"
	"slices"
	"strconv"
	"time"

	"termbridge/applescript"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

const (
	// sizeAge is how long the size of a pane without a tty is trusted; asking takes two Apple Events.
	sizeAge = 5 * time.Second
	// The size of iTerm2's default profile, for a pane that gives none.
	defaultCols, defaultRows = 80, 25
)

func (p *pane) read(ctx context.Context) (*snapshot, error) {
	var contents string
	err := p.at(ctx, func(at applescript.Address) (err error) {
		contents, err = p.bridge.Contents(ctx, at)
		return err
	})
	if err != nil {
		return nil, err
	}
	cols, rows := p.size(ctx)
	s := parseContents(contents, cols, rows)
	p.noticeEnd(s)
	return s, nil
}

func (p *pane) size(ctx context.Context) (cols, rows int) {
	if cols, rows, ok := tty.Size(p.tty); ok {
		return cols, rows
	}
	p.mu.Lock()
	cols, rows, fresh := p.cols, p.rows, time.Since(p.sized) < sizeAge
	p.mu.Unlock()
	if fresh {
		return cols, rows
	}
	ask := func(name string, fallback int) int {
		text, _ := p.variable(ctx, name) // a wrong size only moves the screen's upper edge
		if n, err := strconv.Atoi(text); err == nil && n > 0 {
			return n
		}
		return fallback
	}
	cols, rows = ask("columns", defaultCols), ask("rows", defaultRows)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cols, p.rows, p.sized = cols, rows, time.Now()
	return cols, rows
}

// raw reports whether a full-screen program could be in front.
func (p *pane) raw() bool {
	modes := p.modes()
	return modes == nil || !modes.Canonical
}

func (p *pane) showsAlternate(ctx context.Context) (bool, error) {
	showing, err := p.variable(ctx, "showingAlternateScreen")
	return showing == "1", err
}

func (p *pane) Screen(ctx context.Context) (terminal.Screen, error) {
	s, err := p.read(ctx)
	if err != nil {
		return terminal.Screen{}, err
	}
	screen := terminal.Screen{Rows: s.screen}
	for n := len(screen.Rows); n > 0 && screen.Rows[n-1] == ""; n-- {
		screen.Rows = screen.Rows[:n-1]
	}
	if p.raw() && !p.atPrompt(tty.Inspect(p.tty, p.pid)) {
		screen.Alternate, err = p.showsAlternate(ctx)
	}
	return screen, err
}

func (p *pane) Tail(ctx context.Context, n int) ([]string, error) {
	s, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(s.lines[s.filled-min(max(n, 0), s.filled) : s.filled]), nil
}
