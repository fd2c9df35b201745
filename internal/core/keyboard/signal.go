package keyboard

import (
	"context"
	"fmt"
	"strings"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/signals"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// This file calls the person to the terminal. The session's own process decides what their tab shows, from what we tell it.

const (
	// signalLimit keeps a signal, which the work can do without, from holding up a call.
	signalLimit = time.Second
	// A command is shown by its first summaryLength characters. summaryReach is how much is masked to find those.
	summaryLength = 100
	summaryReach  = 8 << 10
)

// An ownCommand is the last one that this server gave to the shell.
type ownCommand struct {
	token, text string
	// signalled is its id once the tab has been told of it, until the tab is told of its end.
	signalled int
}

// signal reports whether the session's process has taken a Notice.
func (k *Keyboard) signal(ctx context.Context, n signals.Notice) bool {
	t, ok := k.term.(terminal.Signalling)
	if !ok || k.opts.NoSignals {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signalLimit)
	defer cancel()
	masked, _ := k.opts.Masks.Masker().Command(n.Command[:min(len(n.Command), summaryReach)])
	n.Command = fmt.Sprintf("%.*s", summaryLength, signals.Plain(masked))
	return t.Signal(ctx, n) == nil
}

// ring sends the bell.
func (k *Keyboard) ring() {
	_ = tty.Print(k.info.TTY, "\a") // the result still tells the agent to ask them
}

func (k *Keyboard) keepOwn(token, text string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.own = ownCommand{token: token, text: strings.Clone(text[:min(len(text), summaryReach)])}
}

// callForApproval tells the person that a line waits for their Enter. token is empty if no hook or mark follows that line.
func (k *Keyboard) callForApproval(ctx context.Context, token, text string) {
	k.ring()
	k.signal(ctx, signals.Notice{Token: token, Command: text, Approval: true})
}

// NoteRunning has the tab show a command that has not ended at once, if it is this server's.
func (k *Keyboard) NoteRunning(ctx context.Context, command ledger.Record) {
	if !command.Open() || command.Server != k.opts.Server {
		return
	}
	k.mu.Lock()
	own := k.own
	if own.token != command.Token { // it was typed key by key
		own = ownCommand{token: command.Token}
	}
	k.own = ownCommand{token: own.token, signalled: command.ID}
	k.mu.Unlock()
	if own.signalled == 0 {
		k.signal(ctx, signals.Notice{Token: own.token, Command: own.text, Approval: command.AwaitsApproval()})
	}
}

// NoteEnded follows NoteRunning, when a result says that the command with this id has ended.
func (k *Keyboard) NoteEnded(ctx context.Context, id int) {
	k.mu.Lock()
	own := k.own
	if own.signalled == id {
		k.own = ownCommand{}
	}
	k.mu.Unlock()
	if own.signalled == id {
		k.signal(ctx, signals.Notice{Token: own.token, Over: true})
	}
}

// NotePassword updates the tab at the end of a call. It also rings the bell when the command has come
// to a password prompt, once however many calls and servers see it there.
func (k *Keyboard) NotePassword(ctx context.Context, id int, asking bool) {
	st, err := k.monitor.Now(ctx)
	if err != nil || k.opts.ReadOnly {
		return
	}
	l, err := k.book.Update(st.Shell, nil)
	if err != nil || l.Last.ID != id {
		return
	}
	k.NoteRunning(ctx, l.Last)
	if ledger.NotePassword(k.info.Dir, id, asking) {
		k.ring()
	}
}

// Summon leaves the agent's message for the user, and calls them to the terminal. An empty message takes that back.
func (k *Keyboard) Summon(ctx context.Context, message string) {
	_ = ledger.SetAsked(k.info.Dir, message) // the client shows the user the call, with its message
	if !k.signal(ctx, signals.Notice{Ask: &message}) && message != "" {
		k.ring()
	}
}
