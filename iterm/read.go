package iterm

import (
	"context"
	"strconv"
	"strings"
	"time"

	"termbridge/applescript"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/sys/tty"
)

const (
	// sizeAge is how long the size of a pane without a tty is trusted; asking takes two Apple Events.
	sizeAge = 5 * time.Second
	// The size of iTerm2's default profile, for a pane that gives none.
	defaultCols, defaultRows = 80, 25
)

func (s *session) Read(ctx context.Context) (recorder.Text, error) {
	var contents string
	err := s.at(ctx, func(at applescript.Address) (err error) {
		contents, err = s.bridge.Contents(ctx, at)
		return err
	})
	if err != nil {
		return recorder.Text{}, err
	}
	text := recorder.Text{Lines: strings.Split(strings.TrimSuffix(contents, "\n"), "\n")}
	for i, line := range text.Lines {
		text.Lines[i] = strings.TrimSuffix(line, " ") // iTerm2 pads a row that is not full
	}
	text.Cols, text.Rows = s.size(ctx)
	return text, nil
}

func (s *session) size(ctx context.Context) (cols, rows int) {
	if cols, rows, ok := tty.Size(s.info.TTY); ok {
		return cols, rows
	}
	s.mu.Lock()
	cols, rows, fresh := s.cols, s.rows, time.Since(s.sized) < sizeAge
	s.mu.Unlock()
	if fresh {
		return cols, rows
	}
	ask := func(name string, fallback int) int {
		text, _ := s.Variable(ctx, name) // a wrong size only moves the screen's upper edge
		if n, err := strconv.Atoi(text); err == nil && n > 0 {
			return n
		}
		return fallback
	}
	cols, rows = ask("columns", defaultCols), ask("rows", defaultRows)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cols, s.rows, s.sized = cols, rows, time.Now()
	return cols, rows
}

func (s *session) ShowsAlternate(ctx context.Context) (bool, error) {
	showing, err := s.Variable(ctx, "showingAlternateScreen")
	return showing == "1", err
}
