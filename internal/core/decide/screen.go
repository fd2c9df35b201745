package decide

import (
	"slices"
	"strings"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/lazy"
)

// LastRow returns the row of the cursor, or where that is unknown the last one with text.
func LastRow(screen terminal.Screen) string {
	row := len(screen.Rows) - 1
	if screen.Cursor != nil {
		row = screen.Cursor.Row
	}
	if row < 0 || row >= len(screen.Rows) {
		return ""
	}
	return screen.Rows[row]
}

// LooksLikeQuestion guesses, where the cursor cannot be seen, whether it is still on a line. The line
// keeps the spaces that were printed. A question nearly always ends like this, and output seldom does.
func LooksLikeQuestion(line string) bool {
	return strings.TrimSpace(line) != "" && strings.ContainsAny(line[len(line)-1:], " :?>])")
}

// CursorAfterText reports whether the cursor seems to be right after text, as it does at a question.
func CursorAfterText(screen terminal.Screen) bool {
	if c := screen.Cursor; c != nil {
		return c.Column > 0 && c.Row < len(screen.Rows)
	}
	return LooksLikeQuestion(screen.LastLine)
}

var (
	// searchRow matches the search of emacs's keys, and zsh's of vi's keys. bash has the latter after its prompt.
	searchRow    = lazy.MustCompile(`^(?:\((?:failed )?(?:reverse-)?i-search\)|(?:failing )?(?:bck|fwd)-i-search:|[/?].*_$)`)
	bashViSearch = lazy.MustCompile(`[$#] [/?][\w.-]*$`)
)

// Searching reports whether the history search of bash, zsh or PowerShell is showing.
func Searching(screen terminal.Screen) bool {
	if len(screen.Rows) == 0 {
		return false
	}
	return searchRow.MatchString(screen.Rows[len(screen.Rows)-1]) || bashViSearch.MatchString(PromptOf(screen).Text)
}

// silentRead is fish's way to ask for a password, which it does in its line editor.
var silentRead = lazy.MustCompile(`\bread\s(?:[^;|]*\s)?(?:-[a-zA-Z]*s[a-zA-Z]*|--silent)\s`)

var passwordRow = lazy.MustCompile(`(?i)(?:\b(?:pass(?:word|phrase|code)|pin|secret|token|verification code)\b|` + translatedPassword + `).*[:：?›][ *•●]*$`)

// translatedPassword is for a host in another language. sudo's tag is the same in all of them.
const translatedPassword = `^\[sudo\]|\b(?:passwort|mot de passe|contraseña|senha|wachtwoord)\b|пароль|密码|パスワード`

var (
	pinentryField   = lazy.MustCompile(`(?i)\b(?:pass(?:word|phrase)|pin)\b.* [*_]{8,} *[│|x]$`)
	pinentryButtons = lazy.MustCompile(`<\w+> +<\w+> +[│|x]$`)
)

// showsPinentry spots the box in which gpg asks for a passphrase. Its process is the agent's child, and not in the job.
func showsPinentry(rows []string) bool {
	return slices.ContainsFunc(rows, pinentryField.MatchString) && slices.ContainsFunc(rows, pinentryButtons.MatchString)
}

// AsksPassword reports whether keys typed now would be taken as a password. The tty shows
// that for a plain local prompt. Behind ssh, or in a program that draws stars, only the text does.
func (o Observation) AsksPassword(screen terminal.Screen) bool {
	if screen.Alternate && showsPinentry(screen.Rows) {
		return true
	}
	if modes := o.Front.Modes; modes != nil && modes.Canonical {
		return modes.Password()
	}
	if o.Occupant == Remote {
		screen = InnerScreen(screen)
	}
	if screen.Alternate && (o.Occupant == Program || o.Occupant == Remote) { // an editor may be showing any text
		return strings.HasPrefix(o.Front.Program(), "pinentry")
	}
	if !CursorAfterText(screen) {
		return false
	}
	const reach = 3 // the command, a start mark, and the prompt
	above := strings.Join(screen.Rows[max(len(screen.Rows)-reach, 0):], " ")
	return passwordRow.MatchString(LastRow(screen)) || o.Process.Reporter && silentRead.MatchString(above)
}
