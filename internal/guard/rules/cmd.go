package rules

import (
	"slices"
	"strings"

	"termbridge/internal/text/lazy"
)

// readCmd follows cmd's own help. cmd has no grammar to check it against, so an allow rule covers
// only plain words, joined by &, &&, || and |.
func readCmd(r *reading, text string) {
	c := cmd{&scanner{reading: r, rest: text}}
	c.list()
}

type cmd struct{ *scanner }

var (
	cmdRedirect = lazy.MustCompile(`^\d?(?:>>?|<)(?:&\d)?`)
	cmdVariable = lazy.MustCompile(`^(?:%[^%\s]+%|![^!\s]+!|%~?[A-Za-z]+\b)`)
	cmdHome     = lazy.MustCompile(`(?i)^(?:%userprofile%|%homedrive%%homepath%|%homepath%)`)
	// cmdGlued is a built-in command with its switch or argument right behind it, as in rd/s or cd..
	cmdGlued = lazy.MustCompile(`(?i)^(?:(\w+)(/.*)|(cd|echo|del|rd)([.\\].*))$`)
)

func (c cmd) list() {
	var current command
	end := func(piped bool) {
		current.words = c.withoutClauses(current.words)
		current = c.finish(current, piped)
	}
	for c.rest != "" {
		atStart := len(current.words) == 0
		switch {
		case c.take(" ", "\t"), atStart && c.take("@", ",", ";", "="):
		case c.take("\n", "&&", "||", "&"):
			end(false)
		case c.take("|"):
			end(true)
		case c.at("(") && !atStart && strings.EqualFold(current.words[0].text, "for"):
			c.forSet(current.words)
			current.words = nil
		case (atStart || isClause(current.words[0])) && c.take("("):
			c.disallow(unusual)
			c.depth++
			end(false)
		case c.depth > 0 && c.take(")"):
			c.depth--
			end(false)
		case cmdRedirect.MatchString(c.rest):
			c.redirection(&current)
		case atStart:
			current.words = splitGlued(c.word(true))
		default:
			current.words = append(current.words, c.word(false))
		}
	}
	end(false)
}

// forSet passes over the brackets of for %i in (...).
func (c cmd) forSet(before []word) {
	c.disallow(setsVariable)
	c.until(")")
	c.take(")")
	if len(before) > 1 && strings.EqualFold(before[1].text, "/f") {
		c.doubt("for /f may run a command")
	}
}

func isClause(w word) bool {
	return slices.Contains([]string{"if", "for", "else", "do"}, strings.ToLower(w.text))
}

// withoutClauses drops if and its condition, for, else and do from the front of a command.
func (c cmd) withoutClauses(words []word) []word {
	for len(words) > 0 && isClause(words[0]) {
		c.disallow(unusual)
		length := 1
		if strings.EqualFold(words[0].text, "if") {
			length = conditionLength(words)
		}
		words = words[min(length, len(words)):]
	}
	return words
}

func conditionLength(words []word) int {
	n := 1
	is := func(choices ...string) bool {
		return n < len(words) && slices.Contains(choices, strings.ToLower(words[n].text))
	}
	for is("/i", "not") {
		n++
	}
	switch {
	case is("exist", "defined", "errorlevel", "cmdextversion"):
		return n + 2
	case n < len(words) && strings.Contains(words[n].text, "=="):
		return n + 1
	}
	return n + 3 // as in a equ b
}

func splitGlued(w word) []word {
	parts := cmdGlued.FindStringSubmatch(w.text)
	if parts == nil {
		return []word{w}
	}
	return []word{{text: parts[1] + parts[3]}, {text: parts[2] + parts[4], pattern: w.pattern, splits: w.splits}}
}

func (c cmd) redirection(current *command) {
	operator := c.takeMatch(cmdRedirect)
	if strings.Contains(operator, "&") {
		return
	}
	c.rest = strings.TrimLeft(c.rest, " \t")
	target := c.word(false)
	if strings.Contains(operator, "<") {
		current.input = &anything
	} else {
		c.redirect(target, "nul", "NUL", "Nul")
	}
}

// word reads an argument, or a command's name, which ends at more characters.
func (c cmd) word(isName bool) word {
	var w wordBuilder
	quoted := false
	for c.rest != "" && !c.at("\n") {
		ends := c.at(" \t&|<>") || c.at(")") && c.depth > 0 || isName && c.at(",;=")
		switch {
		case ends && !quoted:
			return w.word()
		case c.take(`"`):
			quoted, w.bare = !quoted, -1 // the word is a quoted one, though cmd's programs expand patterns within quotes
		case cmdHome.MatchString(c.rest):
			c.takeMatch(cmdHome)
			c.disallow(unusual)
			w.quoted(homeMark)
		case cmdVariable.MatchString(c.rest):
			// cmd expands a variable before it looks for & and |, so the value may hold a command.
			c.takeMatch(cmdVariable)
			c.disallow(unusual)
			w.unknown(!quoted)
		case !quoted && c.take("^"):
			c.disallow(unusual) // each side of a pipe is read twice, and the second time this ^ is gone
			c.take("\n")
			w.quoted(c.next())
		default:
			if c.at("%!") || !quoted && c.at("()") {
				c.disallow(unusual)
			}
			w.unquoted(c.next())
		}
	}
	if quoted {
		c.disallow(notClosed)
	}
	return w.word()
}
