package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"termbridge/internal/backend/pane"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// maxKeys is more than the hook's key takes, and far less than tmux allows an argument.
const maxKeys = 256

// onlyKeys matches control keys and the sequences of special keys, with no text. No argument can hold a NUL.
var onlyKeys = regexp.MustCompile(`^(?:\x1b\[[0-9;]*[~A-Z]|\x1bO[A-Z]|[\x01-\x1f\x7f])+$`)

// A handle is one pane.
type handle struct {
	*driver
	info   pane.Info
	target string // tmux's name for it

	usage atomic.Pointer[string] // the flags that this tmux has for paste-buffer
}

func (h *handle) Info() pane.Info { return h.info }

// formatWith expands a format for the pane, after running any commands with it, whose lines it also returns.
func (h *handle) formatWith(ctx context.Context, format string, commands ...command) (string, [][]string, error) {
	// A later server on this socket has panes of the same numbers, but never with the same process.
	identity := fmt.Sprintf("%s %d ", h.target, h.info.PID)
	replies, err := h.ask(ctx, append(commands, command{"display-message", "-p", "-t", h.target, "#{pane_id} #{pane_pid} " + format})...)
	if err != nil {
		return "", nil, orClosed(err)
	}
	text, ok := strings.CutPrefix(strings.Join(replies[len(commands)], "\n"), identity)
	if !ok {
		return "", nil, terminal.ErrClosed
	}
	return text, replies, nil
}

func (h *handle) format(ctx context.Context, format string) (string, error) {
	text, _, err := h.formatWith(ctx, format)
	return text, err
}

func (h *handle) Exists(ctx context.Context) error {
	_, err := h.format(ctx, ".")
	return err
}

func (h *handle) Read(ctx context.Context) (pane.Text, error) { return h.readFrom(ctx, "-") }

// ReadScreen implements pane.ScreenReader.
func (h *handle) ReadScreen(ctx context.Context) (pane.Text, error) { return h.readFrom(ctx, "0") }

// readFrom reads from a row as capture-pane -S names it: "0" is the top of the screen, and "-" that of the history.
func (h *handle) readFrom(ctx context.Context, row string) (pane.Text, error) {
	state, replies, err := h.formatWith(ctx,
		"#{pane_width} #{pane_height} #{cursor_y} #{cursor_x} #{alternate_on} #{keypad_cursor_flag}",
		command{"capture-pane", "-p", "-J", "-S", row, "-t", h.target})
	if err != nil {
		return pane.Text{}, err
	}
	view := &pane.View{}
	text := pane.Text{Lines: replies[0], View: view}
	if _, err := fmt.Sscan(state, &text.Cols, &text.Rows, &view.Cursor.Row, &view.Cursor.Column, &view.Alternate, &view.AppCursor); err != nil {
		return pane.Text{}, fmt.Errorf("tmux described the pane as %.80q: %w; run `termbridge doctor`", state, err)
	}
	return text, nil
}

// Typeable implements pane.Guard. Synchronised panes need no guard, since Type does not reach the others.
func (h *handle) Typeable(ctx context.Context, _ func() pane.Situation) error {
	state, err := h.format(ctx, "#{pane_input_off}#{?pane_in_mode,1,0}")
	switch {
	case err != nil:
		return err
	case strings.HasSuffix(state, "1"):
		return terminal.BusyError("The user is scrolling or choosing in this pane (tmux's copy mode), so nothing was typed. Try later, or use open_session.")
	case strings.HasPrefix(state, "1"):
		return terminal.BusyError("The user has turned this pane's input off, so nothing was typed. Use open_session, or ask them to run: tmux select-pane -e -t " + h.target)
	}
	return nil
}

// Type pastes. send-keys would also reach synchronised panes, and be taken by a mode that the user has just entered.
func (h *handle) Type(ctx context.Context, keys string) error {
	buffer := "termbridge-" + rand.Text()[:8]
	paste, err := h.pasteCommand(ctx, buffer)
	if err != nil || keys == "" {
		return err
	}
	// Once keys are on their way, the caller must learn what came of them.
	ctx = context.WithoutCancel(ctx)
	// tmux keeps each command in its message log, so what could be a password goes by standard input.
	if len(keys) <= maxKeys && onlyKeys.MatchString(keys) {
		_, err = h.askOnce(ctx, command{"set-buffer", "-b", buffer, "--", keys}, paste)
	} else {
		_, err = h.run(ctx, keys, append([]string{"load-buffer", "-b", buffer, "-", ";"}, paste...)...)
	}
	if errors.Is(err, errDetached) || errors.Is(err, errSlow) {
		return pane.UncertainError{Err: err}
	}
	if err != nil {
		_, _ = h.ask(ctx, command{"delete-buffer", "-b", buffer}) // it may never have been made
	}
	return orClosed(err)
}

// pasteCommand returns what pastes a buffer byte for byte, and deletes it.
func (h *handle) pasteCommand(ctx context.Context, buffer string) (command, error) {
	if h.usage.Load() == nil {
		replies, err := h.ask(ctx, command{"list-commands", "-F", "#{command_list_usage}", "paste-buffer"})
		if err != nil {
			return nil, orClosed(err)
		}
		h.usage.Store(new(firstWord(strings.Join(replies[0], ""))))
	}
	flags := "-dr"
	if strings.Contains(*h.usage.Load(), "S") { // from 3.7, control characters are spelled out without it
		flags += "S"
	}
	return command{"paste-buffer", flags, "-b", buffer, "-t", h.target}, nil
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
	_, err = h.askOnce(ctx, command{"pipe-pane", "-O", "-t", h.target, line})
	return orClosed(err)
}

func (h *handle) Kill(ctx context.Context) error {
	if err := h.Exists(ctx); err != nil {
		return err
	}
	_, err := h.ask(ctx, command{"kill-pane", "-t", h.target})
	return orClosed(err)
}
