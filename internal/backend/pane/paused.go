package pane

import (
	"context"
	"strings"
	"time"

	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// In copy mode iTerm2 takes in no output, and a script cannot ask about that mode. It shows when a query goes unanswered.

const errPaused = terminal.BusyError("The terminal is paused, as in iTerm2's copy mode, so the command was not run. " +
	"Try later, ask the user to press Esc there, or use open_session.")

const (
	// probeSign is shown at the cursor for a moment, to see whether the terminal draws. No prompt is likely to have it.
	probeSign = "⋯"
	// probeTimeout is far more than a terminal needs for that.
	probeTimeout = 500 * time.Millisecond
	// resumeTime lets a terminal that has just left its pause answer the query that it was holding.
	resumeTime = 200 * time.Millisecond
)

// paused reports whether the pane has stopped drawing what is printed. Its shell must be at a prompt.
func (p *pane) paused(ctx context.Context) bool {
	const insertCell, deleteCell = "\x1b[@", "\x1b[P"
	if tty.Print(p.tty, insertCell+probeSign+"\b") != nil {
		return true // its queue is full
	}
	defer func() { _ = tty.Print(p.tty, deleteCell) }() // at worst the sign stays until the line is redrawn
	drawn, err := monitor.Poll(ctx, probeTimeout, func() (bool, error) {
		reading, err := p.read(ctx, false)
		return strings.Contains(strings.Join(reading.Screen().Rows, ""), probeSign), err
	})
	return !drawn && err == nil
}

// checkPause refuses for as long as a pause that was found lasts. Our query is still unanswered, and its answer could mix with any keys.
func (p *pane) checkPause(ctx context.Context) error {
	prompt := p.folder.record().PausedAt
	if prompt == 0 {
		return nil
	}
	if p.stillAtPrompt(ctx, prompt) && p.paused(ctx) {
		return errPaused
	}
	if err := monitor.Sleep(ctx, resumeTime); err != nil {
		return err
	}
	return p.folder.amend(ctx, func(r *record) { r.PausedAt = 0 })
}
