package decide

import (
	"cmp"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// An Observation is what is known of a terminal at one moment.
type Observation struct {
	terminal.Status
	Terminal terminal.Info
	At       time.Time
	Front    tty.Front
	Process  Process
	Ledger   ledger.Ledger
	// Screen is read only when NeedsScreen says so.
	Screen terminal.Screen

	// Occupant and Kind are what Classify made of the rest. Kind is that of a shell in front.
	Occupant Occupant
	Kind     shell.Kind
}

// A Process is what the system says of the foreground job's leader, if that is a shell.
type Process struct {
	Launched bool // termbridge started it, so it will load the hook itself
	Reporter bool // it is the shell whose hook last reported
	ReadsTTY bool // it takes its commands from the terminal, and not from a file or a pipe
}

// PID returns the foreground job's leader, or where that cannot be seen the shell that last reported.
func (o Observation) PID() int {
	if len(o.Front.Job) == 0 {
		return o.Shell.PID()
	}
	return o.Front.Job[0].PID
}

// AtPrompt reports whether a local shell is in front, and reading.
func (o Observation) AtPrompt() bool { return o.Occupant == Hooked || o.Occupant == Unhooked }

// InMarked reports whether the shell in front is running a command of the agent's that was typed between marks.
func (o Observation) InMarked() bool {
	last := o.Ledger.Last
	return last.Marked && last.Open() && !last.Started.IsZero() && last.Shell == o.PID()
}

// Free reports whether a shell is at its prompt with no command of anyone's under way.
func (o Observation) Free() bool {
	return o.Occupant == Hooked && o.Shell.AtPrompt || o.Occupant == Unhooked && !o.InMarked()
}

// UsersJob reports whether what is in front was not started by the agent.
func (o Observation) UsersJob() bool { return !o.Free() && !o.Ledger.Last.Open() }

// Starting reports whether a shell that termbridge started has yet to show its first prompt.
func (o Observation) Starting() bool {
	return o.Shell.Seq == 0 && !o.Ledger.EverTyped && o.UserKeys == 0 && o.At.Sub(o.Terminal.Born) < startLimit
}

// Raw reports whether the job takes keys one at a time.
func (o Observation) Raw() bool { return o.Front.Modes != nil && !o.Front.Modes.Canonical }

// InputUnknown reports whether the system cannot tell us that this job wants input.
func (o Observation) InputUnknown() bool {
	return o.Front.Input == tty.Unknown || o.Occupant == Remote || o.Occupant == Multiplexer
}

// PromptID names the prompt that is showing.
func (o Observation) PromptID() ledger.PromptID {
	return ledger.PromptID{PID: o.PID(), Prompts: o.Shell.Prompts, UserKeys: o.UserKeys}
}

// AnswerLimit is how long the shell in front may take to answer its hook's key or line. PowerShell reads
// keys at once, and may then compile for seconds; and with no other way in, nothing is gained by giving up early.
func (o Observation) AnswerLimit() time.Duration {
	if o.Kind.Traits().HookOnly {
		return SlowAnswerLimit
	}
	return AnswerLimit
}

// Cwd returns the folder of the shell in front, as far as that is known. A shell without the hook reports it only with its marks.
func (o Observation) Cwd() string {
	if o.Occupant == Unhooked {
		return cmp.Or(o.Front.Cwd, o.Shell.Cwd)
	}
	return cmp.Or(o.Shell.Cwd, o.Front.Cwd)
}
