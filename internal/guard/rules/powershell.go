package rules

import (
	"slices"
	"strings"
	"unicode"

	"termbridge/internal/text/lazy"
)

// readPowerShell follows about_Parsing and about_Quoting_Rules. It does not parse expressions, but
// finds the commands within them; no allow rule covers one.
func readPowerShell(r *reading, text string) {
	p := powerShell{&scanner{reading: r, rest: powerShellCharacters(text)}}
	if p.rest != text {
		r.disallow(unusual)
	}
	p.list("", false)
}

type powerShell struct{ *scanner }

// powerShellCharacters gives each quote, dash and space that PowerShell knows as its ASCII one.
func powerShellCharacters(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case strings.ContainsRune("‘’‚‛", c):
			return '\''
		case strings.ContainsRune("“”„", c):
			return '"'
		case strings.ContainsRune("–—―", c):
			return '-'
		case unicode.IsSpace(c) && c != '\n' && c != '\t':
			return ' '
		}
		return c
	}, text)
}

var (
	powerShellRedirect = lazy.MustCompile(`^[1-6*]?>(?:&[12]|>)?`)
	powerShellVariable = lazy.MustCompile(`^\$(?:\{[^{}]*\}|[\pL\d_?]+(?::[\pL\d_]+)?)`)
	powerShellHome     = lazy.MustCompile(`(?i)^\$\{?(?:home|env:home|env:userprofile)\}?$`)
	// expressionStart is how a statement starts that is no command.
	expressionStart = lazy.MustCompile(`^(?:[$@('"\[{!,+-]|[\d.]*\d(?:[^\w.]|$))`)
	// A command may follow assignedTo, the left side of an assignment, and hashKey.
	assignedTo   = lazy.MustCompile(`^(?:\[[\w.\[\]]+\] *)*\$[\w:.\[\]]+ *[-+*/%?]{0,2}=`)
	hashKey      = lazy.MustCompile(`^(?:\w+|'[^']*'|"[\w -]*") *=`)
	methodCall   = lazy.MustCompile(`(?:\.|::)[\w\x00]+$`)
	hereString   = lazy.MustCompile(`^@['"][ \t]*\n`)
	blockKeyword = []string{"if", "elseif", "else", "for", "foreach", "while", "do", "until", "switch", "try", "catch", "finally",
		"function", "filter", "param", "begin", "process", "end", "trap"}
	// pipelineKeyword holds the keywords that a command may follow.
	pipelineKeyword = []string{"return", "throw", "exit"}
)

// A statement is a command, or an expression, whose words count for nothing.
type statement struct {
	command
	expression bool
	called     bool // & or . came first, so whatever follows is a command's name
}

// list reads statements up to the closing bracket, or to the end of the text if that is "".
func (p powerShell) list(closing string, inHashTable bool) {
	var s statement
	end := func(piped bool) { s = statement{command: p.finish(s.command, piped)} }
	for p.rest != "" {
		atStart := len(s.words) == 0 && !s.expression && !s.called
		switch {
		case p.take(" ", "\t", "`\n", "` ", "`\t"):
		case p.take("<#"):
			p.until("#>")
			p.take("#>")
			p.disallow(unusual)
		case p.at("#"):
			p.until("\n")
		case p.at(")}"):
			end(false)
			if p.next() == closing {
				return
			}
			p.doubt(notClosed)
		case p.take("\n", ";", "&&", "||"):
			end(false)
		case p.take("|"):
			end(true)
		case atStart && p.take("&", ". "):
			s.called = true
		case p.take("&"):
			end(false)
		case powerShellRedirect.MatchString(p.rest):
			p.redirection()
		case atStart && inHashTable && hashKey.MatchString(p.rest):
			p.takeMatch(hashKey)
		case atStart && assignedTo.MatchString(p.rest):
			p.takeMatch(assignedTo)
			p.disallow(setsVariable)
		default:
			p.addWord(&s, atStart)
		}
	}
	end(false)
	if closing != "" {
		p.doubt(notClosed)
	}
}

func (p powerShell) redirection() {
	operator := p.takeMatch(powerShellRedirect)
	if strings.Contains(operator, "&") {
		return
	}
	p.rest = strings.TrimLeft(p.rest, " \t")
	if p.take("$null") && (p.rest == "" || p.at(" \n;|&)}")) {
		return
	}
	p.redirect(p.word().word(), "/dev/null")
}

func (p powerShell) addWord(s *statement, atStart bool) {
	callsBlock := s.called && len(s.words) == 0 && p.at("{")
	if callsBlock || atStart && expressionStart.MatchString(p.rest) {
		s.expression = true
		p.disallow(unusual)
	}
	if p.take(",") { // it joins the elements of an array, and each is an argument
		p.disallow(unusual)
		return
	}
	w := p.word().word()
	keyword := strings.ToLower(w.text)
	switch {
	case s.expression:
		if keyword == "in" || strings.HasSuffix(keyword, "=") {
			*s = statement{} // a command may follow
		}
	case atStart && slices.Contains(pipelineKeyword, keyword):
		p.disallow(unusual)
	case atStart && slices.Contains(blockKeyword, keyword):
		p.disallow(unusual)
		s.expression = true
	case w.text == "--%": // the rest of the line goes to the program as cmd would give it
		p.doubt("it uses --%")
	default:
		s.words = append(s.words, w)
	}
}

func (p powerShell) word() *wordBuilder {
	w := &wordBuilder{}
	if p.at("~") && (len(p.rest) == 1 || strings.ContainsRune(" /\\;\n", rune(p.rest[1]))) {
		p.next()
		w.quoted(homeMark)
	}
	for p.rest != "" && !p.at(" \t\n;|&,)}") {
		first := !w.started
		atCollection := strings.HasPrefix(p.rest, "@(") || strings.HasPrefix(p.rest, "@{")
		switch {
		case p.at("({") && !first:
			if p.at("(") && methodCall.MatchString(w.text.String()) {
				p.doubt("it calls a method, which may run anything")
			}
			return w
		case p.at("({"), strings.HasPrefix(p.rest, "$("), first && atCollection:
			p.bracket(w, true)
		case first && hereString.MatchString(p.rest):
			p.hereString(w)
			return w
		case p.at(`'"`):
			p.inQuotes(w, p.next())
			if first { // a string that starts a word also ends it
				if p.rest != "" && !p.at(" \t\n;|&") {
					p.disallow(unusual)
				}
				return w
			}
		case p.take("`"):
			p.escape(w)
		case powerShellVariable.MatchString(p.rest):
			p.variable(w, true)
		case first && p.take("@"): // splatting
			w.unknown(true)
			p.disallow(unusual)
		case p.at("<>#"):
			// Whether these are text depends on what kind of token they touch.
			p.disallow(unusual)
			w.unquoted(p.next())
		default:
			w.unquoted(p.next())
		}
	}
	w.braces = false
	return w
}

func (p powerShell) bracket(w *wordBuilder, splits bool) {
	inHashTable := strings.HasPrefix(p.rest, "@{")
	p.take("$", "@")
	closing := map[string]string{"(": ")", "{": "}"}[p.next()]
	p.disallow(unusual)
	p.nested(func() { p.list(closing, inHashTable) })
	w.unknown(splits)
}

func (p powerShell) escape(w *wordBuilder) {
	p.disallow(unusual)
	switch {
	case p.take("n"):
		w.quoted("\n")
	case p.at("0abeftuv"):
		p.next()
		w.unknown(false)
	default:
		w.quoted(p.next())
	}
}

func (p powerShell) variable(w *wordBuilder, splits bool) {
	name := p.takeMatch(powerShellVariable)
	if strings.Contains(name, "{") || splits && p.at(".[:") {
		p.disallow(unusual)
	}
	if powerShellHome.MatchString(name) {
		w.quoted(homeMark)
	} else {
		w.unknown(splits)
	}
}

// inQuotes reads a string after its opening quote, up to end.
func (p powerShell) inQuotes(w *wordBuilder, end string) {
	w.quoted("")
	expands := strings.Contains(end, `"`)
	for {
		switch {
		case p.rest == "":
			p.doubt(notClosed)
			return
		case len(end) == 1 && p.take(end+end):
			w.quoted(end)
		case p.take(end):
			return
		case expands && p.take("`"):
			p.escape(w)
		case expands && strings.HasPrefix(p.rest, "$("):
			p.bracket(w, false)
		case expands && powerShellVariable.MatchString(p.rest):
			p.variable(w, false)
		default:
			w.quoted(p.next())
		}
	}
}

func (p powerShell) hereString(w *wordBuilder) {
	p.disallow(unusual)
	opening := p.until("\n") // the line end stays, since it is also the start of an empty string's end
	p.inQuotes(w, "\n"+opening[1:2]+"@")
}
