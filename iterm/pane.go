package iterm

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"termbridge/applescript"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

const (
	// poll leaves iTerm2, which builds a pane's text on its UI thread, most of its time.
	poll = 200 * time.Millisecond
	// ttyTimeout is how long a new pane gets to be given its tty.
	ttyTimeout = time.Second
	// lookupGap spaces out the look-ups for a pane whose tty is missing but that iTerm2 still lists.
	lookupGap = 2 * time.Second
	// killTimeout is how long a pane that was told to close may stay listed.
	killTimeout = 3 * time.Second
	// relocations is how often one request follows a pane whose tab keeps changing position.
	relocations = 3
)

// A pane is one iTerm2 session.
type pane struct {
	backend *backend
	bridge  *applescript.Bridge
	id      string
	folder  folder
	// Set by meet. A tmux -CC or browser pane has no tty and no first process.
	tty  string
	pid  int
	role string // its tmuxRole, asked only where there is no tty
	born time.Time

	closed      atomic.Bool
	justFocused atomic.Bool // Active has spent Apple Events on the call that comes next

	mu         sync.Mutex
	where      applescript.Address
	lookedUp   time.Time
	typed      time.Time // when this server last wrote
	marksRead  time.Time
	cols, rows int // where there is no tty to ask
	sized      time.Time
}

// meet learns what never changes, and makes the folder.
func (p *pane) meet(ctx context.Context, focused bool) error {
	listed, err := p.locate(ctx)
	if errors.Is(err, terminal.ErrClosed) && focused {
		p.closed.Store(false)
		p.where = applescript.Address{ID: p.id, Floating: true}
	} else if err != nil {
		return err
	}
	if err := p.findTTY(ctx); err != nil {
		return err
	}
	r := p.folder.record()
	if p.tty != "" {
		pid, err := p.variable(ctx, "pid")
		if err != nil {
			return err
		}
		p.pid, _ = strconv.Atoi(pid) // 0 if unset
	}
	if p.pid > 0 && !alive(p.pid) {
		// Some profiles leave a pane open when its shell ends.
		if p.pid == r.PID || len(tty.Inspect(p.tty, 0).Job) == 0 {
			return terminal.ErrClosed
		}
		p.pid = 0
	}
	p.born = r.Born
	if r.Version == 0 || r.PID != p.pid {
		if err := p.folder.amend(ctx, func(r *record) { r.PID = p.pid }); err != nil {
			return err
		}
	}
	p.backend.prune(listed)
	return storageError(os.Chmod(string(p.folder), 0o700))
}

func (p *pane) findTTY(ctx context.Context) error {
	for deadline := time.Now().Add(ttyTimeout); ; {
		err := p.at(ctx, func(at applescript.Address) (err error) {
			p.tty, err = p.bridge.TTY(ctx, at)
			return err
		})
		if err != nil || p.tty != "" {
			return err
		}
		if p.role, err = p.variable(ctx, "tmuxRole"); err != nil || p.role != "" || time.Now().After(deadline) {
			return err
		}
		if err := sleep(ctx, poll); err != nil {
			return err
		}
	}
}

func (p *pane) address() applescript.Address {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.where
}

// locate looks the pane up by its id. If iTerm2 does not list it, it has closed.
func (p *pane) locate(ctx context.Context) ([]applescript.Pane, error) {
	listed, err := p.bridge.Layout(ctx)
	if err != nil && !errors.Is(err, applescript.ErrStopped) {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lookedUp = time.Now()
	for _, entry := range listed {
		if entry.ID == p.id {
			p.where = entry.Address
			return listed, nil
		}
	}
	if p.where.Floating && err == nil && alive(p.pid) {
		return listed, errors.New("this pane is in a floating hotkey window, which can be reached only while it has the focus; ask the user to show it")
	}
	p.closed.Store(true)
	return listed, terminal.ErrClosed
}

// at makes a request of the pane, and again if it had moved, which means that nothing was done.
func (p *pane) at(ctx context.Context, request func(applescript.Address) error) error {
	for attempt := 0; !p.closed.Load(); attempt++ {
		err := request(p.address())
		if errors.Is(err, applescript.ErrStopped) {
			p.closed.Store(true)
			break
		}
		if !errors.Is(err, applescript.ErrMoved) || attempt == relocations {
			return err
		}
		if _, err := p.locate(ctx); err != nil {
			return err
		}
	}
	return terminal.ErrClosed
}

func (p *pane) variable(ctx context.Context, name string) (value string, err error) {
	err = p.at(ctx, func(at applescript.Address) (err error) {
		value, err = p.bridge.Variable(ctx, at, name)
		return err
	})
	if errors.Is(err, applescript.ErrMoved) { // if the pane is there, it is the variable that is missing
		_, err = p.locate(ctx)
	}
	return value, err
}

// ended sends no Apple Event while the pane shows signs of life. The end of its first
// process is final, whatever iTerm2 still shows, and a tty of the same name is then
// another pane's. A missing tty is only a reason to look the pane up.
func (p *pane) ended(ctx context.Context) bool {
	if p.pid > 0 && !alive(p.pid) {
		p.closed.Store(true)
	}
	if p.closed.Load() || p.tty == "" {
		return p.closed.Load()
	}
	if _, err := os.Stat(p.tty); err != nil {
		p.mu.Lock()
		due := time.Since(p.lookedUp) > lookupGap
		p.mu.Unlock()
		if due {
			_, _ = p.locate(ctx) // it sets closed; any other failure is met again by the next request
		}
	}
	return p.closed.Load()
}

// alive counts a process that may not be signalled: a pane's first is usually root's login.
func alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

func (p *pane) Info() terminal.Info {
	return terminal.Info{ID: p.id, Dir: string(p.folder), Hook: p.folder.hook(), Born: p.born, Agents: !p.born.IsZero(), Poll: poll}
}

func (p *pane) Front(ctx context.Context) (tty.Front, error) {
	if p.tty == "" || p.ended(ctx) {
		return tty.Front{}, nil
	}
	return tty.Inspect(p.tty, p.pid), nil
}

// modes returns nil where they cannot be seen.
func (p *pane) modes() *tty.Modes { return tty.ReadModes(p.tty) }

func (p *pane) Write(ctx context.Context, keys string) error {
	if p.ended(ctx) { // iTerm2 would drop the keys without a word
		return terminal.ErrClosed
	}
	p.mu.Lock()
	p.typed = time.Now()
	p.mu.Unlock()
	return p.at(ctx, func(at applescript.Address) error { return p.bridge.Write(ctx, at, keys) })
}

func (p *pane) Kill(ctx context.Context) error {
	err := p.at(ctx, func(at applescript.Address) error { return p.bridge.ClosePane(ctx, at) })
	// A profile may ask first, and the user may decline.
	for deadline := time.Now().Add(killTimeout); err == nil; {
		if _, err = p.locate(ctx); err == nil && time.Now().After(deadline) {
			return errors.New("iTerm2 has left the pane open; ask the user to close it")
		} else if err == nil {
			err = sleep(ctx, poll)
		}
	}
	if errors.Is(err, terminal.ErrClosed) {
		return nil
	}
	return err
}
