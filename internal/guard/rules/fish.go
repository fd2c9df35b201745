package rules

import (
	"slices"
	"strings"

	"termbridge/internal/text/lazy"
)

// readFish follows fish-language(1).
func readFish(r *reading, text string) {
	f := fish{&scanner{reading: r, rest: text}}
	f.list(false)
}

type fish struct{ *scanner }

var (
	fishPipe     = lazy.MustCompile(`^(?:&\||\d*>>?\||\|)`)
	fishRedirect = lazy.MustCompile(`^(?:\d*|&)(?:>>?|<)[&?]?`)
	fishVariable = lazy.MustCompile(`^\$+\w*`)
	// fishPrefixes are the keywords that a command follows.
	fishPrefixes = []string{"and", "or", "not", "!", "begin", "if", "else", "while", "time", "end", "{", "}"}
)

// list reads commands to the end of the text, or of a substitution.
func (f fish) list(inBracket bool) {
	var c command
	for f.rest != "" {
		switch {
		case f.take(" ", "\t", "\\\n"):
		case f.at("#"):
			comment := f.until("\n")
			midCommand := len(c.words) > 0 && f.rest != ""
			if strings.HasSuffix(comment, `\`) || midCommand || inBracket {
				f.disallow(unusual) // fish may go on with the same command after such a comment
			}
		case f.take(")"):
			if inBracket {
				f.finish(c, false)
				return
			}
			f.doubt(notClosed)
		case f.take("\n", ";", "&&", "||"):
			c = f.finish(c, false)
		case fishPipe.MatchString(f.rest):
			f.takeMatch(fishPipe)
			c = f.finish(c, true)
		case fishRedirect.MatchString(f.rest):
			f.redirection(&c)
		case f.take("&"):
			if f.rest != "" && !f.at(" \n") {
				f.disallow(unusual) // since fish 3.5, & within a word is text
			}
			c = f.finish(c, false)
		default:
			f.addWord(&c)
		}
	}
	f.finish(c, false)
	if inBracket {
		f.doubt(notClosed)
	}
}

func (f fish) addWord(c *command) {
	source := f.rest
	words := f.word().words()
	source = source[:len(source)-len(f.rest)]
	if len(c.words) > 0 || len(words) == 0 {
		c.words = append(c.words, words...)
		return
	}
	switch {
	case slices.Contains(fishPrefixes, words[0].text):
	case assignment.MatchString(source):
		f.disallow(setsVariable)
	case strings.HasPrefix(source, "{"): // fish 4 starts a block, and fish 3 expands the braces
		f.doubt(unusual)
		fallthrough
	default:
		c.words = words
	}
}

func (f fish) redirection(c *command) {
	operator := f.takeMatch(fishRedirect)
	f.rest = strings.TrimLeft(f.rest, " \t")
	target := f.word().word()
	switch {
	case strings.Contains(operator, "<"):
		c.input = &anything
	case !strings.HasSuffix(operator, "&") || !descriptor.MatchString(target.text):
		f.redirect(target, unixDiscards...)
	}
}

func (f fish) word() *wordBuilder {
	w := &wordBuilder{}
	if f.take("~/") {
		w.quoted(homeMark + "/")
	}
	for f.rest != "" && !f.at(" \t\n;|&<>)") {
		switch {
		case f.take("'"):
			f.inQuotes(w, "'")
		case f.take(`"`):
			f.inQuotes(w, `"`)
		case f.take(`\`):
			f.escape(w)
		case f.take("$(", "("):
			f.nested(func() { f.list(true) })
			w.unknown(true)
		case f.at("$"):
			f.variable(w, false)
		case !w.started && f.take("~"):
			w.quoted(homeMark)
		default:
			w.unquoted(f.next())
		}
	}
	// fish keeps spaces, # and ; within brackets and braces in one word. Here they end it.
	text := w.text.String()
	openBracket := strings.Count(text, "[") != strings.Count(text, "]")
	openBrace := w.braces && strings.Count(text, "{") != strings.Count(text, "}")
	expands := w.pattern && text != "[" || w.braces
	if expands && (openBracket || openBrace) {
		f.disallow(unusual)
	}
	return w
}

func (f fish) escape(w *wordBuilder) {
	switch {
	case f.take("\n"):
	case f.take("n"):
		w.quoted("\n")
	case f.take("t"):
		w.quoted("\t")
	case f.at("xXuUc01234567"): // a character by its number, whose digits are left for the hole to cover
		w.unknown(true)
		f.disallow(unusual)
	default:
		w.quoted(f.next())
	}
}

func (f fish) variable(w *wordBuilder, quoted bool) {
	name := f.takeMatch(fishVariable)
	if name == "$HOME" && !f.at("[") {
		w.quoted(homeMark)
		return
	}
	w.unknown(!quoted)
	if f.at("[") {
		f.disallow(unusual)
	}
}

func (f fish) inQuotes(w *wordBuilder, quote string) {
	w.quoted("")
	double := quote == `"`
	for !f.take(quote) {
		switch {
		case f.rest == "":
			f.doubt(notClosed)
			return
		case f.take(`\`):
			if f.at(`\`+quote) || double && f.at("$") {
				w.quoted(f.next())
			} else if !double || !f.take("\n") {
				w.quoted(`\`)
			}
		case double && f.take("$("):
			f.nested(func() { f.list(true) })
			w.unknown(false)
		case double && f.at("$"):
			f.variable(w, true)
		default:
			w.quoted(f.next())
		}
	}
}
