package shell

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Joined is all that first contact leaves on the screen, dimmed, behind the prompt that it was typed at.
const Joined = "# termbridge has joined"

// Contact writes the hook's files, and returns the keys that load it in a running shell that shows prompt.
// editing says whether a line editor has the tty. The keys are for one write, which nobody's keys can come
// between. In a shell that PutsAside, text that the user typed just before is back on the line at the next
// prompt, ahead of what they type just after, and $? is as it was.
func (h Hook) Contact(kind Kind, editing bool, prompt string) (string, error) {
	hook, err := h.write(kind)
	if err != nil {
		return "", err
	}
	name := "contact." + kind.Traits().Suffix
	path := filepath.Join(h.Dir, name)
	keys := kind.dialect().contact(path, editing)
	quote := kind.dialect().quote
	if kind.IsPowerShell() {
		quote = powerShellString
	}
	text := embedded(name, "@HOOK@", quote(hook), "@PROMPT@", quote(prompt), "@JOINED@", quote(Joined), "@WIDTHS@", echoWidths(prompt, keys))
	return keys, os.WriteFile(path, []byte(text), 0o600)
}

// unechoed removes the keys of a contact line that only move the cursor, and makes each Enter a newline.
var unechoed = strings.NewReplacer(toLineStart, "", homeKey+InsertMode, "", homeKey, "", restoreKey, "", quoteNext, "", "\r", "\n")

// echoWidths lists the width of each line that keys take up behind a prompt, so that the shell can erase
// them. A continuation prompt is not counted. Too few rows leave some of our text, but too many would take the user's.
func echoWidths(prompt, keys string) string {
	var widths []string
	for line := range strings.Lines(prompt + unechoed.Replace(keys)) {
		widths = append(widths, strconv.Itoa(ansi.StringWidth(line)))
	}
	return strings.Join(widths, " ")
}
