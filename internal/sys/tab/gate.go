package tab

import (
	"bytes"
	"io"
	"sync"
	"unicode/utf8"
)

// A Gate passes a program's output to its terminal, and lets a second writer in only between two
// of its sequences or characters. It is safe for concurrent use.
type Gate struct {
	mu    sync.Mutex
	out   io.Writer
	place place
	// last is the end of the output, which may be the start of a character.
	last []byte
}

// A place is where in an escape sequence the output has stopped.
type place int

const (
	outside place = iota
	afterEscape
	inIntermediates // as after "ESC ("
	inCSI
	inOSC
	inString // DCS, SOS, PM or APC, which BEL does not end
)

// NewGate returns a Gate in front of a terminal.
func NewGate(out io.Writer) *Gate { return &Gate{out: out} }

func (g *Gate) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	rest := p
	if at := bytes.LastIndexByte(p, '\x1b'); at >= 0 { // which ends whatever sequence came before it
		g.place, rest = afterEscape, p[at+1:]
	}
	for i := 0; i < len(rest) && g.place != outside; i++ {
		g.place = g.place.after(rest[i])
	}
	const longestStart = utf8.UTFMax - 1
	g.last = append(g.last, p[max(len(p)-longestStart, 0):]...)
	g.last = append(g.last[:0], g.last[max(len(g.last)-longestStart, 0):]...)
	return g.out.Write(p)
}

func (p place) after(b byte) place {
	const cancel, substitute = 0x18, 0x1a
	switch {
	case b == cancel, b == substitute, p == inOSC && b == '\a':
		return outside
	case p == inOSC, p == inString, b < ' ':
		return p
	case p == inCSI && b < '@':
		return inCSI
	case b < '0':
		return inIntermediates
	case p != afterEscape:
		return outside
	case b == '[':
		return inCSI
	case b == ']':
		return inOSC
	case b == 'P', b == 'X', b == '^', b == '_':
		return inString
	}
	return outside
}

func (g *Gate) inCharacter() bool {
	for i := len(g.last) - 1; i >= 0; i-- {
		if utf8.RuneStart(g.last[i]) {
			return !utf8.FullRune(g.last[i:])
		}
	}
	return false
}

// Interject writes whole sequences, unless the program is in the middle of one, and reports whether it did.
func (g *Gate) Interject(text string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.place != outside || g.inCharacter() {
		return false
	}
	_, _ = io.WriteString(g.out, text) // a terminal that has gone needs no second try
	return true
}
