package pane

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/daemon"
	"termbridge/internal/sys/tty"
)

const (
	// lookupGap spaces out the look-ups for a pane whose tty is missing but that is still listed.
	lookupGap = 2 * time.Second
	// noticeTimeout keeps a holder that is stopped from holding up an interrupt.
	noticeTimeout = 2 * time.Second
)

// A pane is a Handle as a terminal.Terminal.
type pane struct {
	backend *backend
	handle  Handle
	id      string
	folder  folder
	tty     string // empty if it has none on this machine
	pid     int    // its first process, or 0
	born    time.Time
	name    string

	closed        atomic.Bool
	justFocused   atomic.Bool                     // Active has spent requests on the call that comes next
	lastAlternate atomic.Pointer[terminal.Screen] // the last answer to whether the alternate screen shows, with the rows that it was for
	keyedHook     atomic.Value                    // the hook that this server has written keys to since its last command

	// shared is set if termbridge opened the pane, and its holder owns the shell's pty. It then stands for the pane.
	shared *sharedPane

	connecting   chan struct{} // a lock that a call can give up on; it guards the next two
	client       *holder.Client
	stopInServer func() // set while the holder runs in this process

	mu        sync.Mutex
	lookedUp  time.Time
	typedAt   time.Time   // when this server last wrote
	marksRead time.Time   // when it last read the pane for a command's marks
	written   func() bool // reports whether the pane has printed since its last call
}

// attach learns what never changes about a pane, and makes its folder.
func (b *backend) attach(ctx context.Context, id string) (*pane, error) {
	handle, err := b.driver.Attach(ctx, id)
	if err != nil {
		return nil, err
	}
	info := handle.Info()
	p := &pane{backend: b, handle: handle, id: id, folder: b.folder(id), tty: info.TTY, pid: info.PID, connecting: make(chan struct{}, 1)}
	r := p.folder.record()
	if p.pid > 0 && !daemon.Alive(p.pid) {
		// A terminal can be set to leave a pane open when its shell ends.
		if p.pid == r.PID || len(tty.Inspect(p.tty, 0).Job) == 0 {
			return nil, terminal.ErrClosed
		}
		p.pid = 0
	}
	if r.Version == 0 || r.PID != p.pid {
		shared := p.runsSharedShell()
		err := p.folder.amend(ctx, func(stored *record) {
			if stored.PID = p.pid; shared && stored.Born.IsZero() { // its record was deleted
				stored.Born, stored.Shared = time.Now(), true
			}
			r = *stored
		})
		if err != nil {
			return nil, err
		}
	}
	p.born, p.name = r.Born, r.Name
	b.pruneEnded()
	if err := p.findShared(ctx); err != nil {
		return nil, err
	}
	return p, storageError(os.Chmod(string(p.folder), 0o700))
}

// noteClosed returns the Handle's error, and remembers if it says that the pane has gone.
func (p *pane) noteClosed(err error) error {
	if errors.Is(err, terminal.ErrClosed) {
		p.closed.Store(true)
	}
	return err
}

// ended makes no request while the pane shows signs of life. The end of its first
// process is final, whatever the terminal still shows, and a tty of the same name is then
// another pane's. A missing tty is only a reason to look the pane up.
func (p *pane) ended(ctx context.Context) bool {
	if p.pid > 0 && !daemon.Alive(p.pid) {
		p.closed.Store(true)
	}
	if p.closed.Load() || p.tty == "" {
		return p.closed.Load()
	}
	if _, err := os.Stat(p.tty); err != nil {
		p.mu.Lock()
		due := time.Since(p.lookedUp) > lookupGap
		if due {
			p.lookedUp = time.Now()
		}
		p.mu.Unlock()
		if due {
			_ = p.noteClosed(p.handle.Exists(ctx)) // any other failure is met again by the next request
		}
	}
	return p.closed.Load()
}

func (p *pane) Info() terminal.Info {
	return terminal.Info{ID: p.id, Name: p.name, Dir: string(p.folder), TTY: p.tty, Notice: p.handle.Info().Notice, Hook: p.folder.hook(), Born: p.born, ForAgent: !p.born.IsZero(), Poll: p.backend.Poll}
}

func (p *pane) Front(ctx context.Context) (tty.Front, error) {
	if p.tty == "" || p.ended(ctx) {
		return tty.Front{}, nil
	}
	return tty.Inspect(p.tty, p.pid), nil
}

// Variable implements terminal.VariableReader. None is set in a terminal program that has none.
func (p *pane) Variable(ctx context.Context, name string) (string, error) {
	if variables, ok := p.handle.(terminal.VariableReader); ok {
		return variables.Variable(ctx, name)
	}
	return "", nil
}

// modes returns nil where they cannot be seen.
func (p *pane) modes() *tty.Modes { return tty.ReadModes(p.tty) }

func (p *pane) Write(ctx context.Context, keys string) error {
	if p.ended(ctx) { // the terminal would drop the keys without a word
		return terminal.ErrClosed
	}
	c, err := p.holder(ctx)
	if err == nil { // without a holder, keys must still get through
		ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
		defer cancel()
		st, _, _ := c.PaneStatus(ctx, 0, 0)
		p.keyedHook.Store(st.Shell.Hook)
		if modes := p.modes(); modes != nil && modes.Echo {
			_ = c.Echo(ctx, keys) // the result then lacks the echo
		}
	}
	return p.send(ctx, keys)
}

func (p *pane) send(ctx context.Context, keys string) error {
	p.mu.Lock()
	p.typedAt = time.Now()
	p.mu.Unlock()
	p.noteAgentKeys()
	return p.noteClosed(p.handle.Type(ctx, keys))
}
