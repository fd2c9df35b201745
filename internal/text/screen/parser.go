package screen

import (
	"bytes"
	"unicode/utf8"

	"termbridge/internal/text/lazy"
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	maxString   = 8 << 10 // payload of an OSC or DCS; the rest is dropped
	maxSequence = 256     // any other sequence; a longer one is ignored
	introducer  = 2       // length of "ESC [", "ESC ]" and the like
)

type parserState uint8

const (
	inText parserState = iota
	inRune
	inEscape
	inCSI
	inString    // OSC, DCS, SOS, PM or APC
	inStringEnd // after an ESC in a string
)

// parser splits the stream into text and sequences. The stream is UTF-8, so
// there are no 8-bit controls: 0x9C is part of a character and never ends a string.
type parser struct {
	state    parserState
	pending  []byte // the unfinished character or sequence, from its first byte
	overflow bool   // pending lacks some bytes
}

func (p *parser) begin(state parserState, b byte) {
	p.state, p.pending, p.overflow = state, append(p.pending[:0], b), false
}

func (p *parser) collect(b byte, limit int) {
	if len(p.pending) < limit {
		p.pending = append(p.pending, b)
	} else {
		p.overflow = true
	}
}

// unfinished returns bytes that put another parser in this one's state.
func (p *parser) unfinished() string {
	if p.state == inText {
		return ""
	}
	pending := string(p.pending)
	if p.overflow && (p.state == inString || p.state == inStringEnd) {
		// With its middle gone the string must mean nothing, and no command has this number.
		pending = pending[:introducer] + "99999;"
	}
	if p.state == inStringEnd {
		pending += "\x1b"
	}
	return pending
}

// Write renders p. It never fails, and how the stream is split makes no difference.
func (s *Screen) Write(p []byte) (int, error) {
	s.parse(p)
	if len(p) > 0 {
		s.afterReturn = p[len(p)-1] == '\r' && s.grid.x == 0
	}
	s.capture.flush()
	return len(p), nil
}

func (s *Screen) parse(p []byte) {
	for i := 0; i < len(p); {
		if s.parser.state == inText {
			i += s.text(p[i:])
		} else {
			s.advance(p[i])
			i++
		}
	}
}

// text consumes p until the parser leaves inText, and returns how much that was.
func (s *Screen) text(p []byte) int {
	i, triedSkip := 0, false
	for i < len(p) {
		switch b := p[i]; {
		case printableASCII(b):
			i += s.printASCII(p[i:])
		case b == '\r':
			s.grid.x = 0
			i++
		case b == '\n':
			s.newline()
			i++
			// Looking ahead after every line would read the same bytes again and again.
			if !triedSkip && s.flooding() {
				i, triedSkip = i+s.skipFlood(p[i:]), true
			}
		case b == esc:
			s.parser.begin(inEscape, b)
			return i + 1
		case b < utf8.RuneSelf:
			s.control(b)
			i++
		case utf8.FullRune(p[i:]):
			r, size := utf8.DecodeRune(p[i:])
			s.print(r)
			i += size
		default:
			s.parser.begin(inRune, b)
			return i + 1
		}
	}
	return i
}

func printableASCII(b byte) bool { return b-' ' < del-' ' }

// advance takes one byte in any state but inText.
func (s *Screen) advance(b byte) {
	p := &s.parser
	switch {
	case p.state == inRune:
		s.advanceRune(b)
	case b == can || b == sub:
		s.abandonString()
		p.state = inText
	case p.state == inString:
		s.advanceString(b)
	case p.state == inStringEnd && b == '\\':
		s.endString("\x1b\\")
	case p.state == inStringEnd:
		// Any other escape abandons the string, so a stray one cannot swallow what follows.
		s.abandonString()
		p.begin(inEscape, esc)
		s.advance(b)
	case b == esc:
		p.begin(inEscape, esc)
	case b == '\n':
		p.state = inText // no program puts one in a sequence, so this sequence was cut short
		s.newline()
	case b < ' ' || b == del:
		s.control(b)
	case b >= utf8.RuneSelf:
		p.state = inText
		s.text([]byte{b})
	case p.state == inEscape:
		s.advanceEscape(b)
	case b < '@':
		p.collect(b, maxSequence)
	default:
		p.state = inText
		if !p.overflow {
			s.csi(p.pending[introducer:], b)
		}
	}
}

// advanceRune goes on with a character that the end of a Write cut in two.
func (s *Screen) advanceRune(b byte) {
	p := &s.parser
	p.pending = append(p.pending, b)
	if utf8.FullRune(p.pending) {
		// If it is invalid, its last byte may begin something new and reuse pending.
		var whole [utf8.UTFMax]byte
		n := copy(whole[:], p.pending)
		p.state = inText
		s.text(whole[:n])
	}
}

func (s *Screen) advanceEscape(b byte) {
	p := &s.parser
	first := len(p.pending) == 1
	p.collect(b, maxSequence)
	switch {
	case b < '0': // an intermediate byte
	case first && b == '[':
		p.state = inCSI
	case first && (b == ']' || b == 'P' || b == 'X' || b == '^' || b == '_'):
		p.state = inString
	default:
		p.state = inText
		s.escape(p.pending[1:])
	}
}

func (s *Screen) advanceString(b byte) {
	p := &s.parser
	switch {
	case b == esc:
		p.state = inStringEnd
	case b == bel && p.pending[1] == ']':
		s.endString("\a")
	case len(p.pending) == introducer+maxString && !p.overflow && p.swallowedText() && !bulkData.Match(p.pending):
		swallowed := append(p.stringText(), b)
		p.state = inText
		s.parse(swallowed)
	default:
		p.collect(b, introducer+maxString)
	}
}

// bulkData matches the start of the strings that may be long and have line breaks:
// the clipboard, iTerm2's images and sixels.
var bulkData = lazy.MustCompile(`^\x1b(\](52|1337);|P[0-9;]*q\s*["#])`)

// swallowedText reports whether the string in progress has a line break. If it then never ends,
// its program was cut short, and what looks like its payload is the output that followed.
func (p *parser) swallowedText() bool { return bytes.IndexByte(p.pending, '\n') >= 0 }

// stringText returns a copy of the payload without an OSC's number.
func (p *parser) stringText() []byte {
	payload := p.pending[introducer:]
	if rest, ok := bytes.CutPrefix(bytes.TrimLeft(payload, "0123456789"), []byte(";")); ok {
		payload = rest
	}
	return bytes.Clone(payload)
}

// abandonString ends a string that has no terminator, if there is one, and prints the text that it swallowed.
func (s *Screen) abandonString() {
	p := &s.parser
	if p.state != inString && p.state != inStringEnd {
		return
	}
	p.state = inText
	if !p.overflow && p.swallowedText() {
		s.parse(trimPartialRune(p.stringText()))
	}
}

func (s *Screen) endString(terminator string) {
	p := &s.parser
	p.state = inText
	payload := p.pending[introducer:]
	if p.overflow {
		payload = trimPartialRune(payload)
	}
	switch p.pending[1] {
	case ']':
		s.osc(payload, terminator)
	case 'P':
		s.answerDCS(payload)
	}
}

func trimPartialRune(b []byte) []byte {
	for i := len(b) - 1; i >= max(0, len(b)-utf8.UTFMax); i-- {
		if utf8.RuneStart(b[i]) && !utf8.FullRune(b[i:]) {
			return b[:i]
		}
	}
	return b
}
