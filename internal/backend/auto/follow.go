package auto

import (
	"context"
	"errors"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/tmux"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/desktop"
	"termbridge/internal/sys/tty"
)

// maxHops is more than anyone nests on purpose, and ends a tmux that is attached inside itself.
const maxHops = 6

// A place is where a person's keys end up.
type place struct {
	// term is nil if that is the MCP client's own terminal, or nowhere.
	term terminal.Terminal
	// owner is the innermost terminal program on the way there, or else the pty back end.
	owner terminal.Backend
	// callerShown is set if the way ends at a shared shell that the MCP client runs in.
	callerShown bool
	// unattended is set if it leads through a window that we opened, and nobody has typed in.
	unattended bool
}

// innermost returns the terminal that a person's keys in t would reach. That is mostly t.
func (b *backend) innermost(ctx context.Context, t terminal.Terminal) (terminal.Terminal, error) {
	at, err := b.follow(ctx, place{term: t})
	switch {
	case err != nil:
		return nil, err
	case at.term != nil:
		return at.term, nil
	case at.callerShown:
		return nil, terminal.ErrCaller
	}
	return at.owner.Active(ctx, false) // for its error: that tmux's focus is on the MCP client's own pane
}

// follow goes inwards from at.term for as long as a terminal only shows another.
func (b *backend) follow(ctx context.Context, at place) (place, error) {
	for range maxHops {
		next, moved, err := b.hop(ctx, at)
		if err != nil || !moved || next.term == nil {
			return next, err
		}
		at = next
	}
	return at, nil
}

// hop goes one step inwards, to the shared shell or the tmux pane that at.term shows, if there is one.
func (b *backend) hop(ctx context.Context, at place) (_ place, moved bool, err error) {
	front, err := at.term.Front(ctx)
	if err != nil || !mayShowAnother(front) {
		return at, false, nil //nolint:nilerr // the call that uses this terminal meets the error itself
	}
	device := at.term.Info().TTY
	if name, attachment, ok := holder.ShownOn(holder.Joined(ctx, b.Dirs), device); ok {
		at.unattended = attachment.TypedAt.IsZero()
		at.term, err = b.Sessions.Find(ctx, name)
		if errors.Is(err, terminal.ErrCaller) {
			at.callerShown, err = true, nil
		}
		return at, true, err
	}
	if runByAgent(ctx, at.term) {
		return at, false, nil
	}
	server, err := b.tmuxOn(ctx, device, front)
	if err != nil {
		return at, false, err
	}
	if server == nil {
		return b.sharedInside(ctx, at, front)
	}
	at.owner = server
	at.term, err = server.Active(ctx, false)
	if errors.Is(err, terminal.ErrNotFound) {
		err = nil
	}
	return at, true, err
}

// insideVariables are set by each multiplexer in its own terminals.
var insideVariables = map[string]string{"screen": "STY", "zellij": "ZELLIJ", "tmux": "TMUX"}

// sharedInside moves on from a multiplexer that we cannot ask, to the shell last typed in among those shared inside one.
func (b *backend) sharedInside(ctx context.Context, at place, front tty.Front) (_ place, moved bool, err error) {
	variable := insideVariables[front.Program()]
	if variable == "" {
		return at, false, nil
	}
	for _, s := range holder.Attended(ctx, b.Dirs) {
		if s.Name == at.term.Info().ID || desktop.Get(tty.Environ(s.Holder), variable) == "" {
			continue
		}
		if t, err := b.Sessions.Find(ctx, s.Name); err == nil {
			at.term = t
			return at, true, nil
		}
	}
	return at, false, nil
}

// mayShowAnother reports whether the tty's modes are those of a program that relays another terminal.
// They seldom are, so most calls need not ask the holders or tmux.
func mayShowAnother(front tty.Front) bool {
	return front.Modes != nil && front.Modes.Relaying()
}

// runByAgent reports whether the agent has started the program in front, in a session of
// its own. It then goes on working there with keys, and can close the session.
func runByAgent(ctx context.Context, t terminal.Terminal) bool {
	if !t.Info().ForAgent {
		return false
	}
	status, err := t.Status(ctx, 0, 0)
	return err == nil && status.Shell.Command.Phase == shell.Running
}

// tmuxOn returns the server whose client is in front on a device, or nil.
func (b *backend) tmuxOn(ctx context.Context, device string, front tty.Front) (*tmux.Backend, error) {
	address, ok := tmux.InFront(front)
	if !ok || b.PanesOnly {
		return nil, nil
	}
	server := b.tmuxAt(address)
	shows, err := server.Shows(ctx, device)
	if !shows {
		return nil, err
	}
	return server, nil
}
