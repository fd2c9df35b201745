package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"termbridge/internal/backend/pane"
	"termbridge/internal/core/terminal"
)

// modeFormat expands to takesKeys unless the pane's input is off, or it is in a mode such as copy mode.
const (
	modeFormat = "#{pane_input_off}#{?pane_in_mode,1,0}"
	takesKeys  = "00"
)

// Typeable implements pane.Guard. Synchronised panes need no guard, since Type does not reach the others.
func (h *handle) Typeable(ctx context.Context, situation func() pane.Situation) error {
	h.callBegun.Store(true)
	if situation().KeyFollows {
		return nil // Type checks too, which spares a start of tmux
	}
	mode, err := h.format(ctx, modeFormat)
	if err != nil || mode == takesKeys {
		return err
	}
	return h.refusedIn(mode)
}

// refusedIn explains an expansion of modeFormat.
func (h *handle) refusedIn(mode string) error {
	if mode == "10" {
		return terminal.BusyError("The user has turned this pane's input off, so nothing was typed. Use open_session, or ask them to run: tmux select-pane -e -t " + h.target)
	}
	return terminal.BusyError("The user is scrolling or choosing in this pane (tmux's copy mode), so nothing was typed. Try later, or use open_session.")
}

// Type pastes. send-keys would also reach synchronised panes, and be taken by a mode that the user has just entered.
// Only a call's first keys are refused in such a mode, since to stop later would leave half a line.
func (h *handle) Type(ctx context.Context, keys string) error {
	buffer := "termbridge-" + rand.Text()[:8]
	paste, err := h.pasteCommand(ctx, buffer)
	if err != nil || keys == "" {
		return err
	}
	if h.callBegun.Load() {
		paste = h.ifTypeable(paste, buffer)
	}
	// Once keys are on their way, the caller must learn what came of them.
	ctx = context.WithoutCancel(ctx)
	// tmux keeps each command in its message log, so the keys, which could be a password, go by standard input.
	out, err := h.send(ctx, request{commands: []command{{"load-buffer", "-b", buffer, "-"}, paste}, stdin: keys})
	if errors.Is(err, errSlow) {
		return pane.UncertainError{Err: err}
	}
	if err != nil {
		_, _ = h.ask(ctx, command{"delete-buffer", "-b", buffer}) // it may never have been made
		return orClosed(err)
	}
	if refused := firstExpansion(out); refused != "" {
		mode, err := h.identified(refused)
		if err != nil {
			return err
		}
		return h.refusedIn(mode)
	}
	h.callBegun.Store(false)
	return nil
}

// ifTypeable returns a command that checks the pane and pastes in one step. Failing the check, it prints what it found.
func (h *handle) ifTypeable(paste command, buffer string) command {
	const found = identityFormat + modeFormat
	otherwise := display(h.target, found).quoted() + " ; " + command{"delete-buffer", "-b", buffer}.quoted()
	return command{"if-shell", "-F", "-t", h.target, fmt.Sprintf("#{==:%s,%s}", found, h.identity()+takesKeys), paste.quoted(), otherwise}
}

// pasteCommand returns what pastes a buffer byte for byte, and deletes it.
func (h *handle) pasteCommand(ctx context.Context, buffer string) (command, error) {
	if h.usage.Load() == nil {
		out, err := h.ask(ctx, command{"list-commands", "-F", "#{command_list_usage}", "paste-buffer"})
		if err != nil {
			return nil, orClosed(err)
		}
		switches, _, _ := strings.Cut(out, " ")
		h.usage.Store(&switches)
	}
	flags := "-dr"
	if strings.Contains(*h.usage.Load(), "S") { // from 3.7, control characters are spelled out without it
		flags += "S"
	}
	return command{"paste-buffer", flags, "-b", buffer, "-t", h.target}, nil
}
