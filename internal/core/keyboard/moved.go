package keyboard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"termbridge/internal/core/decide"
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
	return cmp.Or(d.account, d.connection[:min(len(d.connection), longest)])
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
	before, last := t.expected, t.Seen.Ledger.Last
	opened := last.ID > before.command && !last.StaysOnHost && (last.Open() || last.Phase == shell.Nested)
	left := before.left || last.ID > before.command && last.Leaves
	wentItself := opened || left && before.connection == now.connection
	moved := before.differs(now) && !wentItself
	if now.Host == "" && !before.differs(now) && !wentItself {
		now.Place = before.Place
	}
	if t.expected = now; !moved {
		return nil
	}
	refusal := t.refusal(Moved)
	refusal.From, refusal.To = before.String(), now.String()
	if refusal.From == refusal.To && now.Host == "" {
		refusal.From, refusal.To = before.connection, now.connection
	}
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
