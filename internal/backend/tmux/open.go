package tmux

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/pane"
)

// Open makes a split, or else a window in the person's session: tmux has nothing like an app's window.
func (d *driver) Open(ctx context.Context, opts pane.OpenOptions) (string, error) {
	if beside, ok := opts.Beside.(*handle); ok {
		if id, err := d.create(ctx, beside.target, beside.split(ctx), opts); !cannotSplit(err) {
			return id, err
		}
	}
	session, err := d.session(ctx)
	if err != nil {
		return "", err
	}
	window := command{"new-window"}
	if opts.Name != "" {
		window = append(window, "-n", literal(opts.Name))
	}
	return d.create(ctx, session+":", window, opts)
}

// cannotSplit reports whether tmux refused because the pane is too small or, from 3.7, floats.
func cannotSplit(err error) bool {
	refused, _ := errors.AsType[refusal](err)
	return strings.Contains(string(refused), "space") || strings.Contains(string(refused), "floating")
}

func (d *driver) create(ctx context.Context, target string, c command, opts pane.OpenOptions) (string, error) {
	// NoShareVariable keeps a startup file from making the pane a shared session, which the agent could not close.
	c = append(c, "-t", target, "-P", "-F", fenced(paneFormat), "-e", holder.NoShareVariable+"=1", "-c", cmp.Or(literal(opts.Cwd), "#{pane_current_path}"))
	if !opts.Focus {
		c = append(c, "-d")
	}
	args, notice := d.paneCommand(ctx, target)
	c = append(c, args...)
	out, err := d.send(context.WithoutCancel(ctx), request{commands: []command{c}, startsPane: true})
	if err != nil {
		return "", err
	}
	p, _ := d.parsePane(firstExpansion(out)) // the caller refuses an empty id
	if notice != "" {
		d.notices.Store(p.ID, notice)
	}
	return p.ID, nil
}

// split returns the command that splits the pane. -Z keeps a zoomed window so, but would zoom any other.
func (h *handle) split(ctx context.Context) command {
	c := command{"split-window"}
	if zoomed, _ := h.format(ctx, "#{window_zoomed_flag}"); zoomed == "1" { // if the pane has gone, split-window says so
		c = append(c, "-Z")
	}
	return c
}
