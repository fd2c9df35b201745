package pane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"termbridge/internal/core/terminal"
)

func (b *backend) Open(ctx context.Context, opts terminal.OpenOptions) (terminal.Terminal, error) {
	opts.Placement = cmp.Or(opts.Placement, "tab")
	if !slices.Contains([]string{"tab", "window", "split"}, opts.Placement) {
		return nil, fmt.Errorf("unknown placement %.40q; use tab, window or split", opts.Placement)
	}
	unlock, err := folder(b.Root).lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if opts.Name != "" {
		if _, err := b.find(ctx, opts.Name); err == nil {
			return nil, fmt.Errorf("a session named %q is already open; use it, or choose another name", opts.Name)
		} else if !errors.Is(err, terminal.ErrNotFound) {
			return nil, err
		}
	}
	where := OpenOptions{OpenOptions: opts}
	if opts.Placement == "split" {
		switch focused, err := b.focused(ctx); {
		case errors.Is(err, terminal.ErrNotFound):
			where.Placement = "tab"
		case err != nil:
			return nil, err
		default:
			where.Beside = focused.handle
		}
	}
	p, err := b.open(ctx, where)
	if err != nil {
		return nil, err
	}
	return p.terminal(), nil
}

// openActive opens the pane that active found missing. The lock keeps two servers from opening one each.
func (b *backend) openActive(ctx context.Context) (*pane, error) {
	unlock, err := folder(b.Root).lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if p, err := b.active(ctx); !errors.Is(err, terminal.ErrNotFound) {
		return p, err
	}
	focused, err := b.focused(ctx)
	if errors.Is(err, terminal.ErrNotFound) {
		return b.open(ctx, OpenOptions{OpenOptions: terminal.OpenOptions{Placement: "tab"}, Focus: true})
	} else if err != nil || !focused.isCaller() {
		return focused, err // the focus has just moved
	}
	p, err := b.open(ctx, OpenOptions{OpenOptions: terminal.OpenOptions{Placement: "split"}, Beside: focused.handle})
	if err != nil {
		return nil, err
	}
	return p, focused.folder.amend(ctx, func(r *record) { r.Beside = p.id })
}

func (b *backend) open(ctx context.Context, opts OpenOptions) (*pane, error) {
	if b.SharesNewPanes && b.Executable != "" {
		opts.Command = []string{b.Executable, SharedCommand, filepath.Dir(b.Root)}
	}
	id, err := b.driver.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	if !isPaneID(id) {
		return nil, fmt.Errorf("%s did not say which pane it opened; list the sessions to find it", b.Program)
	}
	// The record comes first, so that whoever meets the pane knows it for the agent's.
	if err := b.folder(id).amend(context.WithoutCancel(ctx), func(r *record) { r.Born, r.Name, r.Shared = time.Now(), opts.Name, opts.Command != nil }); err != nil {
		return nil, err
	}
	p, err := b.pane(ctx, id)
	if errors.Is(err, terminal.ErrClosed) {
		return nil, fmt.Errorf("the new pane ended at once; check which command %s starts in a new pane", b.Program)
	}
	return p, err
}
