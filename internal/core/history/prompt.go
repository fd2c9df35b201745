package history

import (
	"cmp"
	"strings"
	"unicode"

	"termbridge/internal/text/lazy"
)

// A terminal's text does not say where its prompts are. They are told by their likeness to one that is known.

// anyPrompt matches the start of a line that is a prompt in most themes: it ends in one of the usual signs
// and a space, or starts with the arrow of Oh My Zsh. It leaves out a bare "> " or "# ", with which
// npm and many others start lines of output.
var anyPrompt = lazy.MustCompile(`^(?:(?:\S.{0,200}?)??[❯➤λ»›❱▶$] |[^\s>#].{0,200}?[^\d\s=<>-] ?[%#>] |[%] |➜ +\S+ (?:git:\(\S*\) (?:✗ )?)?)`)

// A prompt is the last line of one that is known to have been shown, with the space after it.
type prompt string

// rightGap is the least blank space between what was typed and a prompt at the right edge.
const rightGap = "    "

// withoutRight drops the prompt that a theme shows at the right edge of a line.
func withoutRight(line string) string {
	if i := strings.LastIndex(line, rightGap); i > 0 && strings.TrimSpace(line[:i]) != "" {
		return strings.TrimRight(line[:i], " ")
	}
	return line
}

// emptyPrompt reads a line on which nothing has been typed yet, or only the start of a command.
func emptyPrompt(line string) prompt {
	line = withoutRight(line) + " "
	if start := anyPrompt.FindString(line); start != "" {
		return prompt(start)
	}
	return prompt(line)
}

// isShort reports whether p is too short to be told from output by itself.
func (p prompt) isShort() bool { return len([]rune(strings.TrimSpace(string(p)))) <= 2 }

// sign returns the symbol that p ends in, such as "$ ", or "" if it ends in a word.
func (p prompt) sign() string {
	runes := []rune(strings.TrimRight(string(p), " "))
	if n := len(runes); n > 0 && !isWord(runes[n-1]) {
		return string(runes[n-1]) + " "
	}
	return ""
}

// mayBeIn is a quick look for p or any usual prompt, which spares most lines of a long text a regular expression.
func (p prompt) mayBeIn(line string) bool {
	return strings.ContainsAny(line, "❯➤λ»›❱▶➜$%#>") || p != "" && strings.Contains(line+" ", cmp.Or(p.sign(), string(p)))
}

// starts returns the prompt at the start of a line, if it is p, or p as it might be in another
// folder, on another branch or at another time.
func (p prompt) starts(line string) (prompt, bool) {
	line += " "
	if strings.TrimSpace(string(p)) == "" {
		return "", false
	}
	if strings.HasPrefix(line, string(p)) {
		return p, true
	}
	found := anyPrompt.FindString(line)
	if sign := p.sign(); sign != "" && !strings.HasSuffix(found, sign) && !strings.HasPrefix(found, "➜") {
		before, _, ok := strings.Cut(line, sign)
		if !ok {
			return "", false
		}
		found = before + sign
	}
	return prompt(found), found != "" && alike(strings.TrimSpace(found), strings.TrimSpace(string(p)))
}

var (
	digits = lazy.MustCompile(`\d+`)
	// Python and conda put the name of their environment in front of any prompt.
	environment = lazy.MustCompile(`^\([\w.-]+\) `)
)

// alike reports whether two lines could come from one template. A theme starts with fixed text, or with a path.
func alike(a, b string) bool {
	shape := func(s string) []rune {
		return []rune(digits.ReplaceAllString(environment.ReplaceAllString(s, ""), "0"))
	}
	x, y := shape(a), shape(b)
	if len(x) == 0 || len(y) == 0 {
		return len(x) == len(y)
	}
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	const telling = 3 // fewer characters agree by chance
	isPath := func(r rune) bool { return r == '~' || r == '/' }
	equal := same == len(x) && same == len(y)
	bothPaths := isPath(x[0]) && isPath(y[0])
	sameSymbol := same > 0 && x[0] > unicode.MaxASCII
	return same >= telling || equal || bothPaths || sameSymbol
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
