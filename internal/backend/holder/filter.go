package holder

import (
	"bytes"
	"slices"

	"termbridge/internal/text/lazy"
)

const (
	escape = 0x1b
	// maxHeld bounds an unfinished sequence. A clipboard's contents are the longest reply.
	maxHeld = 1 << 20

	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
)

var (
	// Device attributes and status, mode and window reports, key options, and the kitty keyboard's flags.
	csiReply = lazy.MustCompile(`^\x1b\[(?:[?>=][\d;]*c|\??[\d;]+n|\??[\d;]+\$y|\d+(?:;\d+)*t|\?[\d;]*[uRS]|>[\d;]+m|[23];[\d;]+x)$`).Match
	// Focus and the mouse are passed on, but a person who only looks has not typed.
	csiPointing  = lazy.MustCompile(`^\x1b\[(?:[IO]|<[\d;-]+[Mm]|\d+;\d+;\d+M|(?s:M.*))$`).Match
	cursorReport = lazy.MustCompile(`^\x1b\[\d+;\d+R$`).Match
	// F3 with a modifier is sent exactly as a cursor in the first row is reported.
	modifiedF3 = lazy.MustCompile(`^\x1b\[1;(?:[2-9]|1[0-6])R$`).Match
	// The starts of OSC, DCS and APC replies. Anything else after ESC ], ESC P or ESC _ is a key with Alt.
	stringReply = lazy.MustCompile(`^\x1b(?:\][\dlL]|P[\d>!]|_G)`).Match
)

// An inputFilter tells a terminal's replies from its person's keys. Every viewer's terminal
// sees a program's queries, but the program must get one answer.
type inputFilter struct {
	answering     bool   // this terminal gives that answer, so its replies are passed on
	held          []byte // an unfinished sequence
	pasting       bool
	cursorQueries int // those that this terminal has yet to answer
	colours       palette
}

// pass returns the part of input that the program is to get, and whether a person typed
// any of it. It holds back an unfinished sequence until the next call, or one with no input.
func (f *inputFilter) pass(input []byte) (keys []byte, typing bool) {
	rest := slices.Concat(f.held, input)
	f.held = nil
	for len(rest) > 0 {
		n := f.measure(rest)
		if n == 0 {
			if len(input) > 0 && len(rest) < maxHeld {
				f.held = rest
				break
			}
			n = len(rest)
		}
		token := rest[:n]
		rest = rest[n:]
		switch {
		case f.pasting || token[0] != escape:
			f.pasting = f.pasting && string(token) != pasteEnd
			keys, typing = append(keys, token...), true
		case !f.isReply(token):
			f.pasting = string(token) == pasteStart
			keys, typing = append(keys, token...), typing || !csiPointing(token)
		case f.answering:
			keys = append(keys, token...)
		}
	}
	return keys, typing
}

func (f *inputFilter) isReply(token []byte) bool {
	if !cursorReport(token) {
		f.colours.learn(token)
		return csiReply(token) || stringReply(token)
	}
	asked := f.cursorQueries > 0
	if asked {
		f.cursorQueries--
	}
	return asked || !modifiedF3(token)
}

// measure returns the length of the text or the sequence that p starts with, or 0 if that is unfinished.
func (f *inputFilter) measure(p []byte) int {
	switch i := bytes.IndexByte(p, escape); {
	case i < 0:
		return len(p)
	case i > 0:
		return i
	case len(p) == 1:
		return 0
	}
	switch p[1] {
	case '[':
		return measureCSI(p)
	case ']', 'P', '_':
		if len(p) == 2 {
			return 0
		}
		if !f.pasting && stringReply(p[:3]) {
			return measureString(p)
		}
	}
	return 1
}

func measureCSI(p []byte) int {
	if len(p) > 2 && p[2] == 'M' { // the oldest mouse encoding: three raw bytes follow
		if len(p) < 6 {
			return 0
		}
		return 6
	}
	for i := 2; i < len(p); i++ {
		switch b := p[i]; {
		case b < ' ' || b > '~':
			return i
		case b >= '@':
			return i + 1
		}
	}
	return 0
}

// measureString finds the BEL or ESC \ that ends a string. A reply holds no other control key.
func measureString(p []byte) int {
	for i := 2; i < len(p); i++ {
		switch b := p[i]; {
		case b == '\a':
			return i + 1
		case b == escape && i+1 == len(p):
			return 0
		case b == escape && p[i+1] == '\\':
			return i + 2
		case b < ' ':
			return 1
		}
	}
	return 0
}
