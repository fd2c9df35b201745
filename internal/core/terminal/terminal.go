// Package terminal says what a back end must offer. Running, waiting, refusing
// and truncating are written once, in package session, over these interfaces.
package terminal

import (
	"context"
	"errors"
	"time"

	"termbridge/internal/core/signals"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

var (
	// ErrClosed means the session has ended. Status reports that without an error.
	ErrClosed = errors.New("the session has ended")
	// ErrNotFound means no live session has that id.
	ErrNotFound = errors.New("no such session")
	// ErrCaller is why a Backend refuses the MCP client's own terminal.
	ErrCaller = errors.New("the MCP client itself runs in it, so typing there would answer the client; use another session")
	// ErrTyped means a person pressed a key first, so nothing was typed.
	ErrTyped = errors.New("the user is typing")
)

// StderrPrefix starts the name of a file in Info.Dir to which a command appends its stderr. The session keeps it within textfile.Cap.
const StderrPrefix = "stderr-"

// A Backend finds and opens terminals. Making one touches nothing; its methods
// are safe for concurrent use, and return the same Terminal for the same session.
// None ever returns the terminal that the MCP client itself runs in.
type Backend interface {
	// Active returns the terminal that has the user's attention. If there is none
	// it opens one when open is set, and otherwise returns ErrNotFound.
	Active(ctx context.Context, open bool) (Terminal, error)
	// Find returns the live terminal with this id, or ErrNotFound.
	Find(ctx context.Context, id string) (Terminal, error)
	// List describes every live terminal. It opens none.
	List(ctx context.Context) ([]Listing, error)
	// Open starts a terminal for the agent.
	Open(ctx context.Context, opts OpenOptions) (Terminal, error)
	// Close lets go of connections and child processes. The terminals live on.
	Close() error
}

// A Listing is one line of a back end's list.
type Listing struct {
	ID, Title, Cwd string
	Name           string // as in Info
	Program        string // in front; empty at a prompt
	TTY            string // as in Info
	Caller         bool   // the MCP client runs in it
}

// OpenOptions describe a new terminal. Every field may be empty.
type OpenOptions struct {
	Name      string
	Cwd       string // an existing folder; a back end that cannot start there leaves the cd to its caller
	Placement string // "tab", "window" or "split"
}

// A Terminal is one live shell session. Its methods are safe for concurrent use,
// from several processes too. Only package keyboard is given one; the rest get its View.
type Terminal interface {
	View
	// Write types keys as they are, once: it never retries a write that may have happened.
	Write(ctx context.Context, keys string) error
	// Submit makes cmd the Command that Status and Output speak of, then writes keys.
	// The transcript of the command before it is completed first, as far as it got.
	Submit(ctx context.Context, cmd shell.Command, keys string) error
}

// A View is a Terminal without the means to type.
type View interface {
	// Info returns what never changes.
	Info() Info
	// Status is cheap, and sends no Apple Event unless a Marked command is under way.
	// It returns as soon as Shell.Seq differs from seen or the session has closed,
	// and otherwise after wait.
	Status(ctx context.Context, seen uint64, wait time.Duration) (Status, error)
	// Front describes the foreground job. It is the zero value where that cannot be seen.
	Front(ctx context.Context) (tty.Front, error)
	// Output brings the transcript of the submitted command up to date, and returns
	// the part that is still on the screen. Once the command is Done it is all in the transcript.
	Output(ctx context.Context) (Live, error)
	// Screen returns what a person sees.
	Screen(ctx context.Context) (Screen, error)
	// Tail returns the last n lines of history and screen: wraps joined, trailing
	// spaces dropped, without the blank rows at the bottom.
	Tail(ctx context.Context, n int) ([]string, error)
	// Kill ends the session and its processes.
	Kill(ctx context.Context) error
}

// Info is the fixed part of a terminal.
type Info struct {
	ID string
	// Name is set when the session was opened under a name that is not its ID. Find takes either.
	Name string
	// Dir is an owner-only folder that every server shares for this session. It is
	// empty when the session starts. The hook's files and the transcripts live there.
	Dir string
	// TTY is the path of its terminal device. It is empty if it has none on this machine.
	TTY string
	// Hook is how a shell in this terminal is to report.
	Hook shell.Hook
	// Born is when termbridge started the shell; zero for a pane that was already there.
	Born time.Time
	// ForAgent is set when termbridge opened the session for the agent, so it may close it.
	ForAgent bool
	// Restarts is set when Active starts the session afresh, under the same id, once it has ended.
	Restarts bool
	// OwnsPTY is set when termbridge owns the pty, and so sees the person's keys: Status.UserKeys is known.
	OwnsPTY bool
	// Notice is said once, in the hint of the session's first result.
	Notice string
	// Poll is the shortest sensible gap between two reads of Output or Screen.
	Poll time.Duration
}

// Status is the changing part of a terminal.
type Status struct {
	Shell shell.State
	// Closed is set once the session has ended, with Exit where that is known.
	Closed bool
	Exit   *int
	// Unwatched is set when no person has the session on a screen.
	Unwatched bool
	// UserKeys counts the times that a person has typed. It stays 0 without Info.OwnsPTY.
	UserKeys uint64
	// PrintedAt is when the terminal last printed. It is zero while the bytes are not seen, so that
	// Output and Screen would have to ask the terminal program.
	PrintedAt time.Time
	// ProgramStatus is what programs say of themselves, where the bytes are seen.
	ProgramStatus signals.ProgramStatus
	// Keyless is set when the hook will take a command without a key. Such a hook also tells of a
	// history search: MaySearch is set, in place of Keyless, while there may be one.
	Keyless, MaySearch bool
}

// Live is the end of a command's output, which may still be redrawn.
type Live struct {
	// Settled is how many bytes the command's transcript.Writer had taken when Text was read.
	Settled int64
	// Text follows those bytes, perhaps in the middle of a line. It has no final
	// newline when the cursor is still on that line, and keeps the spaces before the cursor.
	Text string
	// User is set instead while the output of a command of the user's is being kept, where its holder owns the pty.
	User *UserLive
}

// UserLive is the end of the output of the user's command that Hook and Number name.
type UserLive struct {
	Hook    string
	Number  int
	Settled int64
	Text    string
}

// Screen is the visible grid.
type Screen struct {
	// Rows have no trailing spaces. Blank rows at the bottom are left out.
	Rows []string
	// Alternate is set while the alternate screen is showing.
	Alternate bool
	// LastLine is the last line that is not blank, with its wraps joined. Where Cursor
	// is nil, it keeps the spaces that were printed behind it.
	LastLine string
	// The rest is known on a pty, and in a pane as far as its bytes or its terminal program tell.
	Cursor      *Cursor
	Highlighted []int  // indexes into Rows: reverse video, or a background that the other rows lack
	Selected    string // the text of the menu row or button that Enter would take
	Repainted   bool   // a program is drawing the whole primary screen, as top does
	AppCursor   bool   // arrow keys are to be sent as ESC O A
}

// Cursor is a position on a Screen, from 0.
type Cursor struct{ Row, Column int }
