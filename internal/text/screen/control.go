package screen

import (
	"bytes"
	"strings"
	"unicode"
)

// maxTitle is in bytes. No title bar shows more.
const maxTitle = 512

// control carries out a C0 control character.
func (s *Screen) control(b byte) {
	switch b {
	case '\b':
		s.backspace()
	case '\t':
		s.tab()
	case '\n', '\v', '\f':
		s.newline()
	case '\r':
		s.grid.x = 0
	case 0x0e: // SO
		s.charsets.shifted = true
	case 0x0f: // SI
		s.charsets.shifted = false
	case 0, bel, del: // padding and the bell
	default:
		s.noise = min(s.noise+1, binaryNoise)
	}
}

// escape carries out an escape sequence, given without its ESC.
func (s *Screen) escape(sequence []byte) {
	switch string(sequence) {
	case "7": // DECSC
		s.saveCursor()
	case "8": // DECRC
		s.restoreCursor()
	case "D": // IND
		s.index()
	case "E": // NEL
		s.index()
		s.grid.x = 0
	case "H": // HTS
		s.setTab(true)
	case "M": // RI
		s.reverseIndex()
	case "c": // RIS
		s.reset()
	case "=": // DECKPAM
		s.modes.keypad = true
	case ">": // DECKPNM
		s.modes.keypad = false
	default:
		switch sequence[0] {
		case '(':
			s.charsets.g0 = sequence[1] == '0'
		case ')':
			s.charsets.g1 = sequence[1] == '0'
		}
	}
}

// osc carries out an operating system command.
func (s *Screen) osc(payload []byte, terminator string) {
	number, text, _ := bytes.Cut(payload, []byte(";"))
	switch string(number) {
	case "0", "2":
		s.title = cleanTitle(text)
	case "10", "11":
		s.answerColour(string(number), text, terminator)
	}
	s.noise = 0
	if s.hooks.OSC != nil {
		s.capture.flush()
		s.hooks.OSC(payload)
	}
}

// cleanTitle drops control characters, and turns invalid bytes into U+FFFD.
func cleanTitle(text []byte) string {
	if len(text) > maxTitle {
		text = trimPartialRune(text[:maxTitle])
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, string(text))
}

// reset is RIS. The history and a capture in progress outlive it.
func (s *Screen) reset() {
	s.useAlternate(false)
	s.softReset()
	s.modes, s.tabs, s.lastPrinted = modes{}, nil, 0
	s.alternate.saved = savedCursor{}
	s.clear()
	s.grid.position = position{}
}

// softReset is DECSTR.
func (s *Screen) softReset() {
	s.resetLayout()
	s.pen = 0
	s.modes.keypad = false
	s.modes.set(modeAppCursor, false)
	s.modes.set(modeCursorVisible, true)
	s.grid.saved = savedCursor{}
}

// resetLayout undoes the settings that change where text lands or how it reads,
// and reports whether there were any.
func (s *Screen) resetLayout() bool {
	m := &s.modes
	changed := s.hasRegion() || s.charsets != charsets{} ||
		m.insert || m.newline || m.has(modeOrigin) || !m.has(modeWrap)
	s.top, s.bottom = 0, s.rows-1
	s.charsets = charsets{}
	m.insert, m.newline = false, false
	m.set(modeOrigin, false)
	m.set(modeWrap, true)
	return changed
}
