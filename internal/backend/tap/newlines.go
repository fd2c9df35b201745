//go:build linux || darwin

package tap

import (
	"bytes"

	"termbridge/internal/text/lazy"
)

// The tap does no output processing, and text is copied a moment after it was printed. By then a program may have
// made the real tty raw, which would turn the lines before into a staircase. So a line feed gets its carriage
// return from us, unless the tty is raw and the text shows that its program knows so.

// drawsRaw matches what only such a program prints: a carriage return of its own before a line feed, a move to a
// given row and column, or a switch to the alternate screen.
var drawsRaw = lazy.MustCompile(`\r\n|\x1b\[(?:\d+;\d+[Hr]|\?(?:1049|1047|47)h)`)

// A lineEnder adds those carriage returns.
type lineEnder struct {
	raw    bool // line feeds are meant as they are
	buffer []byte
}

// endLines returns p as the terminal is to get it. The result is good until the next call.
func (e *lineEnder) endLines(p []byte, translates bool) []byte {
	e.raw = e.raw && !translates
	if e.raw {
		return p
	}
	cooked := len(p)
	if !translates {
		if at := drawsRaw().FindIndex(p); at != nil {
			cooked, e.raw = at[0], true
		}
	}
	e.buffer = appendEnded(e.buffer[:0], p, cooked)
	return e.buffer
}

// appendEnded appends p to out, with a carriage return before each line feed in its first n bytes.
func appendEnded(out, p []byte, n int) []byte {
	for line := range bytes.Lines(p[:n]) {
		if text, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			out = append(append(out, text...), '\r', '\n')
		} else {
			out = append(out, line...)
		}
	}
	return append(out, p[n:]...)
}

// quickWrite is no more than a terminal that is ready for output takes at once.
const quickWrite = 1 << 10

// writeLines gives the real tty the text with its lines ended, since that could go raw during the write. If it does not, it adds a
// second return, which shows only in a log of the pane. To keep that clean, plain text goes as it was printed if it can go at once.
func (c *Tap) writeLines(printed, ended []byte) {
	c.noteBypass()
	if len(printed) <= quickWrite && writable(c.real) && c.modes.ofReal().translates {
		ended = appendEnded(nil, printed, len(printed)-len(plainTail(printed)))
	}
	c.writeNow(ended)
}

// plainTail returns the lines after the last that holds an escape sequence. One read often
// brings a command's start mark and its first lines together.
func plainTail(p []byte) []byte {
	if at := bytes.LastIndexByte(p, '\x1b'); at >= 0 {
		_, p, _ = bytes.Cut(p[at:], []byte("\n"))
	}
	return p
}
