//go:build linux || darwin

package tap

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

// scan returns the part of p that is the command's output, and whether that has now ended.
func (m *markFinder) scan(p []byte) (output []byte, ended bool) {
	if len(m.line) == 0 || bytes.IndexByte(p, '\n') >= 0 {
		m.since = time.Now()
	}
	if len(m.line) > 0 {
		p = append(m.line, p...)
		m.line = nil
	}
	if !m.started {
		_, after := findMark(p, m.token, false)
		if after < 0 {
			open := p[bytes.LastIndexByte(p, '\n')+1:]
			m.line = slices.Clone(open[max(0, len(open)-maxMarkLine):])
			return nil, false
		}
		m.started, p = true, p[after:]
	}
	if m.toEnd {
		return p, false
	}
	for _, token := range append([]string{m.token}, m.outer...) {
		if at, _ := findMark(p, token, true); at >= 0 {
			p, ended = p[:at], true
		}
	}
	if open := bytes.LastIndexByte(p, '\n') + 1; !ended && len(p)-open <= maxMarkLine {
		p, m.line = p[:open], slices.Clone(p[open:])
	}
	return p, ended
}

// overdue returns an unfinished line that has waited long enough.
func (m *markFinder) overdue() []byte {
	if time.Since(m.since) < markDelay {
		return nil
	}
	return m.rest()
}

// rest returns the output that is being held back.
func (m *markFinder) rest() (line []byte) {
	line, m.line = m.line, nil
	return line
}

// findMark returns the bounds of the first whole line that is a mark with this token, or -1.
func findMark(p []byte, token string, end bool) (from, to int) {
	for {
		at := bytes.Index(p[to:], []byte(token))
		if at < 0 {
			return -1, -1
		}
		at += to
		length := bytes.IndexByte(p[at:], '\n')
		if length < 0 {
			return -1, -1
		}
		from, to = bytes.LastIndexByte(p[:at], '\n')+1, at+length+1
		mark, ok := shell.OwnMark(ansi.Strip(string(p[from:to])), token)
		if ok && mark.End == end {
			return from, to
		}
	}
}
