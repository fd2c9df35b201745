package iterm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"termbridge/applescript"
	"termbridge/internal/terminal"
)

func (b *backend) Open(ctx context.Context, opts terminal.OpenOptions) (terminal.Terminal, error) {
	create, ok := map[string]func(context.Context) (string, error){
		"": b.bridge.NewTab, "tab": b.bridge.NewTab, "window": b.bridge.NewWindow, "split": b.split,
	}[opts.Placement]
	if !ok {
		return nil, fmt.Errorf("unknown placement %.40q; use tab, window or split", opts.Placement)
	}
	unlock, err := folder(b.root).lock(ctx)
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
	p, err := b.open(ctx, opts.Name, create)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// openActive opens the pane that active found missing. The lock keeps two servers from opening one each.
func (b *backend) openActive(ctx context.Context) (*pane, error) {
	unlock, err := folder(b.root).lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if p, err := b.active(ctx); !errors.Is(err, terminal.ErrNotFound) {
		return p, err
	}
	caller, err := b.focused(ctx)
	if errors.Is(err, terminal.ErrNotFound) {
		return b.open(ctx, "", b.bridge.NewTab)
	} else if err != nil || !b.isCaller(caller.id, caller.tty) {
		return caller, err // the focus has just moved
	}
	p, err := b.open(ctx, "", caller.split)
	if err != nil {
		return nil, err
	}
	return p, caller.folder.amend(ctx, func(r *record) { r.Beside = p.id })
}

func (b *backend) open(ctx context.Context, name string, create func(context.Context) (string, error)) (*pane, error) {
	id, err := create(ctx)
	if err != nil {
		return nil, err
	}
	if !isPaneID(id) {
		return nil, errors.New("iTerm2 did not say which pane it opened; list the sessions to find it")
	}
	// The record comes first, so that whoever meets the pane knows it for the agent's.
	if err := b.folder(id).amend(context.WithoutCancel(ctx), func(r *record) { r.Born, r.Name = time.Now(), name }); err != nil {
		return nil, err
	}
	p, err := b.pane(ctx, id, true) // a floating window's new tab has the focus, and is not listed
	if errors.Is(err, terminal.ErrClosed) {
		return nil, errors.New("the new pane ended at once; check the command of iTerm2's default profile")
	}
	return p, err
}

func (b *backend) split(ctx context.Context) (string, error) {
	p, err := b.focused(ctx)
	if errors.Is(err, terminal.ErrNotFound) {
		return b.bridge.NewTab(ctx)
	} else if err != nil {
		return "", err
	}
	return p.split(ctx)
}

// split opens a pane beside p, or a tab where that cannot be done: splitting a tmux -CC
// pane makes a tmux pane and does not say which, and a floating window's are not listed.
func (p *pane) split(ctx context.Context) (id string, err error) {
	if p.address().Floating {
		return p.bridge.NewWindow(ctx)
	} else if p.tty == "" {
		return p.bridge.NewTab(ctx)
	}
	err = p.at(ctx, func(at applescript.Address) (err error) {
		id, err = p.bridge.Split(ctx, at)
		return err
	})
	return id, err
}
