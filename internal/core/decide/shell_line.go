package decide

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// This file judges a prompt's line by looking at it, for shells that have no hook to ask.

// A LineState is how sure we can be that nobody has typed at a prompt.
type LineState int

// The states, from the surest.
const (
	Empty      LineState = iota
	Unfamiliar           // nothing suggests typing, but it does not end as prompts do
	Doubtful             // it could be text, a question, or the middle of a command
	Occupied             // text follows a prompt that we know
)

// A Prompt is the line on which the cursor stands.
type Prompt struct {
	// Text is what is left of the cursor, with its spaces. Where the cursor
	// cannot be seen it is the last line, less a prompt on the right.
	Text string
	// Followed is set when other text is right of the cursor, or below it.
	Followed bool
	Above    []string
	// Folder is the last part of the shell's working directory, or "" where that is not known.
	Folder string
}

// promptGap is the least blank space that sets text apart from a prompt.
const promptGap = "      "

// rightPrompt is text that stands apart at the end of a row.
var rightPrompt = lazy.MustCompile(promptGap + ` *\S.*$`)

// PromptOf finds the line that keys would be typed on.
func PromptOf(screen terminal.Screen) Prompt {
	row := LastRow(screen)
	c := screen.Cursor
	if c == nil {
		text := screen.LastLine
		// A shell fills the row of an unfinished line with spaces, and the terminal joins the prompt to it.
		if above, ok := strings.CutSuffix(strings.TrimRight(text, " "), row); ok && strings.HasSuffix(above, promptGap) {
			text = text[len(above):]
		}
		if at := rightPrompt.FindStringIndex(text); at != nil && at[0] > 0 {
			text = text[:at[0]+1]
		}
		return Prompt{Text: text, Above: screen.Rows[:max(len(screen.Rows)-1, 0)]}
	}
	left := ansi.Truncate(row, c.Column, "")
	right := strings.TrimPrefix(row, left)
	left += strings.Repeat(" ", c.Column-ansi.StringWidth(left))
	if wrapped, ok := strings.CutSuffix(strings.TrimRight(screen.LastLine, " "), row); ok && c.Row == len(screen.Rows)-1 {
		left = wrapped + left
	}
	return Prompt{
		Text:     left,
		Followed: rightPrompt.ReplaceAllString(right, "") != "" || c.Row < len(screen.Rows)-1,
		Above:    screen.Rows[:min(c.Row, len(screen.Rows))],
	}
}

// Visible reports whether there is a prompt yet. A command's end mark comes a moment before it.
func (p Prompt) Visible() bool {
	_, mark := shell.ParseMark(p.Text)
	return strings.TrimSpace(p.Text) != "" && !mark
}

// JudgeLine says whether the line of a shell of this kind is empty. known is how its empty line looked before, or "".
func JudgeLine(p Prompt, kind shell.Kind, known string) LineState {
	line := strings.TrimSpace(p.Text)
	spaced := strings.HasSuffix(p.Text, " ")
	switch {
	case line == "" || p.Followed || followsUnfinished(p.Above, line):
		return Doubtful
	case line == known, spaced && ohMyZsh.MatchString(line):
		return Empty
	case known != "" && strings.HasPrefix(line, known+" "):
		return Occupied
	case shell.Continues(kind, line), answersRead(p.Above, line):
		return Doubtful
	case spaced && sameTheme(line, known) && (!isQuestion(line) || endsAtFolder(line, p.Folder)):
		return Empty
	case isQuestion(line):
		return Doubtful
	case spaced && (onlyEndsPrompt.MatchString(line) || folderAndArrow.MatchString(line)):
		return Empty
	case textAfterSign.MatchString(line):
		// Some prompts have several parts. People seldom pause after typing "$ " or "% ", but do after "> ".
		signLast := endsInSign(line) && !strings.HasSuffix(line, ">")
		if spaced && (signLast || endsAtFolder(line, p.Folder)) {
			return Unfamiliar
		}
		return Doubtful
	case endsInSign(line) && !strings.HasSuffix(line, " >"):
		return Empty
	case spaced:
		return Unfamiliar
	}
	return Doubtful
}

// isQuestion reports whether a line editor's prompt is a question, as from read -e.
func isQuestion(line string) bool {
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "?") || line == "read>"
}

var readCommand = lazy.MustCompile(`\b(?:read|vared)\s.*`)

// answersRead reports whether the line is a prompt that the command above it asked for.
func answersRead(above []string, line string) bool {
	return len(above) > 0 && strings.Contains(readCommand.FindString(above[len(above)-1]), line)
}

var commandRow = lazy.MustCompile(`(?s)^[^\n]*?[$%#>❯λ] (.*)`)

// followsUnfinished spots a continuation prompt of the user's own making, by the unfinished command above it.
func followsUnfinished(above []string, prompt string) bool {
	if strings.Contains(prompt, " ") || strings.ContainsAny(prompt, "$#%❯➜λ") {
		return false
	}
	var text string
	for _, row := range slices.Backward(above) {
		rest, continued := strings.CutPrefix(row, prompt)
		text = rest + "\n" + text
		if !continued {
			break
		}
	}
	switch end := strings.TrimSpace(text); {
	case strings.HasSuffix(end, "^C"):
		return false
	case strings.HasSuffix(end, `\`), strings.HasSuffix(end, " |"), strings.HasSuffix(end, "&&"):
		return true
	}
	command := commandRow.FindStringSubmatch(text)
	return command != nil && shell.Unfinished(command[1])
}

// NobodyTyped reports whether nobody can have left anything on the line since it was last known to be empty.
func (o Observation) NobodyTyped() bool {
	counted := o.Terminal.OwnsPTY && o.UserKeys == o.Ledger.Last.UserKeys
	return !o.Ledger.LineUnfinished && (counted || o.Terminal.ForAgent && o.Starting())
}

// KnownPrompt returns how the empty line of the shell in front looked before, or "".
func (o Observation) KnownPrompt() string {
	if o.Ledger.Unhooked.PID != o.PID() {
		return ""
	}
	return strings.TrimSpace(o.Ledger.Unhooked.Prompt)
}

// JudgePrompt says whether the prompt's line is empty, from its looks and from who can have typed there.
func (o Observation) JudgePrompt(screen terminal.Screen) LineState {
	p, known := PromptOf(screen), o.KnownPrompt()
	if o.Occupant == Unhooked && o.Cwd() != "" {
		p.Folder = filepath.Base(o.Cwd())
	}
	state := JudgeLine(p, o.Kind, known)
	switch {
	case o.atOwnPrompt(screen):
		return Empty
	case !o.NobodyTyped() || !p.Visible():
	case known != "" && strings.HasSuffix(strings.TrimSpace(p.Text), known): // after output that ended in mid-line
		return Empty
	case state == Unfamiliar, state == Doubtful && o.Occupant != Remote: // a far program may be asking
		return Empty
	}
	return state
}

// PromptIsBack reports whether the shell that took a marked command is showing its prompt again,
// though no end mark came. The user may already be typing at it.
func (o Observation) PromptIsBack(screen terminal.Screen) bool {
	row, last, known := strings.TrimSpace(LastRow(screen)), o.Ledger.Last, o.KnownPrompt()
	if o.PID() != last.Shell || screen.Alternate {
		return false
	}
	typedAt := known != "" && strings.HasPrefix(row, known+" ")
	moved := known != "" && endsInSign(row) && row[len(row)-1] == known[len(known)-1] && !shell.Continues(o.Kind, row) // to another folder
	if known != "" && row == known || o.atOwnPrompt(screen) {
		return true
	}
	return o.interrupted(screen) && (typedAt || moved)
}

// interrupted reports whether the last command has been sent Ctrl-C, by the agent or by the user.
func (o Observation) interrupted(screen terminal.Screen) bool {
	const reach = 4
	return o.Ledger.Last.Interrupted || strings.Contains(strings.Join(screen.Rows[max(len(screen.Rows)-reach, 0):], ""), "^C")
}

// atOwnPrompt reports whether the cursor is right after cmd's usual prompt, the folder and a >.
func (o Observation) atOwnPrompt(screen terminal.Screen) bool {
	return o.Kind.Traits().EchoesPrompts && LastRow(screen) != "" && strings.HasSuffix(joinedRows(screen), o.Shell.Cwd+">")
}

// showsPrompt reports whether the last line starts with the shell's own prompt, whatever has been typed after it.
func (o Observation) showsPrompt(screen terminal.Screen) bool {
	known := o.Ledger.Unhooked.Prompt
	return strings.Contains(joinedRows(screen), o.Shell.Cwd+">") || known != "" && strings.HasPrefix(LastRow(screen), known)
}

// joinedRows returns the cursor's row, after as many rows as a long path may have wrapped from.
func joinedRows(screen terminal.Screen) string {
	const reach = 3
	if LastRow(screen) == "" || screen.Cursor == nil {
		return LastRow(screen)
	}
	row := screen.Cursor.Row
	return strings.Join(screen.Rows[max(row-reach, 0):row+1], "")
}
