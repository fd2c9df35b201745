package screen

import "slices"

// privateMode is an index into privateModes.
type privateMode uint8

const (
	modeAppCursor privateMode = iota
	modeOrigin
	modeWrap
	modeCursorVisible
	modeMouseX10
	modeMouseClicks
	modeMouseDrags
	modeMouseMoves
)

// privateModes has the numbers of the DEC private modes that are tracked. Those
// with no name above only matter to viewers.
var privateModes = [...]int{
	modeAppCursor: 1, modeOrigin: 6, modeWrap: 7, modeCursorVisible: 25,
	modeMouseX10: 9, modeMouseClicks: 1000, modeMouseDrags: 1002, modeMouseMoves: 1003,
	5,                      // reverse video
	12,                     // blinking cursor
	1004,                   // focus reports
	1005, 1015, 1006, 1016, // mouse encodings, the preferred last
	1007, // the wheel sends cursor keys
	2004, // bracketed paste
	2026, // synchronized output
}

const (
	onByDefault   = 1<<modeWrap | 1<<modeCursorVisible
	mouseTracking = 1<<modeMouseX10 | 1<<modeMouseClicks | 1<<modeMouseDrags | 1<<modeMouseMoves
)

// modes holds the terminal's switches. The zero value is how a terminal starts.
type modes struct {
	changed         uint32 // a bit for each private mode that is not at its default
	insert, newline bool
	keypad          bool
	cursorShape     int
	otherKeys       int // xterm's modifyOtherKeys level

	primaryKeyboard, alternateKeyboard keyboard
}

func (m *modes) has(mode privateMode) bool { return (m.changed^onByDefault)>>mode&1 != 0 }

func (m *modes) set(mode privateMode, on bool) {
	if mouseTracking>>mode&1 != 0 {
		m.changed &^= mouseTracking // they are one setting
	}
	if m.has(mode) != on {
		m.changed ^= 1 << mode
	}
}

// ansi returns the ANSI mode with that number, or nil.
func (m *modes) ansi(number int) *bool {
	switch number {
	case 4:
		return &m.insert
	case 20:
		return &m.newline
	}
	return nil
}

func findPrivateMode(number int) (privateMode, bool) {
	i := slices.Index(privateModes[:], number)
	return privateMode(i), i >= 0
}

func (s *Screen) setPrivateMode(number int, on bool) {
	switch number {
	case 47, 1047:
		s.useAlternate(on)
	case 1048, 1049:
		if on {
			s.saveCursor()
		}
		if number == 1049 {
			s.useAlternate(on)
		}
		if !on {
			s.restoreCursor()
		}
	case 66:
		s.modes.keypad = on
	}
	if mode, ok := findPrivateMode(number); ok {
		s.modes.set(mode, on)
		if mode == modeOrigin {
			s.moveTo(0, 0)
		}
	}
}

// useAlternate switches screens. The cursor stays where it is.
func (s *Screen) useAlternate(on bool) {
	if on == s.Alternate() {
		return
	}
	s.forgetAlternate()
	if on {
		s.alternate = grid{position: s.primary.position, rows: make([]row, s.rows)}
		s.grid = &s.alternate
	} else {
		s.primary.position = s.alternate.position
		s.alternate, s.grid = grid{}, &s.primary
	}
}

// maxKeyboardDepth bounds the stack, as the protocol asks of terminals.
const maxKeyboardDepth = 8

// keyboard is a screen's state in the kitty keyboard protocol, which viewers may speak.
type keyboard struct {
	flags [maxKeyboardDepth + 1]int // flags[depth] is in force
	depth int
}

func (s *Screen) keyboard(g *grid) *keyboard {
	if g == &s.alternate {
		return &s.modes.alternateKeyboard
	}
	return &s.modes.primaryKeyboard
}

func (k *keyboard) apply(p *params) {
	flags := p.values[0]
	switch {
	case p.prefix == '>':
		k.depth = min(k.depth+1, maxKeyboardDepth)
		k.flags[k.depth] = flags
	case p.prefix == '<' && p.count(0) > k.depth:
		*k = keyboard{}
	case p.prefix == '<':
		k.depth -= p.count(0)
	case p.values[1] == 2:
		k.flags[k.depth] |= flags
	case p.values[1] == 3:
		k.flags[k.depth] &^= flags
	default:
		k.flags[k.depth] = flags
	}
}
