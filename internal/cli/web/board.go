package web

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/pane"
	"termbridge/internal/backend/tmux"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/mask"
)

const (
	// keptEnded is how many ended sessions stay on the page. Each may hold 2 MB of history.
	keptEnded = 24
	// recent is how long before the start of watch a pane may have ended, and still be listed.
	recent = time.Hour
	// pageGap is the longest that an open page goes without asking, a reload included.
	pageGap = 4 * time.Second
)

// A board finds the sessions, from their folders alone, and starts a follower for each.
type board struct {
	Config
	agent    agentLog
	secrets  *mask.Store
	revision atomic.Int64
	loads    atomic.Int64 // counts the times that a page was loaded
	running  sync.WaitGroup

	// Only the search for sessions uses these.
	found map[string]bool         // by key
	gone  map[string]*atomic.Bool // for each pane that is followed, whether its first process has ended
	tmux  map[tmux.Address]*tmux.Backend

	mu       sync.Mutex
	sessions []*session // oldest first
	asked    time.Time  // when any page last asked for the state
	shown    map[string]time.Time
}

func newBoard(cfg Config) *board {
	return &board{
		Config: cfg, secrets: mask.Open(cfg.Dirs, cfg.NoMask), agent: agentLog{log: audit.Open(cfg.Dirs.Log())}, found: map[string]bool{},
		gone: map[string]*atomic.Bool{}, tmux: map[tmux.Address]*tmux.Backend{}, shown: map[string]time.Time{},
	}
}

// start makes the first search. What the agent did in a session that has ended since is no reason to show that one first.
func (b *board) start(ctx context.Context) {
	b.search(ctx)
	sessions := b.withID(b.agent.session())
	if len(sessions) == 0 || sessions[len(sessions)-1].hasEnded() {
		b.agent.forget()
	}
}

// run searches until ctx ends, and then waits for the followers.
func (b *board) run(ctx context.Context) {
	for monitor.Sleep(ctx, lookGap) == nil {
		b.search(ctx)
	}
	b.running.Wait()
	for _, backend := range b.tmux {
		_ = backend.Close() // it only lets go of a connection
	}
}

func (b *board) search(ctx context.Context) {
	// The live ones are noted first and added last, so that each comes after all that had its name before.
	live := map[string]int{}
	names := holder.Names(b.Dirs)
	for _, name := range names {
		live[name] = holder.HolderOf(b.Dirs, name)
	}
	for _, remains := range holder.AllEnded(b.Dirs, func(name string, pid int) bool { return b.found[ptyKey(name, pid)] }) {
		if !ledgerTime(remains.Dir).IsZero() {
			s := b.ptySession(remains.Name, remains.Holder)
			s.end(ctx, remains.Status, remains.At)
			b.add(s)
		}
	}
	for _, name := range names {
		if pid := live[name]; pid != 0 && !b.found[ptyKey(name, pid)] {
			b.followPTY(ctx, name, pid)
		}
	}
	for _, known := range pane.KnownIn(b.Dirs.Panes()) {
		b.notePane(ctx, known)
	}
}

func ptyKey(name string, pid int) string { return fmt.Sprint(name, ".", pid) }

func (b *board) ptySession(name string, pid int) *session {
	folder := func() string { return holder.FolderOf(b.Dirs, name, pid) }
	return &session{board: b, id: name, name: name, kind: "pty", key: ptyKey(name, pid), folder: folder}
}

// followPTY follows a pty session whether or not a page is open, since its screen goes with it.
func (b *board) followPTY(ctx context.Context, name string, pid int) {
	f := &follower{session: b.ptySession(name, pid)}
	f.judge.where = "in a terminal that shows this session. To get one, run `termbridge attach " + name + "`"
	f.final = func() (terminal.Status, bool) {
		if holder.HolderOf(b.Dirs, name) == pid {
			return terminal.Status{}, false
		}
		return holder.RemainsOf(b.Dirs, name, pid).Status, true
	}
	f.connect = func(ctx context.Context) (pane.Followable, error) {
		client, err := holder.Connect(ctx, b.Dirs, name)
		if errors.Is(err, terminal.ErrNotFound) {
			return nil, nil // final tells how it ended
		} else if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, client.Release)
		return client, nil
	}
	b.add(f.session)
	b.running.Go(func() { f.follow(ctx) })
}

// notePane follows a pane once a tool call has used it.
func (b *board) notePane(ctx context.Context, known pane.Known) {
	if gone := b.gone[known.ID]; gone != nil {
		gone.Store(known.Ended)
		return
	}
	used := ledgerTime(known.Dir)
	if b.found[known.ID] || used.IsZero() || known.Ended && time.Since(used) > recent {
		return
	}
	f := &follower{session: &session{board: b, id: known.ID, name: paneName(known), key: known.ID, folder: func() string { return known.Dir }}}
	backend := b.ITerm
	if tmux.IsID(known.ID) {
		f.kind, backend = "tmux", b.tmuxAt(tmux.AddressIn(known.Dir))
		f.judge.where = "in tmux's pane " + tmux.NameOf(known.ID) + "."
	} else {
		f.kind = "iTerm2"
		f.judge.where = "in this session's pane in iTerm2."
	}
	if known.Ended {
		f.end(ctx, terminal.Status{}, used)
	} else {
		gone := &atomic.Bool{}
		b.gone[known.ID], f.final = gone, func() (terminal.Status, bool) { return terminal.Status{}, gone.Load() }
		f.connect = f.paneConnector(backend, known.Alive && time.Since(used) < recent) // an old folder's pid may be another's by now
		b.running.Go(func() { f.follow(ctx) })
	}
	b.add(f.session)
}

func (b *board) tmuxAt(address tmux.Address) *tmux.Backend {
	if b.tmux[address] == nil {
		b.tmux[address] = tmux.New(tmux.Config{Address: address, Dirs: b.Dirs, Executable: b.Executable})
	}
	return b.tmux[address]
}

func (b *board) add(s *session) {
	b.found[s.key] = true
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sessions = append(b.sessions, s)
	ended := slices.DeleteFunc(slices.Clone(b.sessions), func(s *session) bool { return !s.hasEnded() })
	for _, old := range ended[:max(len(ended)-keptEnded, 0)] {
		b.sessions = slices.DeleteFunc(b.sessions, func(s *session) bool { return s == old })
		delete(b.gone, old.id)
	}
}

// all returns the sessions, oldest first.
func (b *board) all() []*session {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.sessions)
}

// withID returns the sessions that have had an id, oldest first. The page shows them as one.
func (b *board) withID(id string) []*session {
	return slices.DeleteFunc(b.all(), func(s *session) bool { return s.id != id })
}

// notePage records that a page is open, and which session it shows.
func (b *board) notePage(id string) {
	listed := len(b.withID(id)) > 0
	b.mu.Lock()
	defer b.mu.Unlock()
	b.asked = time.Now()
	if listed {
		b.shown[id] = b.asked
	}
}

func (b *board) isOpen() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Since(b.asked) < pageGap
}

func (b *board) isShown(id string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Since(b.shown[id]) < pageGap
}

func (b *board) monitor(view terminal.View) *monitor.Monitor { return monitor.Open(view, b.Dirs) }

func (b *board) mask(text string) string {
	if text != "" {
		text, _ = b.secrets.Masker().Text(text)
	}
	return text
}
