// Package decide makes the decisions: who has the keyboard, whether a line is empty, and what a wait
// does next. It does no I/O and reads no clock, so each rule can be tested as a row in a table.
// Package monitor gathers what it decides from.
package decide

import (
	"cmp"
	"slices"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// An Occupant is what would receive a keystroke.
type Occupant int

// The occupants.
const (
	Program     Occupant = iota
	Hooked               // a shell at its prompt, whose hook can load a command
	Unhooked             // a local shell at its prompt, without such a hook
	Remote               // ssh or the like, with who knows what behind it
	Multiplexer          // tmux or screen
	Settling             // a shell on its way to a prompt
)

// An Observation is one look at a terminal.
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

// Process holds what the system says of the foreground job's leader, if that is a shell.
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

// InMarked reports whether what is in front is the shell that is in the middle of the agent's marked command.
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

// hookUsable reports whether the hook that last reported can load a command. One that missed
// its key is given up on, unless the shell cannot be used without it.
func (o Observation) hookUsable() bool {
	return o.Shell.Keys && (o.Shell.Hook != o.Ledger.UnresponsiveHook || o.Shell.Kind.Traits().HookOnly)
}

// AnswerLimit is how long the shell in front may take to answer its hook's key or line. PowerShell reads
// keys at once, and may then compile for seconds; and with no other way in, nothing is gained by giving up early.
func (o Observation) AnswerLimit() time.Duration {
	if o.Kind.Traits().HookOnly {
		return SlowAnswerLimit
	}
	return AnswerLimit
}

// HookAtPrompt reports whether the shell that last reported a prompt is in front. Classify then needs no Process.
func (o Observation) HookAtPrompt() bool {
	return o.hookUsable() && o.Shell.AtPrompt && o.PID() == o.Shell.PID()
}

// Classify says who has the keyboard, and if it is a shell, of what kind.
func Classify(o Observation) (Occupant, shell.Kind) {
	occupant, kind := classifyJob(o)
	if occupant == Unhooked && o.NeedsScreen() {
		o.Kind = kind
		return confirmPrompt(o), kind
	}
	return occupant, kind
}

func classifyJob(o Observation) (Occupant, shell.Kind) {
	state, front := o.Shell, o.Front
	switch {
	case o.hookUsable() && state.AtPrompt && o.widgetInFront():
		return Program, ""
	case o.HookAtPrompt() && (len(front.Job) == 0 || front.Editing()):
		return Hooked, state.Kind
	case o.HookAtPrompt():
		return Settling, state.Kind
	case len(front.Job) == 0:
		return classifyUnseen(o)
	}
	leader := front.Job[0]
	kind := shell.Interactive(leader.Args)
	switch {
	case kind == "" && (shell.Multiplexer(leader.Name()) || shell.Multiplexer(front.Program()) && o.Raw()):
		return Multiplexer, ""
	case kind == "" && relays(front):
		return Remote, ""
	case shell.Foreign(front.Program()) && o.Raw():
		return Program, ""
	case kind == "" && (o.hookUsable() && state.AtPrompt || o.Starting()):
		return Settling, "" // part of a theme, or of the startup files
	case kind == "":
		return Program, ""
	case o.hookUsable() && o.Process.Reporter:
		// The shell itself is running a builtin. If a line editor is on, either that is "read -e", or
		// the user's last command removed the hook. The hook's key is safe in both, and tells which.
		if front.Editing() && !o.Ledger.Last.Open() && !kind.Traits().AlwaysEditing {
			return Hooked, kind
		}
		return Program, ""
	case state.PID() != leader.PID && o.Process.Launched, len(front.Job) > 1 && !front.Editing(), !hasPromptModes(o, kind):
		return Settling, kind
	}
	return Unhooked, kind
}

// widgetInFront reports whether a key binding has started a program, as fzf's Ctrl-R does. The shell
// reports nothing of that, and may lead the job. But its own line editor, like a theme's programs, leaves Ctrl-C a signal.
func (o Observation) widgetInFront() bool {
	program := o.Front.Program()
	isWidget := len(o.Front.Job) > 0 && shell.KindOf(program) == "" && !shell.Multiplexer(program) && !hasConnector(o.Front)
	return isWidget && o.Raw() && !o.Front.Modes.Signals && !o.Shell.Kind.Traits().AlwaysEditing
}

// classifyUnseen is for a terminal that shows no foreground job, where the shell's reports are all we have.
func classifyUnseen(o Observation) (Occupant, shell.Kind) {
	switch state := o.Shell; {
	case state.Kind.Traits().EchoesPrompts && state.AtPrompt:
		return Unhooked, state.Kind
	case o.Starting(), o.Front.Modes != nil: // a tty has no job for an instant after each one ends
		return Settling, ""
	case state.Hook != "" && o.Terminal.OwnsPTY:
		return Program, ""
	}
	return Remote, ""
}

// hasPromptModes reports whether an interactive shell's tty is set as it is at a prompt.
func hasPromptModes(o Observation, kind shell.Kind) bool {
	front := o.Front
	if front.Editing() {
		return true
	}
	saysSo := o.Shell.AtPrompt && !o.Shell.Keys && o.Shell.PID() == o.PID() && front.Input == tty.Reading
	noEditor := kind.Traits().NoEditor || slices.Contains(front.Job[0].Args, "--noediting") || saysSo
	return noEditor && front.Modes.Canonical && front.Modes.Echo && front.Input != tty.Working && o.Process.ReadsTTY
}

// NeedsScreen reports whether the shell's last prompt may be one that a script has echoed. Only the screen tells.
func (o Observation) NeedsScreen() bool {
	hasChild := o.Front.Child != "" && shell.KindOf(o.Front.Child) != o.Shell.Kind
	return o.Shell.Kind.Traits().EchoesPrompts && o.Shell.AtPrompt && (o.InMarked() || hasChild)
}

func confirmPrompt(o Observation) Occupant {
	switch {
	case o.InMarked() && o.PromptIsBack(o.Screen):
		return Unhooked
	case o.InMarked():
		return Program
	case o.showsPrompt(o.Screen):
		return Unhooked // the child is a window, or in the background
	}
	return Settling
}

// Cwd returns the folder of the shell in front, as far as that is known. A shell without the hook reports it only with its marks.
func (o Observation) Cwd() string {
	if o.Occupant == Unhooked {
		return cmp.Or(o.Front.Cwd, o.Shell.Cwd)
	}
	return cmp.Or(o.Shell.Cwd, o.Front.Cwd)
}
