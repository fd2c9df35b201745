// Package pty is the back end whose terminals are pseudo-terminals. Each session lives
// in a process of its own, so it outlasts the server, and people can join it.
package pty

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/sys/desktop"
)

// Config is what New needs. Only Dirs is required.
type Config struct {
	Dirs home.Dirs
	// Shell is the program that new sessions run. The default is $SHELL, or else the login shell.
	Shell string
	// Window opens a terminal window on each session that this back end starts.
	Window bool

	// The rest default to this process's own.
	Executable string   // termbridge, which holds the sessions
	Env        []string // for their shells
	Cwd        string   // the working directory, which has a session of its own
}

// New returns the pty back end. It touches nothing until it is used.
func New(config Config) terminal.Backend {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	return &backend{
		config: config, caller: holder.ThisCaller(config.Env), known: map[string]*holder.Client{},
		own: sync.OnceValue(func() workplace { return workplaceOf(config) }),
	}
}

type backend struct {
	config Config
	caller holder.Caller
	own    func() workplace

	starting sync.Mutex // spares a burst of first calls from each launching a holder

	mu    sync.Mutex
	known map[string]*holder.Client
}

func (b *backend) Active(ctx context.Context, open bool) (terminal.Terminal, error) {
	for _, s := range holder.Attended(ctx, b.config.Dirs) {
		if t, err := b.Find(ctx, s.Name); err == nil {
			return t, nil
		}
	}
	t, _, err := b.findOwn(ctx)
	if !open || !errors.Is(err, terminal.ErrNotFound) {
		return t, err
	}
	b.starting.Lock()
	defer b.starting.Unlock()
	for {
		t, name, err := b.findOwn(ctx)
		if !errors.Is(err, terminal.ErrNotFound) {
			return t, err
		}
		// If it is taken, another server has just started it.
		if t, err = b.start(ctx, holder.Spec{Name: name, Cwd: b.own().dir}); !errors.Is(err, holder.ErrTaken) {
			return t, err
		}
	}
}

// findOwn looks for the working directory's session, and says what it is or would be called.
func (b *backend) findOwn(ctx context.Context) (t terminal.Terminal, name string, err error) {
	for n := 1; ; n++ {
		name = b.own().sessionName(n)
		if b.caller.Names(name) {
			continue // even if it has ended, a new one would look like the caller's
		}
		if t, err = b.Find(ctx, name); !errors.Is(err, terminal.ErrCaller) {
			return t, name, err
		}
	}
}

func (b *backend) Find(ctx context.Context, id string) (terminal.Terminal, error) {
	b.mu.Lock()
	c := b.known[id]
	b.mu.Unlock()
	if c != nil {
		status, err := c.Status(ctx, 0, 0)
		if err != nil {
			return nil, err
		}
		if !status.Closed {
			return c, nil
		}
	}
	c, err := holder.Connect(ctx, b.config.Dirs, id)
	if err != nil {
		return nil, err
	}
	if b.caller.In(c.Session()) {
		c.Release()
		return nil, fmt.Errorf("session %s: %w", id, terminal.ErrCaller)
	}
	return b.keep(c), nil
}

// keep returns the one Client that stands for c's session.
func (b *backend) keep(c *holder.Client) *holder.Client {
	b.mu.Lock()
	defer b.mu.Unlock()
	session := c.Session()
	if old := b.known[session.Name]; old != nil {
		if old.Session().Born.Equal(session.Born) {
			c.Release()
			return old
		}
		old.Release()
	}
	b.known[session.Name] = c
	return c
}

func (b *backend) List(ctx context.Context) ([]terminal.Listing, error) {
	sessions := Survey(ctx, b.config.Dirs)
	listings := make([]terminal.Listing, len(sessions))
	for i, s := range sessions {
		listings[i] = terminal.Listing{
			ID: s.Name, Title: s.Title, Cwd: s.Cwd, Program: s.Inspection.Program, TTY: s.Device, Caller: b.caller.In(s.Info),
		}
		if s.Unresponsive {
			listings[i].Program = "(not responding)"
		}
	}
	return listings, ctx.Err()
}

func (b *backend) Open(ctx context.Context, opts terminal.OpenOptions) (terminal.Terminal, error) {
	t, err := b.start(ctx, holder.Spec{Name: cmp.Or(opts.Name, "agent"), Numbered: opts.Name == "", Cwd: cmp.Or(opts.Cwd, b.own().dir)})
	if errors.Is(err, holder.ErrTaken) {
		return nil, fmt.Errorf("a session named %s is already open; use it, or choose another name", opts.Name)
	}
	return t, err
}

func (b *backend) start(ctx context.Context, spec holder.Spec) (terminal.Terminal, error) {
	spec.Dirs, spec.Shell, spec.Executable, spec.Env = b.config.Dirs, b.config.Shell, b.config.Executable, desktop.Complete(ctx, b.config.Env)
	spec.ForAgent = true
	c, err := startUsable(ctx, spec)
	if err != nil {
		return nil, err
	}
	if b.config.Window {
		b.showWindow(ctx, c, spec.Env)
	}
	return b.keep(c), nil
}

func (b *backend) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.known {
		c.Release()
	}
	return nil
}
