package decide

import (
	"hash/crc32"
	"strings"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
)

// A Display is what a job is showing. Two are equal when nothing has changed.
type Display struct {
	Digest uint32
	// AboveLastLine is a checksum or length of all but the last line, so it changes with each new question.
	AboveLastLine   int
	CursorAfterText bool
	// Line is the unfinished last line, and Menu is set when a menu or a wizard's question shows.
	Line      string
	Menu      bool
	Alternate bool
	Repainted bool
	// PlainlyAsks is set when the screen alone shows that a menu or a question has not been answered.
	PlainlyAsks bool
	// PromptBack is set when a shell without the hook shows its prompt again, and EmptyPrompt if nothing is typed there.
	PromptBack, EmptyPrompt bool
	// FarPrompt is set when a shell behind ssh or the like is at an empty prompt.
	FarPrompt bool
	// AsksPassword is set when keys would be taken as a password.
	AsksPassword bool
	// Matched is set when the text that the call waits for is there.
	Matched bool
}

func screenDisplay(o Observation, screen terminal.Screen) Display {
	farPrompt := o.AtFarPrompt(screen)
	if o.InFarCommand() && o.Ledger.Last.ScreenOnly {
		screen = InnerScreen(screen)
	}
	text := strings.Join(screen.Rows, "\n")
	return Display{
		FarPrompt:       farPrompt && !o.Ledger.Last.Leaves,
		Digest:          crc32.ChecksumIEEE([]byte(text)),
		AboveLastLine:   int(crc32.ChecksumIEEE([]byte(strings.TrimSuffix(text, LastRow(screen))))),
		Line:            UnfinishedLine(screen),
		Menu:            showsMenu(screen),
		PlainlyAsks:     plainlyAsks(screen),
		CursorAfterText: CursorAfterText(screen),
		Alternate:       screen.Alternate,
		Repainted:       screen.Repainted,
		AsksPassword:    o.AsksPassword(screen),
	}
}

// awaitsPrompt reports whether a command's end mark may have been lost, so that only its shell's prompt can show the end.
func awaitsPrompt(o Observation, command ledger.Record) bool {
	return command.Marked && o.PID() == command.Shell && (o.Occupant == Unhooked || o.Occupant == Remote)
}

// DisplayNeedsScreen reports whether a command's own output is not enough for a Display.
func DisplayNeedsScreen(o Observation, command ledger.Record) bool {
	return command.ID == 0 || o.Raw() || o.Front.Modes == nil || awaitsPrompt(o, command)
}

// DisplayOf makes a Display of the screen.
func DisplayOf(o Observation, command ledger.Record, screen terminal.Screen) Display {
	v := screenDisplay(o, screen)
	if awaitsPrompt(o, command) {
		screen = InnerScreen(screen)
		// Behind ssh, the same prompt may be that of a shell which the command has started.
		v.PromptBack = o.PromptIsBack(screen) && (o.Occupant == Unhooked || o.interrupted(screen) && !o.Ledger.Far.Keys)
		v.EmptyPrompt = strings.TrimSpace(LastRow(screen)) == o.KnownPrompt()
	}
	return v
}
