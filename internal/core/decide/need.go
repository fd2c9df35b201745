package decide

import (
	"slices"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
	"termbridge/internal/text/lazy"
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
	echoOff := modes != nil && modes.Password()
	plainlyAsks := v.AsksPassword || input == tty.Reading || echoOff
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
	case o.ProgramStatus.Working() && !plainlyAsks: // a program that it has started may ask all the same
		return ""
	case v.AsksPassword && v.Alternate:
		return Password // pinentry draws its box for a job that is waiting on gpg-agent
	case o.ProgramStatus.Blocked(), v.Alternate && (o.Raw() || input != tty.Working):
		return Fullscreen
	case v.Repainted && o.Raw() && (o.Occupant == Program || o.Occupant == Settling):
		return Fullscreen
	case echoOff && input != tty.Working && (input != tty.Unknown || v.CursorAfterText):
		return Password // where reading cannot be seen, it takes a prompt as well as no echo
	case v.AsksPassword && o.Raw() && input != tty.Working:
		return Password
	case atInnerPrompt(o, command):
		return Input
	case o.Occupant == Hooked && o.Shell.AtPrompt:
		return ""
	case o.InputUnknown() && (o.promptCertainty(v.Line) >= newPrompt || v.Menu && o.takesKeys()):
		return Input
	case o.mayRelay() && v.PlainlyAsks && !v.FarPrompt:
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
	if activity.State == ledger.Running {
		return o.Raw() || o.InputUnknown() && CursorAfterText(screen)
	}
	return activity.State == ledger.Waiting && activity.Need != Approval
}

// MayBeAsking reports whether a silent job seems to want input. quiet is how long the screen has been the same.
// With no command under way behind ssh or in tmux, what looks like a question is a shell's prompt.
func MayBeAsking(o Observation, screen terminal.Screen, quiet time.Duration) bool {
	atFarPrompt := (o.Occupant == Remote || o.Occupant == Multiplexer) && !o.Ledger.Last.Open()
	return !atFarPrompt && Watch{display: screenDisplay(o, screen)}.mayBeAsking(o, quiet)
}

var (
	// shortcutRow matches how a watcher or a dev server offers its keys, or says that it is idle:
	// "Press w to show more", "press h + enter to show help", "[x] to exit", "Waiting for file changes".
	shortcutRow = lazy.MustCompile(`(?i)(?:\b(?:press|hit) \S+(?: \+ enter)?|\[\w\]) (?:to|for) (?:show|quit|exit|stop|trigger|re-?run|restart|reload|help)\b|` +
		`\b(?:waiting|watching) for (?:\w+ )?changes\b`)
	// awaitsKey matches a row that asks for a key before the work goes on.
	awaitsKey = lazy.MustCompile(`(?i)\?|\b(?:any key|continue|confirm|proceed|accept)\b`)
	namesKey  = lazy.MustCompile(`(?i)\b(?:press|hit|enter|choose|select)\b`)
)

// OffersShortcuts reports whether a screen ends in a list of keys that nobody has to press, as that of jest --watch does.
// A few lines of a log may follow the list, if they ask nothing.
func OffersShortcuts(screen terminal.Screen) bool {
	const reach = 8
	if last := screen.LastLine; shortcutRow.MatchString(last) {
		return !awaitsKey.MatchString(last)
	}
	if CursorAfterText(screen) || showsMenu(screen) {
		return false
	}
	for _, row := range slices.Backward(screen.Rows[max(len(screen.Rows)-reach, 0):]) {
		if shortcutRow.MatchString(row) {
			return !awaitsKey.MatchString(row)
		} else if awaitsKey.MatchString(row) || namesKey.MatchString(row) {
			return false
		}
	}
	return false
}
