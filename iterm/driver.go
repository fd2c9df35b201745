// Package iterm is the pane.Driver for iTerm2.
//
// iTerm2 gives scripts a pane's text and takes keys, at some 30 ms for each Apple Event,
// and tells little else of use.
package iterm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"termbridge/applescript"
	"termbridge/internal/backend/pane"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// poll leaves iTerm2, which builds a pane's text on its UI thread, most of its time.
const poll = 200 * time.Millisecond

// Config is what the back end needs to know.
type Config struct {
	// Osascript is the program that talks to iTerm2. Empty means /usr/bin/osascript.
	Osascript string
	Dirs      home.Dirs
	// Executable is as in pane.Config.
	Executable string
	// PlainPanes opens panes as the user would, and not as shared shells. It is for trying the tap.
	PlainPanes bool
}

// New returns the iTerm2 back end. It starts nothing and touches no file before its first call.
func New(cfg Config) terminal.Backend { return pane.New(newDriver(cfg), cfg.pane()) }

func (cfg Config) pane() pane.Config {
	return pane.Config{Program: "iTerm2", Root: cfg.Dirs.Panes(), Poll: poll, Executable: cfg.Executable, SharesNewPanes: !cfg.PlainPanes}
}

type driver struct {
	bridge   *applescript.Bridge
	callerID string // the pane that the MCP client runs in

	mu      sync.Mutex
	version string
	focus   string             // the pane that last had the focus
	listed  []applescript.Pane // by the last List
}

func newDriver(cfg Config) *driver {
	_, callerID, _ := strings.Cut(os.Getenv("ITERM_SESSION_ID"), ":")
	return &driver{bridge: applescript.New(cfg.Osascript), callerID: callerID}
}

func (d *driver) Close() error { return d.bridge.Close() }

func (d *driver) List(ctx context.Context) ([]pane.Info, error) {
	listed, err := d.bridge.Describe(ctx)
	if err != nil && !errors.Is(err, applescript.ErrStopped) {
		return nil, err
	}
	d.mu.Lock()
	d.listed = listed
	d.mu.Unlock()
	var panes []pane.Info
	for _, p := range listed {
		panes = append(panes, pane.Info{ID: p.ID, Title: p.Name, TTY: p.TTY, Caller: p.ID == d.callerID})
	}
	return panes, nil
}

func (d *driver) Cwd(ctx context.Context, id string) string {
	d.mu.Lock()
	at, ok := addressOf(d.listed, id)
	d.mu.Unlock()
	if !ok {
		return ""
	}
	cwd, _ := d.bridge.Variable(ctx, at, "path") // a pane that has just closed has none
	return cwd
}

func addressOf(listed []applescript.Pane, id string) (applescript.Address, bool) {
	for _, p := range listed {
		if p.ID == id {
			return p.Address, true
		}
	}
	return applescript.Address{}, false
}

func (d *driver) Focused(ctx context.Context) (string, error) {
	id, err := d.bridge.Focused(ctx)
	switch {
	case errors.Is(err, applescript.ErrStopped):
		return "", fmt.Errorf("%w: iTerm2 is not running; run a command to start it", terminal.ErrNotFound)
	case err != nil:
		return "", err
	case id == "":
		return "", fmt.Errorf("%w: iTerm2 has no window; run a command to open one", terminal.ErrNotFound)
	}
	d.noteFocus(id)
	return id, nil
}

func (d *driver) noteFocus(id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.focus = id
}

func (d *driver) hadFocus(id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.focus == id
}
