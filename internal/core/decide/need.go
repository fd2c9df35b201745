package decide

import (
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// A Need is what a job is waiting for.
type Need string

// The needs, as results name them.
const (
	Input      Need = "input"
	Password   Need = "password"
	Fullscreen Need = "fullscreen"
	Approval   Need = "approval"
)

// An Activity is what a session is doing.
type Activity struct {
	State ledger.State // Idle, Running or Waiting
	Need  Need
}

// ActivityOf says what a session is doing, from one look at it and its screen.
func ActivityOf(o Observation, screen terminal.Screen) Activity {
	switch {
	case o.Ledger.Last.AwaitsApproval():
		return Activity{ledger.Waiting, Approval}
	case o.Free(), o.Occupant == Unhooked && o.PromptIsBack(screen), o.Occupant == Settling && o.Shell.AtPrompt:
		return Activity{State: ledger.Idle}
	}
	if need := needOf(o, ledger.Record{}, screenDisplay(o, screen)); need != "" {
		return Activity{ledger.Waiting, need}
	}
	return Activity{State: ledger.Running}
}

// needOf says what the job seems to be waiting for at this moment. command is zero if the job is not the agent's.
func needOf(o Observation, command ledger.Record, v Display) Need {
	input, modes := o.Front.Input, o.Front.Modes
	switch {
	case command.ID != 0 && command.Started.IsZero(), v.PromptBack:
		return ""
	case command.Remote && o.PID() != command.Shell:
		return "" // its connection has ended, and the local shell's report is on its way
	case v.FarPrompt && command.ID != 0:
		return Input
	case o.ProgramStatus.Password():
		return Password
	case o.ProgramStatus.Blocked() && !v.Alternate && !v.Repainted:
		return Input
	case o.ProgramStatus.Working() && !v.Secret && input != tty.Reading && (modes == nil || !modes.Password()):
		return "" // unless a program that it has started plainly asks
	case v.Secret && v.Alternate:
		return Password // pinentry draws its box for a job that is waiting on gpg-agent
	case o.ProgramStatus.Blocked(), v.Alternate && (o.Raw() || input != tty.Working):
		return Fullscreen
	case v.Repainted && o.Raw() && (o.Occupant == Program || o.Occupant == Settling):
		return Fullscreen
	case modes != nil && modes.Password() && input != tty.Working && (input != tty.Unknown || v.CursorAfterText):
		return Password // where reading cannot be seen, echo that is off behind no prompt says nothing
	case v.Secret && o.Raw() && input != tty.Working:
		return Password
	case atInnerPrompt(o, command):
		return Input
	case o.Occupant == Hooked && o.Shell.AtPrompt:
		return ""
	case o.InputUnknown() && (o.likeness(v.Line) >= newPrompt || v.Menu && o.takesKeys()):
		return Input
	case o.InputUnknown():
		return ""
	case input == tty.Reading:
		return Input
	case input == tty.Polling && o.inREPL() && !v.CursorAfterText && !v.Menu:
		return "" // node listens for keys while a statement awaits something
	case input == tty.Polling && (v.CursorAfterText || o.Raw()):
		return Input // a dev server listens for shortcuts too, but leaves the tty as it was and asks nothing
	}
	return ""
}

// atInnerPrompt reports whether the command has started a shell, which is now at its prompt.
func atInnerPrompt(o Observation, command ledger.Record) bool {
	return o.Occupant == Unhooked && (!command.Marked || o.PID() != command.Shell)
}

// Interactive reports whether what is in front looks like something that one types into.
func Interactive(o Observation, screen terminal.Screen) bool {
	activity := ActivityOf(o, screen)
	return activity.State == ledger.Waiting && activity.Need != Approval ||
		activity.State == ledger.Running && (o.Raw() || o.InputUnknown() && CursorAfterText(screen))
}
