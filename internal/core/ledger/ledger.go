// Package ledger is what all servers know of a session: its commands, whose turn it is to type, and whether
// the user has paused it. Clients restart servers at will and often start two, so all of that is in files in
// the session's folder, under locks that the system frees when a process dies.
package ledger

import (
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"termbridge/internal/shell"
)

// A Ledger is a session's state at one moment.
type Ledger struct {
	Version int    `json:"version"`
	Marks   uint16 `json:"marks"` // the last token
	Last    Record `json:"last,omitzero"`
	// Next was offered to the shell. It becomes Last only when it is taken, so a refusal costs no id.
	Next Record `json:"next,omitzero"`
	// EverTyped is set once the agent has typed here. From then on, no program is taken for part of the start-up.
	EverTyped bool `json:"touched,omitempty"`
	// UnresponsiveHook is a hook that did not answer its key, and Unhookable the pid of a shell in which none would work.
	UnresponsiveHook string `json:"deaf,omitempty"`
	Unhookable       int    `json:"unhookable,omitempty"`
	// Unhooked is the last shell without a hook that was typed in.
	Unhooked UnhookedShell `json:"bare,omitzero"`
	// Far is the last shell behind ssh or the like that was greeted.
	Far        FarShell   `json:"far,omitzero"`
	Connection Connection `json:"connection,omitzero"`
	// Keyed is the line at which the agent has typed key by key, without ending it.
	Keyed KeyedLine `json:"keyed,omitzero"`
	// LineUnfinished is set while the agent's last keys, wherever they went, have not ended in Enter or Ctrl-C.
	LineUnfinished bool `json:"loose,omitempty"`
	// Answered is where the job in front has taken the agent's text.
	Answered Answered `json:"answered,omitzero"`
	// Presses counts the calls that typed, so that a server can tell whether another has since it did.
	Presses uint64 `json:"presses,omitempty"`
}

// An UnhookedShell is a shell that is typed at without the help of a hook.
type UnhookedShell struct {
	PID    int        `json:"pid"` // of the shell, or of the ssh in front of it
	Kind   shell.Kind `json:"kind"`
	Prompt string     `json:"prompt"` // its row when the line is empty
}

// A PromptID names one showing of a prompt, until a person is seen to type at it.
type PromptID struct {
	PID      int    `json:"pid"`
	Prompts  uint64 `json:"prompts"`
	UserKeys uint64 `json:"typed"`
}

// A KeyedLine is a prompt whose line holds keys of the agent's.
type KeyedLine struct {
	PromptID
	// Text is set if any of them was a character. If not, they can only have left the line editor in mid-sequence.
	Text bool `json:"text,omitempty"`
	// Shown is the Digest of the line once the keys had been drawn, or 0.
	Shown uint32 `json:"shown,omitempty"`
}

// A Record is one command of the agent's, and the only account of how far it has come.
type Record struct {
	shell.Progress
	Server   string     `json:"server,omitempty"` // that offered it
	Group    string     `json:"group,omitempty"`  // of the tool that ran it
	Mode     shell.Mode `json:"mode,omitempty"`
	Digest   uint32     `json:"digest,omitempty"` // of its text, to notice the user's edits
	Shell    int        `json:"shell,omitempty"`  // the pid that was in front
	Host     string     `json:"host,omitempty"`   // of a Remote command
	Cwd      string     `json:"cwd,omitempty"`
	UserKeys uint64     `json:"typed,omitempty"`   // terminal.Status.UserKeys when it was offered
	Prompts  uint64     `json:"prompts,omitempty"` // shell.State.Prompts then, for a Remote one
	Offered  time.Time  `json:"offered,omitzero"`

	// Rule is what sent it for approval, and Keyed is set if it had been typed key by key.
	Rule  string `json:"rule,omitempty"`
	Keyed bool   `json:"keyed,omitempty"`

	// ScreenOnly is set for a Remote command that only the screen shows, as inside a far tmux.
	ScreenOnly bool `json:"drawn,omitempty"`
	// OpensShell is set if its words suggest that, and Leaves if it is a plain exit command. LeavesWith is the status then, if known.
	OpensShell bool `json:"opensShell,omitempty"`
	Leaves     bool `json:"leaves,omitempty"`
	LeavesWith *int `json:"leavesWith,omitempty"`

	// StaysOnHost is set if it starts a shell that is not on another host.
	StaysOnHost bool `json:"staysOnHost,omitempty"`

	// From is the folder that it started in; Cwd becomes the one that it ended in.
	From string `json:"from,omitempty"`
	// Dir is the folder that it was told to run in, if any. On a far host it may be relative to From.
	Dir string `json:"dir,omitempty"`
	// History is how long the user's history file was when it was offered. See Book.Number.
	History int64 `json:"history,omitempty"`

	// Recovered is set if the session's folder was deleted, with the commands before this one.
	Recovered bool `json:"recovered,omitempty"`

	Interrupted bool `json:"interrupted,omitempty"`
	// Length is set when an interrupt dropped its end mark. Its output is that many bytes,
	// and the rest of its transcript is the prompt and whatever was typed there.
	Length *int64 `json:"length,omitempty"`

	// Bookmark is that of the last server to return its output. A new server goes on from there.
	Bookmark
}

// A Bookmark is how much of a command a server has returned to the agent.
type Bookmark struct {
	Returned     Position `json:"seen,omitzero"`      // how far its output was returned
	LastQuestion string   `json:"noticed,omitempty"`  // the last question that was reported
	EndReturned  bool     `json:"reported,omitempty"` // its end was returned
}

// Open reports whether the command may still print.
func (r Record) Open() bool { return r.ID != 0 && !r.Phase.Done() }

// AwaitsApproval reports whether the command is on the line, waiting for the user's Enter.
func (r Record) AwaitsApproval() bool {
	return r.Mode == shell.ModeConfirm && r.Open() && r.Started.IsZero()
}

// Digest stands for a command or a line. It ignores blank space, which a shell's history does not keep exactly.
func Digest(text string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(text), " ")))
}

// NewToken never repeats within 65,536 commands, because an odd step visits every value.
func (l *Ledger) NewToken() string {
	l.Marks += 0x9e37
	return fmt.Sprintf("%04x", l.Marks)
}

// Abandon ends the last command when nothing more will be heard of it.
func (l *Ledger) Abandon() {
	switch last := &l.Last; {
	case !last.Open():
	case last.Started.IsZero():
		last.Phase = shell.Dropped
	default:
		last.Phase = shell.Nested
	}
}

// follow copies what the shell has said about our commands. If Next has been taken, it returns the command before it.
func (l *Ledger) follow(state shell.State) (replaced Record) {
	p := state.Command
	if p.Token == "" {
		return Record{}
	}
	if l.Last.ID == 0 && l.Next.ID == 0 && !p.Started.IsZero() { // the ledger was deleted, and the holder still knows the command
		l.Last, l.EverTyped = Record{Progress: p, Recovered: true, Cwd: state.Cwd}, true
	}
	if l.Next.Token == p.Token && l.Next.takenAt(p) {
		if l.Next.Remote && l.Last.Open() && !l.Last.Remote {
			l.Connection = Connection{ID: l.Last.ID, Prompts: l.Next.Prompts}
		}
		l.Abandon()
		replaced, l.Last, l.Next = l.Last, l.Next, Record{}
	}
	// state may be older than what another call has stored, so a command never goes back.
	last := &l.Last
	goesBack := !last.Started.IsZero() && p.Started.IsZero()
	if last.Token == p.Token && last.Open() && !goesBack {
		p.Command = last.Command // an earlier release's holder drops the fields that it does not know
		last.Progress = p
		if p.Phase.Done() {
			last.Cwd = last.Location(state.Cwd).Cwd
		}
	}
	return replaced
}

// takenAt reports whether the shell has taken an offered command. A line that is typed key by key counts once it runs.
func (r Record) takenAt(p shell.Progress) bool {
	if r.Mode == shell.ModeKeys {
		return !p.Started.IsZero()
	}
	return r.Marked || r.Remote || p.Phase != shell.Sent && p.Phase != shell.Refused
}
