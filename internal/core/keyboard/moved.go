package keyboard

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file keeps what the agent means for one machine from running on another that the user has moved to.

// A destination is where keys go behind ssh or the like.
type destination struct {
	// Place is known once the shell has been greeted. Until then the connection's command line and the prompt's user@host serve.
	shell.Place
	connection, account string
	// command is the id of the agent's last one at that time.
	command int
	// left is set once the agent's own keys may have led elsewhere.
	left bool
	// opener is the text of that command, if it has led to this shell and the agent has not typed there yet.
	opener string
}

// A move is the last change of destination that the agent was refused for.
type move struct {
	from, to string
	at       time.Time
}

func (t *Turn) destination(place shell.Place, screen terminal.Screen) destination {
	return destination{Place: place, connection: t.Seen.Connection(), account: decide.Account(screen), command: t.Seen.Ledger.Last.ID}
}

func (d destination) differs(other destination) bool {
	both := func(a, b string) bool { return a != "" && b != "" && a != b }
	if d.Host != "" && other.Host != "" {
		return d.Place != other.Place
	}
	return both(d.connection, other.connection) || both(d.account, other.account)
}

func (d destination) String() string {
	if d.Host != "" {
		return d.Place.String()
	}
	const longest = 200
	name := cmp.Or(d.account, d.opener, d.connection)
	return name[:min(len(name), longest)]
}

// mayHop reports whether a command of the agent's could be meant to lead to another host.
// If any other ends at a strange prompt, an inner connection has dropped under it.
func mayHop(command ledger.Record) bool {
	return !command.Remote || command.OpensShell && !command.StaysOnHost
}

// Arrived notes where the agent's last command has led, once a result tells of the far prompt on this screen.
// Any later change is the user's.
func (k *Keyboard) Arrived(o decide.Observation, screen terminal.Screen) {
	last := o.Ledger.Last
	k.mu.Lock()
	defer k.mu.Unlock()
	if last.Open() && last.ID > k.expected.command && mayHop(last) {
		k.expected = destination{connection: o.Connection(), account: decide.Account(screen), command: last.ID, opener: k.book.Text(last)}
	}
}

// recallDestination has a server that has just started take the agent to be where the ledger last had it.
func (t *Turn) recallDestination() {
	far := t.Seen.Ledger.Far
	t.mu.Lock()
	defer t.mu.Unlock()
	t.expected = cmp.Or(t.expected, destination{Place: far.Place, command: far.After})
}

// checkMoved refuses, once, if keys would go to another place than the agent's last ones did, and it was not the
// agent that went there.
func (t *Turn) checkMoved(now destination) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.asked.Before(t.moved.at) { // the agent made this call before it could read that refusal
		return t.refuseMove()
	}
	before, last := t.expected, t.Seen.Ledger.Last
	opened := last.ID > before.command && mayHop(last) && (last.Open() || last.Phase == shell.Nested)
	hopEnded := before.opener != "" && last.ID == before.command && last.Remote && last.Phase == shell.Ended
	left := before.left || last.ID > before.command && last.Leaves || hopEnded && last.EndReturned
	wentItself := opened || left && before.connection == now.connection
	moved := (before.differs(now) || hopEnded) && !wentItself
	if now.Host == "" && !moved && !wentItself {
		now.Place = before.Place
	}
	if t.expected = now; !moved {
		return nil
	}
	t.moved = move{from: before.String(), to: now.String(), at: time.Now()}
	if t.moved.from == t.moved.to && now.Host == "" {
		t.moved.from, t.moved.to = before.connection, now.connection
	}
	return t.refuseMove()
}

func (t *Turn) refuseMove() error {
	refusal := t.refusal(Moved)
	refusal.From, refusal.To = t.moved.from, t.moved.to
	return refusal
}

// checkKeysMoved refuses keys if the screen shows another host than the one that the agent last worked on.
func (t *Turn) checkKeysMoved(ctx context.Context, in Input) error {
	const endOfInput = "\x04"
	if !t.Seen.KnownRemote() {
		return nil
	}
	if !in.onlyControls() {
		screen, err := t.monitor.Screen(ctx)
		if err != nil {
			return err
		}
		var place shell.Place
		if far, _ := t.Seen.FarShell(); t.Seen.StillThere(screen) {
			place = far.Place
		}
		if err := t.checkMoved(t.destination(place, screen)); err != nil {
			return err
		}
	}
	_, exits := shell.Leaves(in.Text)
	exits = exits || slices.Contains(in.Keys, endOfInput) || strings.TrimSpace(in.Text) == "logout"
	hops := shell.OpensShell(in.Text) && !shell.StaysOnHost(in.Text)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.expected.left = t.expected.left || exits || hops
	return nil
}
