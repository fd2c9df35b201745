// Package tab delivers a session's signals to the terminal that a person sees it in, directly or past tmux.
package tab

import (
	"strings"
	"sync"
	"time"

	"termbridge/internal/core/signals"
)

const (
	// firstRetry and lastRetry bound the pause after a terminal could not be written to.
	firstRetry = 10 * time.Millisecond
	lastRetry  = 500 * time.Millisecond
	// closeLimit is how long Close tries to clear the tab.
	closeLimit = time.Second
)

// Options say where signals go.
type Options struct {
	// Interject writes to the session's own terminal, or returns false if this is a bad moment.
	Interject func(text string) bool
	Terminal  signals.Terminal
	// Tmux is set if that terminal is a pane of tmux, which passes no signal on.
	Tmux *Tmux
}

// TerminalOf identifies the terminal in which a process has this environment.
func TerminalOf(env []string, moreNames ...string) signals.Terminal {
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); name == "TERM" || name == "TERM_PROGRAM" || name == "LC_TERMINAL" {
			moreNames = append(moreNames, value)
		}
	}
	return signals.Identify(moreNames...)
}

// A Tab shows one session's signals. It is safe for concurrent use.
type Tab struct {
	opts    Options
	sending sync.WaitGroup

	mu     sync.Mutex
	next   *signals.Update // that the sender has yet to take
	last   signals.Signal
	active bool // the sender is running
	closed time.Time
	wake   chan struct{}

	// Only the sender uses these.
	own     *signals.Update // what the session's own terminal has yet to be sent
	clients tmuxClients
}

// New returns a Tab that shows nothing.
func New(opts Options) *Tab { return &Tab{opts: opts, wake: make(chan struct{}, 1)} }

// Show sends an Update as soon as that can be done without harm. It does not wait.
func (t *Tab) Show(u signals.Update) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed.IsZero() {
		t.queue(u)
	}
}

// queue needs t.mu.
func (t *Tab) queue(u signals.Update) {
	t.next, t.last = merge(t.next, u), u.Signal
	if !t.active {
		t.active = true
		t.sending.Go(t.send)
	}
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func merge(unsent *signals.Update, u signals.Update) *signals.Update {
	if unsent != nil {
		u = unsent.Then(u)
	}
	return &u
}

// Close clears the tab.
func (t *Tab) Close() {
	t.mu.Lock()
	if t.last != (signals.Signal{}) {
		t.queue(signals.Update{})
	}
	t.closed = time.Now()
	t.mu.Unlock()
	sent := make(chan struct{})
	go func() {
		t.sending.Wait()
		close(sent)
	}()
	select {
	case <-sent:
	case <-time.After(closeLimit): // the terminal has stopped reading
	}
}

func (t *Tab) send() {
	for pause, done := firstRetry, false; ; pause = min(2*pause, lastRetry) {
		t.mu.Lock()
		next := t.next
		givesUp := !t.closed.IsZero() && time.Since(t.closed) > closeLimit
		t.next, t.active = nil, (next != nil || !done) && !givesUp
		active := t.active
		t.mu.Unlock()
		if !active {
			return
		}
		if next != nil {
			t.own, pause = merge(t.own, *next), firstRetry
		}
		if done = t.deliver(next); !done {
			select {
			case <-t.wake:
			case <-time.After(pause):
			}
		}
	}
}

// deliver makes one attempt at all that is unsent, and reports whether nothing is left. fresh is nil at a retry.
func (t *Tab) deliver(fresh *signals.Update) bool {
	terminal, done := t.opts.Terminal, true
	if tmux := t.opts.Tmux; tmux != nil {
		done = t.clients.deliver(*tmux, fresh)
		terminal = t.clients.control
	}
	if t.own == nil {
		return done
	}
	text := terminal.Sequences(signals.ID, *t.own)
	if t.own.Bell {
		text += "\a"
	}
	if text != "" && !t.opts.Interject(text) {
		return false
	}
	t.own = nil
	return done
}
