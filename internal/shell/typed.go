package shell

import (
	"fmt"
	"strings"
	"unicode"
)

// typedLine keeps each typed line well under the 1,024 bytes at which macOS cuts one.
const typedLine = 600

// A Typed command goes to a shell that has no hook, between two marks that the shell prints.
type Typed struct {
	Kind  Kind
	Token string
	Text  string
	// LastExit is what $? is to be when Text starts.
	LastExit int
	// ASCII is set where the shell's locale is unknown, since a line editor in the C locale eats other bytes.
	ASCII bool
}

// Line returns the keys that put the command on the line, without the final Enter.
// It goes through eval so that a comment or an & at its end cannot swallow the end mark.
func (h Hook) Line(c Typed) string {
	if c.Kind == Cmd {
		lines, _ := cmdLines(c.Text) // Check has passed it
		return strings.Join(lines, "\r"+StatementBreak)
	}
	begin := `'[%s]\n'`
	if h.Nonce != "" {
		begin = `'\033]` + oscPrefix + `begin;%s\a'`
	}
	const noPager = "PAGER=cat GIT_PAGER=cat"
	run := noPager + " command eval " + c.word() // in dash, "command" survives a syntax error
	switch {
	case c.Kind == Zsh: // which exports nothing for a builtin
		run = "(){ local -x " + noPager + "; eval " + c.word() + " }"
	case c.Kind == Fish:
		run = noPager + " eval " + c.word()
	case c.LastExit != 0 && strings.Contains(c.Text, "$?"):
		run = fmt.Sprintf("(exit %d); %s", c.LastExit, run)
	}
	if c.Kind == Fish {
		return fmt.Sprintf(" printf %s %s; %s;%s", begin, c.Token, run, h.EndLine(c.Kind, c.Token))
	}
	// A function keeps the status: for the prompt, and for a command that ends a shell which this one started.
	return fmt.Sprintf(` _tb(){ printf %s $1 $2 "$PWD"; return $2; }; printf %s %s; %s; _tb %[3]s $?`, h.endFormat(), begin, c.Token, run)
}

func (h Hook) endFormat() string {
	if h.Nonce == "" {
		return `'\n[%s exit %s in %s]\n'`
	}
	// The row is erased, or text that a CR left behind the cursor would pass for the user's.
	return `'\033]` + oscPrefix + `end;%s;%s;%s\a\033[K'`
}

// EndLine returns a command that prints the end mark. Ctrl-C drops the rest of a line,
// the mark with it, and then this asks for the status afterwards.
func (h Hook) EndLine(kind Kind, token string) string {
	if kind == Cmd {
		return cmdEnd
	}
	status := "$?"
	if kind == Fish {
		status = "$status"
	}
	return fmt.Sprintf(` printf %s %s %s "$PWD"`, h.endFormat(), token, status)
}

// EndLineIn returns a place in the last line of text that shows an EndLine, or -1.
func EndLineIn(text, token string) int {
	if before, ok := strings.CutSuffix(strings.TrimRight(text, "\n "), cmdEnd); ok {
		return len(before)
	}
	return strings.LastIndex(text, "' "+token+" $")
}

// word returns the text as one shell word that no line editor will act on.
func (c Typed) word() string {
	unsafe := func(r rune) bool { return unicode.IsControl(r) || c.ASCII && r > unicode.MaxASCII }
	if len(c.Text) < typedLine/4 && !strings.ContainsFunc(c.Text, unsafe) {
		return Quote(c.Kind, c.Text)
	}
	var b strings.Builder
	lineStart := 0
	for _, r := range c.Text {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case unsafe(r) || strings.ContainsRune(`'\!`, r):
			for _, octet := range []byte(string(r)) {
				fmt.Fprintf(&b, `\0%03o`, octet)
			}
		default:
			b.WriteRune(r)
		}
		if b.Len()-lineStart > typedLine {
			b.WriteString("'\\\r'")
			lineStart = b.Len()
		}
	}
	if c.Kind == Fish {
		return "(printf %b '" + b.String() + "' | string collect)"
	}
	return `"$(printf %b '` + b.String() + `')"`
}

// NameLine returns a harmless command, valid in every Unix shell, whose output NameIn reads.
func NameLine(token string) string { return fmt.Sprintf(` printf '%%s:%%s:\n' %s "$0"`, token) }

// NameIn finds which shell answered a NameLine. In fish, $0 is empty.
func NameIn(lines []string, token string) (Kind, bool) {
	for _, line := range lines {
		name, ours := strings.CutPrefix(line, token+":")
		name, whole := strings.CutSuffix(name, ":")
		switch kind := KindOf(name); {
		case !ours || !whole:
		case name == "":
			return Fish, true
		case kind == "":
			return POSIX, true
		default:
			return kind, true
		}
	}
	return "", false
}
