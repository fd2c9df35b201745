// Package pane makes a terminal.Backend of any terminal program that can list its panes,
// give their text and take keys. What is particular to that program is in a Driver.
//
// Asking the program may be slow, so everything that can be is learned on this machine. The pane's
// holder gets the hook's reports and a command's bytes, and the pane's tty says what is in front.
// This package types, and reads the pane when the holder asks for its text.
package pane

import (
	"context"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/screen"
)

// A Driver speaks to one terminal program. Making one touches nothing, and only Open may
// start that program. Its methods and those of its Handles are safe for concurrent use.
//
// A pane's id names its folder. It has at most 64 ASCII letters, digits and hyphens, and
// never comes to mean another pane, not even after the program restarts.
type Driver interface {
	// List describes every pane. There are none while the program is not running.
	List(ctx context.Context) ([]Info, error)
	// Focused returns the id of the pane that the user is in. If there is none, the error
	// wraps terminal.ErrNotFound and says why.
	Focused(ctx context.Context) (id string, err error)
	// Attach returns the pane with this id, or terminal.ErrClosed. The id may be any
	// valid one that a client sent. The Handle is kept for as long as the pane lives.
	Attach(ctx context.Context, id string) (Handle, error)
	// Open starts a pane with the user's shell.
	Open(ctx context.Context, opts OpenOptions) (id string, err error)
	// Close lets go of connections and child processes. The panes live on.
	Close() error
}

// A Handle is one pane. Its methods return terminal.ErrClosed once the pane has gone.
type Handle interface {
	// Info returns what Attach learned. Only ID, TTY, PID and Caller are needed.
	Info() Info
	// Read returns the pane's text.
	Read(ctx context.Context) (recorder.Text, error)
	// Type sends keys as they are, once. If they may have arrived although it
	// failed, the error is an UncertainError.
	Type(ctx context.Context, keys string) error
	// Exists asks the program whether it still has the pane, and returns nil if so.
	Exists(ctx context.Context) error
	// Kill asks the program to close the pane. It need not wait for that.
	Kill(ctx context.Context) error
}

// Info describes a pane.
type Info struct {
	ID, Title string
	// TTY is the path of its terminal device, and PID its first process. Each is zero
	// if the pane has none on this machine.
	TTY string
	PID int
	// Cwd is the program's idea of the pane's folder, if it has one.
	Cwd string
	// Notice is as in terminal.Info.
	Notice string
	// Caller is set if our environment names this pane. Package caller weighs that against
	// what is in front in it.
	Caller bool
}

// OpenOptions describe a new pane.
type OpenOptions struct {
	// Placement is "tab", "window" or "split". Name and Cwd may be ignored.
	terminal.OpenOptions
	// Beside is the pane to split.
	Beside Handle
	// Focus is set when the new pane is to have the focus. Otherwise the focus stays
	// where it was, or is put back there.
	Focus bool
	// Command, if set, is to run in place of the user's shell. It starts that shell itself.
	Command []string
}

// An UncertainError is a failure to type after which the keys may yet arrive.
type UncertainError struct{ Err error }

func (e UncertainError) Error() string { return e.Err.Error() }
func (e UncertainError) Unwrap() error { return e.Err }

// A Guard is a Handle that can be in a mode where typing would do harm.
type Guard interface {
	// Typeable returns an error that names the cause and a way round it. It is asked once
	// for each call that types. situation looks at the pane's job, for a Guard that wants to know.
	Typeable(ctx context.Context, situation func() Situation) error
}

// A Piper is a Handle whose program can give the pane's raw bytes.
type Piper interface {
	// Pipe has all that the pane prints from now on appended to a FIFO. It is asked before
	// a command whenever nothing is writing there. If it fails, the command is tapped.
	Pipe(ctx context.Context, fifo string) error
}

// A ScreenReader is a Handle that can leave the scrollback out of a read, which may be long.
type ScreenReader interface {
	ReadScreen(ctx context.Context) (recorder.Text, error)
}

// A StyleReader is a Handle that can give the screen with its colours, whoever started the program that drew it.
type StyleReader interface {
	ReadStyled(ctx context.Context) (*screen.Screen, error)
}

// An AlternateAsker is a Handle whose Text has no Modes, but which can ask.
type AlternateAsker interface {
	ShowsAlternate(ctx context.Context) (bool, error)
}

// A CwdAsker is a Driver whose List leaves Cwd out, since each one costs a request.
type CwdAsker interface {
	// Cwd returns the folder of a pane from the last List, or "".
	Cwd(ctx context.Context, id string) string
}
