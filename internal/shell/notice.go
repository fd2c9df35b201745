package shell

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// A command that waits for approval has a notice above its prompt. A line editor shows only as much of a line
// as fits the screen, and zsh and fish keep the rest out of the scrollback too. So the notice of a tall command
// starts with a copy of it.

// reviewLines is the most lines that the user is asked to review. iTerm2 keeps 1,000 rows of scrollback by default.
const reviewLines = 400

// reminderStart begins the comment that ends a tall command on the line.
const reminderStart = "\n# termbridge: "

// reviewable reports whether a person who reads a command on a terminal sees all that would run, in its order.
func reviewable(command string) bool {
	reorders := func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }
	return fitsLine(command) && strings.Count(command, "\n") < reviewLines && !strings.ContainsFunc(command, reorders)
}

// Tall reports whether a line editor may be unable to show all of a command on a screen of this size.
// Half of the screen is left for the prompt, its indent and the notice.
func Tall(command string, cols, rows int) bool {
	needed := 0
	for line := range strings.SplitSeq(command, "\n") {
		cells := 0
		for _, r := range line {
			cells += mostCells(r)
		}
		needed += 1 + cells/cols
	}
	return needed > max(rows/2, 1)
}

// mostCells is the most that any line editor takes to draw a character.
func mostCells(r rune) int {
	switch {
	case !unicode.IsGraphic(r), unicode.IsMark(r):
		return 8 // a tab stop, or zsh's <200b>
	case r > unicode.MaxASCII:
		return 2
	}
	return 1
}

// A Notice tells the user about a command that waits for their Enter.
type Notice struct {
	Command string
	Rule    string // empty under --confirm
	Tall    bool
}

func (n Notice) sentence() string {
	const ruleRoom = 80
	rule := strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, n.Rule)
	if rule != "" {
		rule = fmt.Sprintf("rule: %.*s", ruleRoom, rule)
	}
	return fmt.Sprintf("The agent asks to run this (%s).", cmp.Or(rule, "--confirm"))
}

const noticeKeys = "Enter runs it, Ctrl-C declines."

// Lines returns what is shown above the prompt.
func (n Notice) Lines() (lines []string) {
	if n.Tall {
		lines = append([]string{"termbridge: The agent's command, in full:"}, strings.Split(n.Command, "\n")...)
	}
	return append(lines, "termbridge: "+n.sentence(), "termbridge: "+noticeKeys)
}

// Reminder returns a comment for the end of a tall command, which pushes the notice off the screen.
func (n Notice) Reminder() string {
	if !n.Tall {
		return ""
	}
	return reminderStart + n.sentence() + " Scroll up to read all of it. " + noticeKeys
}

// withoutReminder undoes the adding of a Reminder, unless the user has typed further lines behind it.
func withoutReminder(line string) string {
	at := strings.LastIndex(line, reminderStart)
	if at < 0 || strings.Contains(line[at+1:], "\n") {
		return line
	}
	return line[:at]
}

// Post leaves a notice for the hook to show with the next command that it loads in ModeConfirm.
func (h Hook) Post(n Notice) error {
	return os.WriteFile(filepath.Join(h.Dir, "notice"), []byte(strings.Join(n.Lines(), "\n")+"\n"), 0o600)
}
