package decide

import (
	"slices"
	"strings"

	"termbridge/internal/core/terminal"
)

// WorksByLines reports whether a job only adds lines, as a debugger or a REPL does, so that
// what is new says all. A full-screen program or a menu has to be seen whole.
func WorksByLines(o Observation, screen terminal.Screen) bool {
	last := len(screen.Rows) - 1
	switch {
	case screen.Alternate, screen.Repainted:
		return false
	case screen.Cursor != nil && screen.Cursor.Row < last:
		return false
	case o.Raw() && screen.Selected != "":
		return false
	case o.Raw() && len(screen.Highlighted) > 0 && screen.Highlighted[len(screen.Highlighted)-1] == last:
		return false
	}
	// A program that takes single keys and shows no prompt is a menu, unless it is a REPL at work.
	return !o.Raw() || CursorAfterText(screen) || o.inREPL()
}

// Selection returns what a result says of a menu: the text of its selection, "unknown" if
// one may be showing and styles cannot be seen, or "".
func Selection(o Observation, screen terminal.Screen) string {
	_, atPrompt := o.AsPrompt(UnfinishedLine(screen))
	atLinePrompt := atPrompt || o.inREPL()
	switch {
	case o.Free(), !o.Raw() && o.Front.Modes != nil:
		return ""
	case screen.Cursor != nil:
		return screen.Selected
	case screen.Alternate, o.takesKeys() && (!atLinePrompt || showsMenu(screen)), o.mayRelay() && showsMenu(screen):
		return UnknownSelection
	}
	return ""
}

// UnknownSelection stands for a selection that cannot be seen.
const UnknownSelection = "unknown"

// FirstNewRow returns the row of after at which before ended, if after is before with more
// added and some rows scrolled off. With enter, that row cannot be the last unless it has changed.
func FirstNewRow(before, after []string, enter bool) (row int, ok bool) {
	if len(before) == 0 {
		return 0, false
	}
	above, prompt := before[:len(before)-1], before[len(before)-1]
	// At least one whole row must remain, or any screen that starts like the prompt would do.
	for scrolled := range max(len(above), 1) {
		kept := above[scrolled:]
		row = len(kept)
		if row >= len(after) || !slices.Equal(kept, after[:row]) || !strings.HasPrefix(after[row], prompt) {
			continue
		}
		if unchanged := row == len(after)-1 && after[row] == prompt; !unchanged {
			return row, true
		}
		if !enter {
			break
		}
	}
	return 0, false
}
