package recorder

import (
	"bytes"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/shell"
)

const (
	// maxMarkLine has room for the longest folder in an end mark.
	maxMarkLine = 8 << 10
	// markDelay is how long an unfinished line is held back in case it becomes the end mark.
	markDelay = 50 * time.Millisecond
)

// A markFinder picks a command's output out of a stream that also has prompts and other commands in it.
type markFinder struct {
	token string
	// outer has the tokens of earlier commands that started a shell. This one's output
	// ends at their end marks too, if it leaves that shell.
	outer []string
	// toEnd is set when the hook will say where the output ends.
	toEnd bool

	started bool
	line    []byte // the unfinished line
	since   time.Time
}

// scan returns the part of p that is the command's output, and the end mark if that has now come.
func (m *markFinder) scan(p []byte, now time.Time) (output []byte, ended *shell.Mark) {
	if len(m.line) == 0 || bytes.IndexByte(p, '\n') >= 0 {
		m.since = now
	}
	if len(m.line) > 0 {
		p = append(m.line, p...)
		m.line = nil
	}
	if !m.started {
		_, after, _ := findMark(p, m.token, false)
		if after < 0 {
			open := p[bytes.LastIndexByte(p, '\n')+1:]
			m.line = slices.Clone(open[max(0, len(open)-maxMarkLine):])
			return nil, nil
		}
		m.started, p = true, p[after:]
	}
	if m.toEnd {
		return p, nil
	}
	for _, token := range append([]string{m.token}, m.outer...) {
		if at, _, mark := findMark(p, token, true); at >= 0 {
			p, ended = p[:at], &mark
		}
	}
	if open := bytes.LastIndexByte(p, '\n') + 1; ended == nil && len(p)-open <= maxMarkLine {
		p, m.line = p[:open], slices.Clone(p[open:])
	}
	return p, ended
}

// rest returns the output that is being held back.
func (m *markFinder) rest() (line []byte) {
	line, m.line = m.line, nil
	return line
}

// findMark returns the bounds of the first whole line that is a mark with this token, or -1.
func findMark(p []byte, token string, end bool) (from, to int, mark shell.Mark) {
	for {
		at := bytes.Index(p[to:], []byte(token))
		if at < 0 {
			return -1, -1, mark
		}
		at += to
		length := bytes.IndexByte(p[at:], '\n')
		if length < 0 {
			return -1, -1, mark
		}
		from, to = bytes.LastIndexByte(p[:at], '\n')+1, at+length+1
		mark, ok := shell.OwnMark(ansi.Strip(string(p[from:to])), token)
		if ok && mark.End == end {
			return from, to, mark
		}
	}
}
