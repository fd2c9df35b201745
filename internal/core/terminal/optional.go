package terminal

import (
	"context"
	"time"

	"termbridge/internal/core/signals"
	"termbridge/internal/shell"
)

// A Terminal may also implement the interfaces in this file.

// A KeyCounter is a terminal that sees a person's keys, and so can type only if none has come.
// Every terminal with Info.OwnsPTY is one.
type KeyCounter interface {
	// TypeIf types keys, which submit cmd unless that is nil. It returns ErrTyped unless Status.UserKeys is still typed.
	TypeIf(ctx context.Context, typed uint64, cmd *shell.Command, keys string) error
}

// An Attended terminal can tell when a person last typed in it.
type Attended interface {
	// LastTyped is zero if that is not known.
	LastTyped() time.Time
}

// A Guarded terminal can be in a mode where typing would do harm.
type Guarded interface {
	// Typeable returns an error that names the cause. It is asked once for each call that types.
	// If that call only runs a command, the error may come from its first write instead.
	Typeable(ctx context.Context, onlyCommand bool) error
}

// A BusyError from Guarded.Typeable, or from a write, says that the user is doing something in the terminal,
// and what the agent can do meanwhile. The call is busy; it has not failed.
type BusyError string

func (e BusyError) Error() string { return string(e) }

// A Signalling terminal tells the person what the agent is doing, also while no call is under way.
type Signalling interface {
	// Signal fails where an earlier release keeps the session.
	Signal(ctx context.Context, n signals.Notice) error
}

// A VariableReader is a terminal with variables that a program sets by printing, from another machine too.
type VariableReader interface {
	// Variable returns "" for one that is not set.
	Variable(ctx context.Context, name string) (string, error)
}
