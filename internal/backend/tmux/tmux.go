// Package tmux offers the panes of the user's own tmux server as terminals, from tmux 3.2.
// It changes no option, size or focus of theirs.
package tmux

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"termbridge/internal/backend/pane"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// poll is the shortest sensible gap between two reads of a pane, each of which starts a process.
const poll = 20 * time.Millisecond

// Config is what New needs.
type Config struct {
	Address
	Dirs home.Dirs
	// Executable is as in pane.Config.
	Executable string
}

// A Backend is the panes of one tmux server.
type Backend struct {
	terminal.Backend
	driver *driver
}

// New returns a back end that starts nothing before its first call, and never starts a tmux server.
func New(cfg Config) *Backend {
	d := &driver{Address: cfg.Address, root: cfg.Dirs.Panes(), executable: cfg.Executable}
	_, inside, _ := strings.Cut(os.Getenv("TMUX"), ",")
	d.callerServer, _, _ = strings.Cut(inside, ",")
	d.callerPane = os.Getenv("TMUX_PANE")
	panes := pane.New(d, pane.Config{Program: "tmux", Root: cfg.Dirs.Panes(), Poll: poll, Executable: cfg.Executable})
	return &Backend{Backend: panes, driver: d}
}

// Shows reports whether a person's client runs on this terminal device. If so, that
// client's focus is the one that counts from now on, for as long as it is attached.
func (b *Backend) Shows(ctx context.Context, device string) (bool, error) {
	clients, err := b.driver.clients(ctx)
	if errors.Is(err, errNoServer) {
		return false, nil
	}
	for _, c := range clients {
		if c.device == device && !c.control {
			b.driver.followed.Store(&device)
			return true, nil
		}
	}
	return false, err
}

// IsID reports whether id has the form of a tmux pane's.
func IsID(id string) bool { return strings.HasPrefix(id, "tmux-") || strings.HasPrefix(id, "%") }

// Find also takes tmux's own name for a pane, such as %3.
func (b *Backend) Find(ctx context.Context, id string) (terminal.Terminal, error) {
	if number, ok := strings.CutPrefix(id, "%"); ok {
		if p, err := b.driver.describe(ctx, number); err == nil {
			id = p.ID
		}
	}
	return b.Backend.Find(ctx, id)
}

type driver struct {
	Address
	root       string // of the panes' folders
	executable string // termbridge, or ""
	// The MCP client's environment names this pane of the server with this pid.
	callerServer, callerPane string
	followed                 atomic.Pointer[string] // the device of the client whose focus counts
	notices                  sync.Map               // by id, for the panes that this server opened with another shell
}

// serverFormat tells a server from any other, past or future.
const serverFormat = "#{pid} #{start_time}"

// paneID takes tmux's name for a pane, and its server in serverFormat, since each server numbers its panes from 0.
func paneID(name, server string) string {
	return fmt.Sprintf("tmux-%s-%06x", strings.TrimPrefix(name, "%"), crc32.ChecksumIEEE([]byte(server))>>8)
}

// paneFormat ends with the two texts that may hold spaces. A title has no tab.
const paneFormat = "#{pane_id} " + serverFormat + " #{pane_pid} #{pane_tty}\t#{pane_title}\t#{pane_current_path}"

// parsePane reads a line in paneFormat.
func (d *driver) parsePane(line string) (pane.Info, bool) {
	parts := strings.SplitN(line, "\t", 3)
	fields := strings.Fields(parts[0])
	if len(parts) < 3 || len(fields) < 5 || !strings.HasPrefix(line, "%") {
		return pane.Info{}, false
	}
	pid, err := strconv.Atoi(fields[3])
	id := paneID(fields[0], fields[1]+" "+fields[2])
	caller := fields[1] == d.callerServer && fields[0] == d.callerPane
	return pane.Info{ID: id, PID: pid, TTY: fields[4], Title: parts[1], Cwd: parts[2], Caller: caller}, err == nil
}

func (d *driver) List(ctx context.Context) (panes []pane.Info, _ error) {
	lines, err := d.list(ctx, paneFormat, "list-panes", "-a")
	if errors.Is(err, errNoServer) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	listed := map[string]bool{} // a window can be in several sessions
	for _, line := range lines {
		if p, ok := d.parsePane(line); ok && !listed[p.ID] {
			panes, listed[p.ID] = append(panes, p), true
		}
	}
	return panes, nil
}

// describe returns the pane with this number, or terminal.ErrClosed.
func (d *driver) describe(ctx context.Context, number string) (pane.Info, error) {
	if _, err := strconv.ParseUint(number, 10, 32); err != nil {
		return pane.Info{}, terminal.ErrClosed
	}
	line, err := d.expand(ctx, "%"+number, paneFormat)
	if err != nil {
		return pane.Info{}, orClosed(err)
	}
	// For a pane that is missing, this command describes another one or none.
	p, ok := d.parsePane(line)
	if !ok || numberOf(p.ID) != number {
		return pane.Info{}, terminal.ErrClosed
	}
	return p, nil
}

func numberOf(id string) string {
	number, _, _ := strings.Cut(strings.TrimPrefix(id, "tmux-"), "-")
	return number
}

// orClosed turns the errors that mean a pane has gone into terminal.ErrClosed.
func orClosed(err error) error {
	r, _ := errors.AsType[refusal](err)
	if errors.Is(err, errNoServer) || strings.HasPrefix(string(r), "can't find pane") {
		return terminal.ErrClosed
	}
	return err
}

func (d *driver) Attach(ctx context.Context, id string) (pane.Handle, error) {
	if !strings.HasPrefix(id, "tmux-") {
		return nil, terminal.ErrClosed
	}
	p, err := d.describe(ctx, numberOf(id))
	if err != nil {
		return nil, err
	}
	if p.ID != id {
		return nil, terminal.ErrClosed
	}
	if notice, ok := d.notices.Load(id); ok {
		p.Notice, _ = notice.(string)
	}
	noteAddress(filepath.Join(d.root, id), d.Address)
	return &handle{driver: d, info: p, target: "%" + numberOf(id)}, nil
}

func (d *driver) Close() error { return nil }
