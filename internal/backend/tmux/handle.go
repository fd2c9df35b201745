package tmux

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"termbridge/internal/backend/pane"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tab"
)

// A handle is one pane.
type handle struct {
	*driver
	info   pane.Info
	target string // tmux's name for it

	usage atomic.Pointer[string] // the flags that this tmux has for paste-buffer
	// callBegun is set from Typeable until that call's first keys have been pasted.
	callBegun atomic.Bool
}

func (h *handle) Info() pane.Info { return h.info }

// Tmux implements pane.Multiplexed.
func (h *handle) Tmux() tab.Tmux {
	return tab.Tmux{Program: h.Program, Socket: h.Socket, Pane: h.target}
}

// identityFormat starts each format for a pane. A later server on this socket has panes
// of the same numbers, but never with the same process.
const identityFormat = "#{pane_id} #{pane_pid} "

// identity is the expansion of identityFormat.
func (h *handle) identity() string { return fmt.Sprintf("%s %d ", h.target, h.info.PID) }

// identified returns an expansion without its identityFormat, or terminal.ErrClosed if that is another pane's.
func (h *handle) identified(expansion string) (string, error) {
	text, ok := strings.CutPrefix(expansion, h.identity())
	if !ok {
		return "", terminal.ErrClosed
	}
	return text, nil
}

// format expands a format for the pane.
func (h *handle) format(ctx context.Context, format string) (string, error) {
	expansion, err := h.expand(ctx, h.target, identityFormat+format)
	if err != nil {
		return "", orClosed(err)
	}
	return h.identified(expansion)
}

func (h *handle) Exists(ctx context.Context) error {
	_, err := h.format(ctx, ".")
	return err
}

func (h *handle) Read(ctx context.Context) (recorder.Text, error) { return h.readFrom(ctx, "-") }

// ReadScreen implements pane.ScreenReader.
func (h *handle) ReadScreen(ctx context.Context) (recorder.Text, error) { return h.readFrom(ctx, "0") }

// readFrom reads from a row as capture-pane -S names it: "0" is the top of the screen, and "-" that of the history.
func (h *handle) readFrom(ctx context.Context, row string) (recorder.Text, error) {
	const stateFormat = "#{pane_width} #{pane_height} #{cursor_y} #{cursor_x} #{alternate_on} #{keypad_cursor_flag} "
	out, err := h.ask(ctx,
		command{"capture-pane", "-p", "-J", "-S", row, "-t", h.target},
		// The user's after-capture-pane hook may have printed below the text. After one row, that can be counted.
		command{"list-commands", "-F", fenced(""), "capture-pane"},
		command{"capture-pane", "-p", "-S", "0", "-E", "0", "-t", h.target},
		display(h.target, identityFormat+stateFormat))
	if err != nil {
		return recorder.Text{}, orClosed(err)
	}
	expansions, around := splitFenced(out)
	if len(expansions) != 2 { // the server exited halfway
		return recorder.Text{}, terminal.ErrClosed
	}
	state, err := h.identified(expansions[1])
	if err != nil {
		return recorder.Text{}, err
	}
	lines := strings.Split(strings.TrimSuffix(around[0], "\n"), "\n")
	hookLines := strings.Count(around[1], "\n") - 2 // the fence and the row each end in one
	view := &recorder.ScreenModes{}
	text := recorder.Text{Lines: lines[:max(len(lines)-max(hookLines, 0), 0)], Modes: view}
	if _, err := fmt.Sscan(state, &text.Cols, &text.Rows, &view.Cursor.Row, &view.Cursor.Column, &view.Alternate, &view.AppCursor); err != nil {
		return recorder.Text{}, fmt.Errorf("tmux described the pane as %.80q: %w; run `termbridge doctor`", state, err)
	}
	return text, nil
}

// Pipe implements pane.Piper. A pane has one pipe, and a second would end the user's.
func (h *handle) Pipe(ctx context.Context, fifo string) error {
	piped, err := h.format(ctx, "#{pane_pipe}")
	if err != nil {
		return err
	}
	if piped != "0" {
		return errors.New("the user has piped this pane elsewhere")
	}
	// tmux gives the command to strftime too.
	line := strings.ReplaceAll(literal("exec cat >>"+shell.Quote(shell.POSIX, fifo)), "%", "%%")
	_, err = h.ask(ctx, command{"pipe-pane", "-O", "-t", h.target, line})
	return orClosed(err)
}

func (h *handle) Kill(ctx context.Context) error {
	if err := h.Exists(ctx); err != nil {
		return err
	}
	_, err := h.ask(ctx, command{"kill-pane", "-t", h.target})
	return orClosed(err)
}
