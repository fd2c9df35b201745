// Package auto makes one back end of the terminals that a person really has: the panes of a
// terminal program, shared shells, and a tmux in front in either. Where one of them only shows
// another, the two are one session, and work goes to the inner one.
package auto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/tmux"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// Config names the back ends to combine.
type Config struct {
	Dirs home.Dirs
	// Panes is the terminal program's back end, or nil. Sessions is the pty back end.
	Panes, Sessions terminal.Backend
	// PanesOnly keeps to Panes, and to the shared shells that they show.
	PanesOnly bool
	// Executable is as in tmux.Config.
	Executable string
}

type backend struct {
	Config
	drivesUsersShell func() bool

	mu           sync.Mutex
	servers      map[string]*tmux.Backend // by socket: those that have been seen in front
	focus        string                   // the pane that last had the focus
	focusedSince time.Time                // the last look before it got it
	checkedAt    time.Time                // the last look at the focus
}

// New returns the combined back end. It touches nothing until it is used.
func New(cfg Config) terminal.Backend {
	return &backend{Config: cfg, drivesUsersShell: sync.OnceValue(holder.DrivesUsersShell), servers: map[string]*tmux.Backend{}}
}

// fallback is where work goes when the person is in no terminal that we can see.
func (b *backend) fallback() terminal.Backend {
	if b.Panes != nil {
		return b.Panes
	}
	return b.Sessions
}

func (b *backend) Active(ctx context.Context, open bool) (terminal.Terminal, error) {
	at, err := b.findUser(ctx)
	if err != nil {
		return nil, err
	}
	if at.owner == nil {
		at.owner = b.fallback()
	}
	switch {
	case at.term != nil:
		return at.term, nil
	case at.callerShown:
		return b.besideCaller(ctx, at.owner, open)
	}
	t, err := at.owner.Active(ctx, open)
	if err != nil {
		return nil, err
	}
	return b.innermost(ctx, t)
}

// besideName names the pane that stands in for one whose shared shell the MCP client runs in.
const besideName = "agent"

// besideCaller returns the terminal to work in when the person is in the MCP client's own, where we must not type.
func (b *backend) besideCaller(ctx context.Context, owner terminal.Backend, open bool) (terminal.Terminal, error) {
	if owner == b.Sessions {
		return owner.Active(ctx, open)
	}
	t, err := owner.Find(ctx, besideName)
	if open && errors.Is(err, terminal.ErrNotFound) {
		return owner.Open(ctx, terminal.OpenOptions{Name: besideName, Placement: "split"})
	}
	return t, err
}

func (b *backend) Find(ctx context.Context, id string) (terminal.Terminal, error) {
	t, err := b.find(ctx, id)
	if err != nil {
		return nil, err
	}
	return b.innermost(ctx, t)
}

// find tries the pty sessions and the known tmux servers before iTerm2, which is slow to ask. If a tmux
// id is still not found, it lists every terminal, since that is how more tmux servers become known.
func (b *backend) find(ctx context.Context, id string) (terminal.Terminal, error) {
	if b.PanesOnly {
		return findIn(ctx, []terminal.Backend{b.Panes, b.Sessions}, id)
	}
	t, err := findIn(ctx, append([]terminal.Backend{b.Sessions}, b.tmuxServers()...), id)
	if !errors.Is(err, terminal.ErrNotFound) {
		return t, err
	}
	var panesErr error
	if b.Panes != nil {
		t, panesErr = b.Panes.Find(ctx, id)
		if panesErr == nil {
			return t, nil
		}
	}
	if !tmux.IsID(id) {
		return nil, cmp.Or(panesErr, err)
	}
	_, _ = b.listAll(ctx) // what cannot be listed is not found
	return findIn(ctx, append(b.tmuxServers(), b.tmuxAt(tmux.Default(os.Environ()))), id)
}

func findIn(ctx context.Context, backends []terminal.Backend, id string) (terminal.Terminal, error) {
	for _, backend := range backends {
		t, err := backend.Find(ctx, id)
		if !errors.Is(err, terminal.ErrNotFound) {
			return t, err
		}
	}
	return nil, fmt.Errorf("%w: %.80q", terminal.ErrNotFound, id)
}

// Open starts a terminal of the kind that the person is in, so that they can see it.
func (b *backend) Open(ctx context.Context, opts terminal.OpenOptions) (terminal.Terminal, error) {
	if b.PanesOnly {
		return b.opener(b.Panes).Open(ctx, opts)
	}
	at, err := b.findUser(ctx)
	if err != nil {
		return nil, err
	}
	if opts.Name != "" {
		if _, err := b.find(ctx, opts.Name); err == nil {
			return nil, fmt.Errorf("a session named %s is already open; use it, or choose another name", opts.Name)
		}
	}
	if at.owner == nil {
		at.owner = b.fallback()
	}
	return b.opener(at.owner).Open(ctx, opts)
}

// opener returns the back end that opens terminals for owner. iTerm2 would start the login shell, even one that we cannot drive.
func (b *backend) opener(owner terminal.Backend) terminal.Backend {
	if _, picksShell := owner.(*tmux.Backend); picksShell || owner == b.Sessions || b.drivesUsersShell() {
		return owner
	}
	return b.Sessions
}

func (b *backend) tmuxAt(address tmux.Address) *tmux.Backend {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.servers[address.Socket] == nil {
		b.servers[address.Socket] = tmux.New(tmux.Config{Address: address, Dirs: b.Dirs, Executable: b.Executable})
	}
	return b.servers[address.Socket]
}

func (b *backend) tmuxServers() (servers []terminal.Backend) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, socket := range slices.Sorted(maps.Keys(b.servers)) {
		servers = append(servers, b.servers[socket])
	}
	return servers
}

func (b *backend) Close() error {
	errs := []error{b.Sessions.Close()}
	if b.Panes != nil {
		errs = append(errs, b.Panes.Close())
	}
	for _, server := range b.tmuxServers() {
		errs = append(errs, server.Close())
	}
	return errors.Join(errs...)
}
