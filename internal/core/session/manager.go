// Package session serves the tools: it chooses the terminal that a call goes to, runs the one wait loop, and
// puts the outcome into a Result. It is written once, over terminal.Terminal. It decides through package
// decide, remembers through package ledger, and can type only through package keyboard.
package session

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"termbridge/internal/core/keyboard"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/mask"
)

// Options are a server's settings.
type Options struct {
	Dirs      home.Dirs
	Hold      time.Duration
	MaxWait   time.Duration // DefaultMaxWait if zero
	Confirm   bool
	History   bool // the agent's commands enter the shell's own history
	NoMask    bool
	NoSignals bool
	ReadOnly  bool // never open a terminal, never type
	// OnlyFrom, if not empty, confines waiting, reading and interrupting to commands from these tool groups.
	OnlyFrom []string
	// System is the real one if nil.
	System monitor.System
}

// A Manager serves the tools. Making one touches no terminal.
type Manager struct {
	backend   terminal.Backend
	opts      Options
	log       *audit.Log
	id        string // names this server in ledgers
	started   time.Time
	focusLock chan struct{} // held while the back end is asked for the focus
	secrets   *mask.Store

	// mu is never held while a terminal is asked anything, so one that hangs holds up no other.
	mu       sync.Mutex
	sessions map[string]*session
	held     *session
	lapsed   bool // the hold has run out, so the next call follows the focus
	// expected is the session that the agent believes it is typing in.
	expected *session
	// movedFrom is the one that it expected when it was last refused over that, at movedAt.
	movedFrom *session
	movedAt   time.Time
	calls     int // under way
	lastCall  time.Time
}

// New returns a Manager for the terminals of a back end.
func New(backend terminal.Backend, opts Options) *Manager {
	if opts.MaxWait == 0 {
		opts.MaxWait = DefaultMaxWait
	}
	if opts.System == nil {
		opts.System = monitor.OS{}
	}
	return &Manager{
		backend: backend, opts: opts, log: audit.Open(opts.Dirs.Log()), secrets: mask.Open(opts.Dirs, opts.NoMask),
		id: rand.Text()[:8], started: time.Now(), focusLock: make(chan struct{}, 1), sessions: map[string]*session{},
	}
}

// Close lets go of the back end. Sessions live on.
func (m *Manager) Close() error { return m.backend.Close() }

// A session is a terminal, and what this server has told the agent about it.
type session struct {
	m *Manager
	terminal.Info
	monitor  *monitor.Monitor
	book     *ledger.Book
	keyboard *keyboard.Keyboard

	gathering atomic.Bool // set while a call looks for its news

	mu        sync.Mutex
	knowledge knowledge
}

// adopt returns the session of a terminal. This is the only place where the Terminal itself is handled.
func (m *Manager) adopt(t terminal.Terminal) *session {
	info := t.Info()
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.sessions[info.ID]; s != nil && s.monitor.View == t {
		return s
	}
	book := ledger.Open(info, ledger.Options{Dirs: m.opts.Dirs, Log: m.log, Secrets: m.secrets})
	s := &session{m: m, Info: info, book: book, monitor: &monitor.Monitor{View: t, Book: book, System: m.opts.System}}
	s.keyboard = keyboard.New(t, s.monitor, keyboard.Options{
		Server: m.id, Confirm: m.opts.Confirm, ReadOnly: m.opts.ReadOnly, Rules: m.opts.Dirs.Rules(), Masks: m.secrets,
		History: m.opts.History, NoSignals: m.opts.NoSignals,
	})
	m.sessions[info.ID] = s
	return s
}
