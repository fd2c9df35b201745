package iterm

import (
	"context"
	"errors"
	"strings"
	"time"

	"termbridge/applescript"
	"termbridge/internal/backend/pane"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
)

func (d *driver) Open(ctx context.Context, opts pane.OpenOptions) (string, error) {
	command := commandLine(opts.Command)
	ownWindow, err := d.launch(ctx)
	if err != nil {
		return "", err
	}
	opts.Focus = opts.Focus || ownWindow // nobody was in that window
	create := d.bridge.NewTab
	if opts.Placement == "window" && !ownWindow {
		create = d.bridge.NewWindow
	}
	if beside, ok := opts.Beside.(*session); ok {
		// A floating window's panes are not listed, and splitting a tmux -CC pane makes
		// a tmux pane without saying which.
		if beside.address().Floating {
			create = d.bridge.NewWindow
		} else if beside.info.TTY != "" {
			return beside.split(ctx, command) // which leaves the focus alone
		}
	}
	var before string
	if !opts.Focus {
		before, err = d.Focused(ctx)
		if err != nil && !errors.Is(err, terminal.ErrNotFound) {
			return "", err
		}
	}
	id, err := create(ctx, command)
	if err != nil {
		return "", err
	}
	d.noteFocus(id)
	if before != "" {
		// The pane is open whatever becomes of this, and a later call says where the focus is.
		_ = d.returnFocus(context.WithoutCancel(ctx), before)
	}
	return id, nil
}

// startupWindowWait is how long iTerm2 gets, once it answers, to open the window that it starts with. It can be set to open none.
const startupWindowWait = time.Second

// launch starts iTerm2 if need be, and reports whether that has opened a window by itself, so that another would be one too many.
// The pane in it is left alone, since it may be a restored session of the user's.
func (d *driver) launch(ctx context.Context) (ownWindow bool, _ error) {
	if launched, err := d.bridge.Launch(ctx); err != nil || !launched {
		return false, err
	}
	return monitor.Poll(ctx, startupWindowWait, func() (bool, error) {
		panes, err := d.bridge.Layout(ctx)
		return len(panes) > 0, err
	})
}

// commandLine joins arguments for iTerm2, which splits them again itself. It has escapes and substitutions of its own, so
// an argument that it might not take as text gives "", and the pane gets its profile's shell.
func commandLine(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if strings.ContainsAny(arg, "\"\\$\n") {
			return ""
		}
		if words[i] = arg; strings.ContainsAny(arg, " \t'~") {
			words[i] = `"` + arg + `"`
		}
	}
	return strings.Join(words, " ")
}

// returnFocus gives the focus back to a pane, if that is listed.
func (d *driver) returnFocus(ctx context.Context, id string) error {
	s := &session{driver: d, info: pane.Info{ID: id}}
	if err := s.Exists(ctx); err != nil {
		return err
	}
	return s.at(ctx, func(at applescript.Address) error { return d.bridge.Select(ctx, at) })
}

func (s *session) split(ctx context.Context, command string) (id string, err error) {
	err = s.at(ctx, func(at applescript.Address) (err error) {
		id, err = s.bridge.Split(ctx, at, command)
		return err
	})
	return id, err
}
