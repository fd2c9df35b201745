package tmux

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/pane"
	"termbridge/internal/shell"
)

// Open makes a split, or else a window in the person's session: tmux has nothing like an app's window.
func (d *driver) Open(ctx context.Context, opts pane.OpenOptions) (string, error) {
	if beside, ok := opts.Beside.(*handle); ok {
		id, err := d.create(ctx, beside.split(ctx), opts)
		refused, _ := errors.AsType[refusal](err)
		noRoom := strings.Contains(string(refused), "space") // then a window will do
		if !noRoom {
			return id, err
		}
	}
	session, err := d.session(ctx)
	if err != nil {
		return "", err
	}
	window := command{"new-window", "-t", session + ":"}
	if opts.Name != "" {
		window = append(window, "-n", literal(opts.Name))
	}
	return d.create(ctx, window, opts)
}

func (d *driver) create(ctx context.Context, c command, opts pane.OpenOptions) (string, error) {
	// NoShareVariable keeps a startup file from making the pane a shared session, which the agent could not close.
	c = append(c, "-P", "-F", paneFormat, "-e", holder.NoShareVariable+"=1", "-c", cmp.Or(literal(opts.Cwd), "#{pane_current_path}"))
	if !opts.Focus {
		c = append(c, "-d")
	}
	standIn, notice := d.standIn(ctx)
	if standIn != "" {
		c = append(c, "-e", "SHELL="+standIn, "--", standIn, "-l")
	}
	replies, err := d.askOnce(context.WithoutCancel(ctx), c)
	if err != nil {
		return "", err
	}
	p, _ := d.parsePane(strings.Join(replies[0], "\n")) // the caller refuses an empty id
	if notice != "" {
		d.notices.Store(p.ID, notice)
	}
	return p.ID, nil
}

// standIn returns a shell to run in place of the one that a new pane would start, if we cannot drive that.
func (d *driver) standIn(ctx context.Context) (path, notice string) {
	replies, err := d.ask(ctx, command{"display-message", "-p", "#{?default-command,#{default-command},#{default-shell}}"})
	if err != nil {
		return "", "" // the caller's next request reports the same failure
	}
	for word := range strings.FieldsSeq(strings.Join(replies[0], " ")) {
		if shell.Foreign(filepath.Base(word)) {
			return holder.StandIn(word)
		}
	}
	return "", ""
}

// split returns the command that splits the pane. -Z keeps a zoomed window so, but would zoom any other.
func (h *handle) split(ctx context.Context) command {
	c := command{"split-window", "-t", h.target}
	if zoomed, _ := h.format(ctx, "#{window_zoomed_flag}"); zoomed == "1" { // if the pane has gone, split-window says so
		c = append(c, "-Z")
	}
	return c
}
