package shell

import (
	"strings"
	"unicode/utf8"

	"termbridge/internal/text/lazy"
)

// A Mark is a line that a shell printed around a command, where the terminal shows us text only.
//
//	▸ a3f1    ✓ 0 · 1.2s · a3f1             from a hook (✗ for a failure)
//	[a3f1]    [a3f1 exit 0 in /src/app]     typed with the command, so ASCII
//
// An end mark is printed after a newline of its own, which is not part of the output.
// An escape sequence comes before that, to end any that the output left open.
type Mark struct {
	Token string
	End   bool
	Exit  *int
	Cwd   string
}

var (
	startMark = lazy.MustCompile(`^(?:▸ ([0-9a-f]{4})|\[([0-9a-f]{4})\])$`)
	hookEnd   = lazy.MustCompile(`^[✓✗] (-?\d+) · [\d.]+s · ([0-9a-f]{4})(?:\s|$)`)
	typedEnd  = lazy.MustCompile(`^\[([0-9a-f]{4}) exit (-?\d+) in (.*)\]$`)
)

// ParseMark reads one line of a terminal's text.
func ParseMark(line string) (Mark, bool) {
	line = strings.TrimSpace(line)
	if m := startMark.FindStringSubmatch(line); m != nil {
		return Mark{Token: m[1] + m[2]}, true
	}
	if m := hookEnd.FindStringSubmatch(line); m != nil {
		return Mark{Token: m[2], End: true, Exit: number(m[1])}, true
	}
	if m := typedEnd.FindStringSubmatch(line); m != nil {
		return Mark{Token: m[1], End: true, Exit: number(m[2]), Cwd: m[3]}, true
	}
	return Mark{}, false
}

// MayBeginEndMark reports whether more text could make an end mark of an unfinished line.
func MayBeginEndMark(line string) bool {
	line = strings.TrimSpace(line)
	return !utf8.FullRuneInString(line) || strings.IndexAny(line, "✓✗[") == 0
}

// IsMark reports whether a line is any command's mark.
func IsMark(line string) bool {
	_, ok := ParseMark(line)
	return ok
}

// OwnMark reads a line as a mark with this token. Keys typed ahead of a prompt leave
// that prompt in front of the start mark.
func OwnMark(line, token string) (Mark, bool) {
	if !strings.Contains(line, token) {
		return Mark{}, false
	}
	m, ok := ParseMark(line)
	if i := strings.LastIndexAny(line, "[▸"); !ok && i > 0 {
		m, ok = ParseMark(line[i:])
		ok = ok && !m.End
	}
	if !ok { // an end mark that was drawn over older text has the rest of that behind it
		m, ok = ParseMark(line[:strings.Index(line, token)+len(token)])
		ok = ok && m.End
	}
	return m, ok && m.Token == token
}

// Report returns what a Marked command's mark means to State.Apply.
func (m Mark) Report() Report {
	if m.End {
		return Report{Event: EventEnd, Token: m.Token, Exit: m.Exit, Cwd: m.Cwd, Untimed: true}
	}
	return Report{Event: EventBegin, Token: m.Token, Untimed: true}
}
