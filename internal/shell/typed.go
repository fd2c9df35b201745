package shell

import (
	"fmt"
	"strings"
	"unicode"
)

// Keys that line editors agree on.
const (
	Backspace = "\x7f"
	// InsertMode leaves vi's command mode, and does nothing in any other.
	InsertMode = "i" + Backspace
	homeKey    = "\x1b[H"
)

// typedLine keeps each typed line well under the 1,024 bytes at which macOS cuts one.
const typedLine = 600

// A Typed command goes to a shell that has no hook, between two marks that the shell prints.
type Typed struct {
	Kind  Kind
	Token string
	Text  string
	// Far describes a shell behind ssh or the like, and is nil for a local one. Its locale is
	// unknown, so it gets only ASCII: a line editor in the C locale eats other bytes.
	Far *Far
}

// Line returns the keys that put the command on the line, without the final Enter.
// It goes through eval so that a comment or an & at its end cannot swallow the end mark.
func (h Hook) Line(c Typed) string { return c.Kind.dialect().marked(h, c) }

// eraseBelow removes what is left of our line's echo where the far shell has the wrong width, and so drew it on the wrong rows.
const eraseBelow = `\r\033[J`

func (h Hook) beginFormat() string {
	if h.Nonce == "" {
		return `'` + eraseBelow + `[%s]\n'`
	}
	return `'` + eraseBelow + `\033]` + oscPrefix + `begin;%s\a'`
}

func (h Hook) endFormat() string {
	if h.Nonce == "" {
		return `'\033[m\n[%s exit %s in %s]\n'`
	}
	// The row is erased, or text that a CR left behind the cursor would pass for the user's.
	return `'\033]` + oscPrefix + `end;%s;%s;%s\a\033[K'`
}

// EndLine returns a command that prints the end mark. Ctrl-C drops the rest of a line,
// the mark with it, and then this asks for the status afterwards.
func (h Hook) EndLine(kind Kind, token string) string { return kind.dialect().endLine(h, token) }

// word returns the text as one shell word that no line editor will act on. Awkward text
// is escaped for printf %b, and goes between before and after.
func (c Typed) word(before, after string) string {
	unsafe := func(r rune) bool { return unicode.IsControl(r) || c.Far != nil && r > unicode.MaxASCII }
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
	return before + b.String() + after
}
