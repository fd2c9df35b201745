package terminal

import (
	"errors"
	"time"
)

// ErrCaller is why a Backend refuses the MCP client's own terminal.
var ErrCaller = errors.New("the MCP client itself runs in it, so typing there would answer the client; use another session")

// An Attended terminal can tell when a person last typed in it.
type Attended interface {
	// LastTyped is zero if that is not known.
	LastTyped() time.Time
}

// A BusyError from Guarded.Typeable says that the user is doing something in the terminal,
// and what the agent can do meanwhile. The call is busy; it has not failed.
type BusyError string

func (e BusyError) Error() string { return string(e) }
