// Package iterm offers iTerm2's panes as terminals.
//
// iTerm2 gives scripts a pane's text and takes keys, at some 30 ms for each Apple Event,
// and tells nothing else of use. So everything that can be is learned on this machine:
// the shell's hook reports to a file, and the pane's tty says what is in front. The text
// is read only for a command's output, which lies between two marks.
//
// What must outlive a server, or be shared by two, is in a folder for each pane.
package iterm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"termbridge/applescript"
	"termbridge/internal/home"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

// closeDelay is how long iTerm2 gets to take down a pane whose shell has ended.
const closeDelay = 300 * time.Millisecond

// Config is what the back end needs to know.
type Config struct {
	// Osascript is the program that talks to iTerm2. Empty means /usr/bin/osascript.
	Osascript string
	Dirs      home.Dirs
}

type backend struct {
	bridge *applescript.Bridge
	root   string // holds the panes' folders

	// The pane that the MCP client runs in has this id, or one of these ttys.
	callerID   string
	callerTTYs func() []string

	mu      sync.Mutex
	panes   map[string]*pane
	version string
}

// New returns the iTerm2 back end. It starts nothing and touches no file before its first call.
func New(cfg Config) terminal.Backend { return newBackend(cfg) }

func newBackend(cfg Config) *backend {
	_, callerID, _ := strings.Cut(os.Getenv("ITERM_SESSION_ID"), ":")
	return &backend{
		bridge: applescript.New(cfg.Osascript), root: cfg.Dirs.Panes(), panes: map[string]*pane{},
		callerID: callerID, callerTTYs: sync.OnceValue(ancestorTTYs),
	}
}

// ancestorTTYs finds the caller's pane when a client does not pass ITERM_SESSION_ID on.
func ancestorTTYs() (ttys []string) {
	for _, a := range tty.Ancestry() {
		if a.TTY != "" {
			ttys = append(ttys, a.TTY)
		}
	}
	return ttys
}

func (b *backend) isCaller(id, device string) bool {
	return id == b.callerID || slices.Contains(b.callerTTYs(), device)
}

// Installed reports whether this is a Mac with iTerm2 on it. It sends no Apple Event.
func Installed() bool {
	if runtime.GOOS != "darwin" {
		return false
	}
	userHome, _ := os.UserHomeDir() // without one, only /Applications counts
	return os.Getenv("ITERM_SESSION_ID") != "" || installedIn("/Applications", filepath.Join(userHome, "Applications"))
}

func installedIn(folders ...string) bool {
	for _, folder := range folders {
		for _, app := range []string{"iTerm.app", "iTerm2.app", "Utilities/iTerm.app", "MacPorts/iTerm2.app", "Nix Apps/iTerm2.app", "Home Manager Apps/iTerm2.app"} {
			if _, err := os.Stat(filepath.Join(folder, app)); err == nil {
				return true
			}
		}
	}
	return false
}

func (b *backend) Close() error { return b.bridge.Close() }

func (b *backend) Active(ctx context.Context, open bool) (terminal.Terminal, error) {
	p, err := b.active(ctx)
	if open && errors.Is(err, terminal.ErrNotFound) {
		p, err = b.openActive(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.justFocused.Store(true)
	return p, nil
}

// active returns the focused pane or, in place of the caller's own, the one opened beside it.
func (b *backend) active(ctx context.Context) (*pane, error) {
	p, err := b.focused(ctx)
	if err != nil || !b.isCaller(p.id, p.tty) {
		return p, err
	}
	if beside := p.folder.record().Beside; beside != "" {
		if p, err := b.pane(ctx, beside, false); !errors.Is(err, terminal.ErrClosed) {
			return p, err
		}
	}
	return nil, fmt.Errorf("%w: the focused pane is the one that this client runs in; run a command to open one beside it", terminal.ErrNotFound)
}

func (b *backend) focused(ctx context.Context) (*pane, error) {
	for retried := false; ; retried = true {
		id, err := b.bridge.Focused(ctx)
		switch {
		case errors.Is(err, applescript.ErrStopped):
			return nil, fmt.Errorf("%w: iTerm2 is not running; run a command to start it", terminal.ErrNotFound)
		case err != nil:
			return nil, err
		case id == "":
			return nil, fmt.Errorf("%w: iTerm2 has no window; run a command to open one", terminal.ErrNotFound)
		}
		if p, err := b.pane(ctx, id, true); !errors.Is(err, terminal.ErrClosed) {
			return p, err
		} else if retried {
			return nil, fmt.Errorf("%w: the focused pane's shell has ended; run a command to open another", terminal.ErrNotFound)
		}
		if err := sleep(ctx, closeDelay); err != nil {
			return nil, err
		}
	}
}

func (b *backend) Find(ctx context.Context, id string) (terminal.Terminal, error) {
	p, err := b.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if b.isCaller(p.id, p.tty) {
		return nil, fmt.Errorf("session %s is the pane that this client runs in, and keys typed there would reach the client; open another session", p.id)
	}
	return p, nil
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
		if p, err := b.pane(ctx, id, false); !errors.Is(err, terminal.ErrClosed) {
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

// pane returns the one object for a live pane, or ErrClosed. A known one costs no Apple Event.
func (b *backend) pane(ctx context.Context, id string, focused bool) (*pane, error) {
	if p := b.known(id); p != nil && !p.ended(ctx) {
		return p, nil
	}
	if !isPaneID(id) {
		return nil, fmt.Errorf("iTerm2 gave %.80q as a pane's id; run `termbridge doctor`", id)
	}
	p := &pane{backend: b, bridge: b.bridge, id: id, folder: b.folder(id)}
	if err := p.meet(ctx, focused); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if other := b.panes[id]; other != nil && !other.closed.Load() {
		return other, nil
	}
	b.panes[id] = p
	return p, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
