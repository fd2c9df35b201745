// Package session serves the tools: it chooses the terminal that a call goes to, runs the one wait loop, and
// puts the outcome into a Result. It is written once, over terminal.Terminal. It decides through package
// observe, remembers through package ledger, and can type only through package keyboard.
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
	backend terminal.Backend
	opts    Options
	log     *audit.Log
	id      string // names this server in ledgers
	started time.Time
	asking  chan struct{} // held while the back end is asked for the focus
	secrets *mask.Store

	// mu is never held while a terminal is asked anything, so one that hangs holds up no other.
	mu       sync.Mutex
	sessions map[string]*session
	held     *session
	lapsed   bool // the hold on it has run out
	// expected is the session that the agent believes it is typing in.
	expected *session
	calls    int // under way
	lastCall time.Time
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
		id: rand.Text()[:8], started: time.Now(), asking: make(chan struct{}, 1), sessions: map[string]*session{},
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

	gathering atomic.Bool // news, which one call at a time does

	mu        sync.Mutex
	knowledge knowledge
}

// knowledge is what the agent knows of a session.
type knowledge struct {
	// command is the last one that was reported, and Bookmark how much of it.
	command int
	ledger.Bookmark
	// verbose is the last command whose progress was cut short.
	verbose int
	lines   lastLines
	// rows is the last screen that was read for the agent. answered is set if only the answer to keys was taken from it.
	rows     []string
	answered bool
	screen   screenText
	// question names the last question of a job of the user's that was reported.
	question string
	// inProgram is set while the agent has reason to think that its keys would go to a program, and not to the shell.
	inProgram     bool
	background    background
	news          newsState
	handover      handover
	cwd, firstCwd string
	toldEnd       bool // that the session has ended
	howToWatch    bool
	toldNotice    bool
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

// agentKnows returns what the agent has been told.
func (s *session) agentKnows() knowledge {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.knowledge
}

// remember changes that.
func (s *session) remember(change func(*knowledge)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.knowledge)
}

func (s *session) noteCwd(cwd string) { s.remember(func(t *knowledge) { t.noteCwd(cwd) }) }

// noteCwd takes the local shell's folder, or "" if that is not known.
func (t *knowledge) noteCwd(cwd string) {
	if cwd != "" {
		t.cwd = cwd
	}
	if t.firstCwd == "" {
		t.firstCwd = cwd
	}
}

// begin moves the bookmark to the start of a command.
func (t *knowledge) begin(command int) { t.command, t.Bookmark = command, ledger.Bookmark{} }
