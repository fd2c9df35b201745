package pane

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/caller"
)

// closeDelay is how long the terminal program gets to take down a pane whose shell has ended.
const closeDelay = 300 * time.Millisecond

// Config is what a back end needs beside its Driver.
type Config struct {
	// Program names the terminal program in messages.
	Program string
	// Root holds the panes' folders.
	Root string
	// Poll is the shortest sensible gap between two reads of a pane.
	Poll time.Duration
	// Executable is termbridge, which is started as each pane's holder. If it is empty, the holder
	// runs in this process, and output is only read from the pane.
	Executable string
	// SharesNewPanes is set if the Driver runs OpenOptions.Command, so that a new pane can be a shared shell.
	SharesNewPanes bool
}

type backend struct {
	Config
	driver Driver
	caller *caller.Caller

	mu    sync.Mutex
	panes map[string]*pane
}

// New returns a back end for the driver's panes. It starts nothing and touches no file before its first call.
func New(driver Driver, cfg Config) terminal.Backend {
	return &backend{Config: cfg, driver: driver, caller: caller.This(), panes: map[string]*pane{}}
}

func (b *backend) isCaller(info Info) bool {
	return b.caller.In(caller.Terminal{Device: info.TTY, PID: info.PID, Named: info.Caller})
}

func (p *pane) isCaller() bool {
	info := p.handle.Info()
	if p.shared != nil {
		info.TTY, info.PID = p.shared.Session().Device, p.shared.Session().Shell
	}
	return p.backend.isCaller(info)
}

func (b *backend) Close() error {
	b.mu.Lock()
	panes := slices.Collect(maps.Values(b.panes))
	b.mu.Unlock()
	for _, p := range panes {
		p.disconnect(nil)
	}
	return b.driver.Close()
}

func (b *backend) Active(ctx context.Context, open bool) (terminal.Terminal, error) {
	p, err := b.active(ctx)
	if open && errors.Is(err, terminal.ErrNotFound) {
		p, err = b.openActive(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.justFocused.Store(true)
	return p.terminal(), nil
}

// active returns the focused pane or, in place of the caller's own, the one opened beside it.
func (b *backend) active(ctx context.Context) (*pane, error) {
	p, err := b.focused(ctx)
	if err != nil || !p.isCaller() {
		return p, err
	}
	if beside := p.folder.record().Beside; beside != "" {
		p, err := b.pane(ctx, beside)
		if !errors.Is(err, terminal.ErrClosed) {
			return p, err
		}
	}
	return nil, fmt.Errorf("%w: the focused pane is the one that this client runs in; run a command to open one beside it", terminal.ErrNotFound)
}

func (b *backend) focused(ctx context.Context) (*pane, error) {
	for retried := false; ; retried = true {
		id, err := b.driver.Focused(ctx)
		if err != nil {
			return nil, err
		}
		p, err := b.pane(ctx, id)
		if !errors.Is(err, terminal.ErrClosed) {
			return p, err
		}
		if retried {
			return nil, fmt.Errorf("%w: the focused pane's shell has ended; run a command to open another", terminal.ErrNotFound)
		}
		if err := monitor.Sleep(ctx, closeDelay); err != nil {
			return nil, err
		}
	}
}

func (b *backend) Find(ctx context.Context, id string) (terminal.Terminal, error) {
	p, err := b.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if p.isCaller() {
		return nil, fmt.Errorf("session %s is the pane that this client runs in, and keys typed there would reach the client; open another session", p.id)
	}
	return p.terminal(), nil
}

// find takes a pane's id, or the name that it was opened under.
func (b *backend) find(ctx context.Context, name string) (*pane, error) {
	var ids []string
	if b.known(name) == nil {
		ids = b.named(name)
	}
	if isPaneID(name) {
		ids = append(ids, name)
	}
	for _, id := range ids {
		p, err := b.pane(ctx, id)
		if !errors.Is(err, terminal.ErrClosed) {
			return p, err
		}
	}
	return nil, fmt.Errorf("%w: %.80q", terminal.ErrNotFound, name)
}

func (b *backend) known(id string) *pane {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.panes[id]
}

// pane returns the one object for a live pane, or ErrClosed. A known one costs no request.
func (b *backend) pane(ctx context.Context, id string) (*pane, error) {
	if p := b.known(id); p != nil && !p.ended(ctx) {
		return p, nil
	}
	if !isPaneID(id) {
		return nil, fmt.Errorf("%s gave %.80q as a pane's id; run `termbridge doctor`", b.Program, id)
	}
	p, err := b.attach(ctx, id)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if other := b.panes[id]; other != nil && !other.closed.Load() {
		p.disconnect(nil)
		return other, nil
	} else if other != nil {
		other.disconnect(nil)
	}
	b.panes[id] = p
	return p, nil
}
