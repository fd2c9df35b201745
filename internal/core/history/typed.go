package history

import (
	"strings"

	"termbridge/internal/text/lazy"
)

// A command is often not on the screen as the shell has recorded it. A line editor breaks a long line and
// indents a block, bash joins the lines of a loop with semicolons, and history expansion replaces a !!.

// rows are those that a command takes on the screen, from the one with the prompt.
type rows struct{ first, last int }

// layout are the characters in which the two may differ.
const layout = " \t\n;\\"

// continuation matches the usual prompts for a command's later lines, such as "> " and zsh's "for> ".
var continuation = lazy.MustCompile(`^(?:[a-z -]*>+|[∙·…→]|\.\.\.)(?: |$)`)

// typedAt returns the nearest rows above a line that show text after a prompt.
func (s *scrollback) typedAt(text string, below int) (rows, bool) {
	text = strings.TrimRight(text, layout)
	firstLine, _, several := strings.Cut(text, "\n")
	for i := below - 1; i >= 0 && text != ""; i-- {
		if first, ok := s.endsOn(i, text); ok {
			return rows{first, i}, true
		}
		if !several {
			continue
		}
		// The later lines may have a prompt of the user's own making.
		if first, ok := s.endsOn(i, firstLine); ok {
			return rows{first, min(i+strings.Count(text, "\n"), below-1)}, true
		}
	}
	return rows{}, false
}

// endsOn reads text backwards from the end of a row, and returns the row of the prompt that it starts at.
func (s *scrollback) endsOn(last int, text string) (first int, ok bool) {
	for i := last; i >= 0; i-- {
		line := s.lines[i]
		for _, shown := range []string{line, withoutRight(line)} {
			before, rest := cutCommonEnd(shown, text)
			before = strings.TrimSuffix(before, `\`) // as in \ls
			switch {
			case rest != "":
			case s.isPromptOf(line, before):
				s.learn(prompt(before))
				return i, true
			case before == "" && i > 0 && s.continuesBelow(s.lines[i-1], i < last):
				return i - 1, true
			}
		}
		if _, rest := cutCommonEnd(line, text); i == last && len(rest) >= len(text) {
			break // as for most rows, which are spared the rest
		}
		before, rest := cutCommonEnd(line[len(continuation.FindString(line)):], text)
		if strings.Trim(before, layout) != "" || rest == "" {
			break
		}
		text = rest
	}
	return 0, false
}

// cutCommonEnd removes the end that a row and a text share, whatever their layout.
func cutCommonEnd(row, text string) (before, rest string) {
	for {
		text = strings.TrimRight(text, layout)
		shown := strings.TrimRight(row, layout)
		if text == "" || shown == "" || text[len(text)-1] != shown[len(shown)-1] {
			return row, text
		}
		row, text = shown[:len(shown)-1], text[:len(text)-1]
	}
}

// continuesBelow reports whether the command entered on a line is shown from the start of the next. bash and
// zsh print there what history expansion has made of it, and fish may move one there that is too long.
func (s *scrollback) continuesBelow(line string, long bool) bool {
	_, typed, ok := s.promptOf(line)
	if start := anyPrompt.FindString(line); !ok && start != "" {
		typed, ok = line[len(start):], true
	}
	return ok && (strings.Contains(typed, "!") || strings.HasPrefix(typed, "^") || long && typed == "")
}

// isPromptOf reports whether before, with which line starts, is the whole of a prompt. One like a known one
// is preferred, but the user may have changed theirs, or the theme may shorten those of past commands.
func (s *scrollback) isPromptOf(line, before string) bool {
	startsWithSpace := strings.HasSuffix(before, "  ") && !strings.HasPrefix(before, "➜")
	if before == "" || startsWithSpace {
		return false
	}
	if p, _, known := s.promptOf(line); known && string(p) == before {
		return true
	}
	return anyPrompt.FindString(line) == before || s.endsInText(before)
}
