package decide

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"termbridge/internal/text/lazy"
)

// This file knows what shell prompts look like. Each line here is without its trailing spaces.

const (
	// promptSign matches a character that may end a prompt, and shellOnlySign one that seldom does anything else.
	promptSign    = `[$%#>:❯➜λ»\x{e0b0}]`
	shellOnlySign = `[$%#❯]`
	// ohMyZshPrompt is that framework's default, which has its sign in front. conda and venv put their names before it.
	ohMyZshPrompt = `^(?:\(\S+\) +)*➜  \S+(?: git:\(\S+\))?(?: ✗)?`
)

var (
	ohMyZsh = lazy.MustCompile(ohMyZshPrompt + `$`)
	// textAfterSign finds something after what may be the end of a prompt.
	textAfterSign      = lazy.MustCompile(promptSign + ` +\S`)
	textAfterShellSign = lazy.MustCompile(shellOnlySign + ` `)
	// onlyEndsPrompt matches a line that ends in a sign which nobody types, or in a shell's sign with no earlier one but a colon.
	onlyEndsPrompt = lazy.MustCompile(`[❯❱›\p{Co}]$|^[^$%#>❯➜λ»\p{Co}]*(?:[$#]| %)$`)
	// folderAndArrow matches "me@box ~/src (main) >", which has no word that could be a command.
	folderAndArrow = lazy.MustCompile(`^(?:(?:\S+@\S+|\(\S+\)|\[\S+\]) +)*(?:\S+:)?[~/][^\s$%#>]*(?: +[(\[]\S+)* +>$`)
	// afterFolder matches what themes put after the folder: a branch, and symbols.
	afterFolder = lazy.MustCompile(`^[^\w\s]*(?: +(?:on|main|master|\S*[(\[]\S*|[^\w\s]+))*$`)
	// promptSigns finds the parts of a prompt that stay the same from one folder to the next.
	promptSigns = lazy.MustCompile(promptSign + `(?: |$)`)
)

// endsInSign reports whether a line ends the way shell prompts do, and questions do not.
func endsInSign(line string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(line))
	return strings.ContainsRune("$#%>λ»❯❱›", last) || last != utf8.RuneError && unicode.In(last, unicode.So, unicode.Co)
}

// sameTheme reports whether a line is a known prompt with another folder, branch or time in it.
// Text that was typed after a prompt would either end without a sign or add one.
func sameTheme(line, known string) bool {
	endsAlike := known != "" && line[len(line)-1] == known[len(known)-1] && (endsInSign(line) || isQuestion(line))
	redirects := strings.HasSuffix(line, " >") != strings.HasSuffix(known, " >")
	return endsAlike && !redirects && slices.Equal(promptSigns.FindAllString(line, -1), promptSigns.FindAllString(known, -1))
}

// endsAtFolder reports whether a line names the shell's folder, or home, and has no more than a theme's decoration after that.
func endsAtFolder(line, folder string) bool {
	for _, name := range []string{folder, "~"} {
		before, after, found := strings.Cut(line, name)
		if found && name != "" && !textAfterShellSign.MatchString(before) && afterFolder.MatchString(after) {
			return true
		}
	}
	return false
}
