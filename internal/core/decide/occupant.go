// Package decide makes the decisions: who has the keyboard, whether a line is empty, and what a wait
// does next. It does no I/O and reads no clock, so each rule can be tested as a row in a table.
// Package monitor gathers what it decides from.
package decide

import (
	"slices"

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

// hookUsable reports whether the hook that last reported can load a command. One that did not
// answer its key is given up on, unless the shell cannot be used without it.
func (o Observation) hookUsable() bool {
	return o.Shell.Keys && (o.Shell.Hook != o.Ledger.UnresponsiveHook || o.Shell.Kind.Traits().HookOnly)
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
	isMultiplexer := shell.Multiplexer(leader.Name()) || shell.Multiplexer(front.Program()) && o.Raw()
	promptExpected := o.hookUsable() && state.AtPrompt || o.Starting()
	hookPending := state.PID() != leader.PID && o.Process.Launched
	switch {
	case kind == "" && isMultiplexer:
		return Multiplexer, ""
	case kind == "" && relays(front):
		return Remote, ""
	case shell.Foreign(front.Program()) && o.Raw():
		return Program, ""
	case kind == "" && promptExpected:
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
	case hookPending, len(front.Job) > 1 && !front.Editing(), !hasPromptModes(o, kind):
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
	reportsNoEditor := o.Shell.AtPrompt && !o.Shell.Keys && o.Shell.PID() == o.PID() && front.Input == tty.Reading
	noEditor := kind.Traits().NoEditor || slices.Contains(front.Job[0].Args, "--noediting") || reportsNoEditor
	return noEditor && front.Modes.Canonical && front.Modes.Echo && front.Input != tty.Working && o.Process.ReadsTTY
}

// NeedsScreen reports whether the shell's last prompt may be one that a script has echoed. Only the screen tells.
func (o Observation) NeedsScreen() bool {
	hasChild := o.Front.Child != "" && shell.KindOf(o.Front.Child) != o.Shell.Kind
	return o.Shell.Kind.Traits().EchoesPrompts && o.Shell.AtPrompt && (o.InMarked() || hasChild)
}

// confirmPrompt checks on the screen that a prompt which cmd has reported is its own.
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

func hasConnector(front tty.Front) bool {
	return slices.ContainsFunc(front.Job, func(p tty.Process) bool { return shell.Connector(p.Name()) })
}

// relays reports whether the job may pass keys on to something we cannot see. Many a local
// program sets the same modes as ssh does, so this only lets the agent say that there is a shell behind it.
func relays(front tty.Front) bool {
	if shell.Foreign(front.Program()) {
		return false
	}
	return front.Modes != nil && front.Modes.Relaying() || hasConnector(front)
}

// KnownRemote reports whether keys are known to leave this machine, as they do not for git's ssh or for docker build.
func (o Observation) KnownRemote() bool {
	return o.Occupant == Remote && (len(o.Front.Job) == 0 || o.Raw() && hasConnector(o.Front))
}
