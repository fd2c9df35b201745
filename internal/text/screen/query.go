package screen

import (
	"bytes"
	"fmt"
)

// binaryNoise is how many meaningless control characters mark output as binary.
// One in eight 2 MB runs of random bytes spells a query by chance, and the answer
// would be left typed at the shell's next prompt.
const binaryNoise = 8

func (s *Screen) reply(format string, args ...any) {
	if s.hooks.Reply != nil && s.noise < binaryNoise {
		s.hooks.Reply(fmt.Appendf(nil, format, args...))
	}
}

// answerCSI answers the queries among control sequences. The kitty keyboard query
// gets no answer, so that programs go on expecting the keys that the agent sends.
func (s *Screen) answerCSI(p *params, final byte) {
	row, col := s.Cursor()
	row = max(row-s.originRow(), 0)
	f, what := form{p.prefix, p.intermediate, final}, p.values[0]
	switch {
	case f == form{0, 0, 'n'} && what == 5: // DSR
		s.reply("\x1b[0n")
	case f == form{0, 0, 'n'} && what == 6: // CPR
		s.reply("\x1b[%d;%dR", row+1, col+1)
	case f == form{'?', 0, 'n'} && what == 6: // DECXCPR
		s.reply("\x1b[?%d;%dR", row+1, col+1)
	case f == form{0, 0, 'c'} && what == 0: // DA1: a VT220 with colour
		s.reply("\x1b[?62;22c")
	case f == form{'>', 0, 'c'} && what == 0 && p.n <= 1: // DA2; an echo of the answer has more parameters
		s.reply("\x1b[>1;10;0c")
	case f == form{'>', 0, 'q'} && what == 0: // XTVERSION
		s.reply("\x1bP>|termbridge\x1b\\")
	case f == form{0, 0, 't'} && (what == 18 || what == 19): // size of the window or screen in cells
		s.reply("\x1b[%d;%d;%dt", what-10, s.rows, s.cols)
	case f == form{0, '$', 'p'}: // DECRQM
		mode := s.modes.ansi(what)
		s.reply("\x1b[%d;%d$y", what, modeReport(mode != nil && *mode, mode != nil))
	case f == form{'?', '$', 'p'}:
		s.reply("\x1b[?%d;%d$y", what, modeReport(s.privateMode(what)))
	}
}

func (s *Screen) privateMode(number int) (on, known bool) {
	switch number {
	case 47, 1047, 1049:
		return s.Alternate(), true
	case 66:
		return s.modes.keypad, true
	}
	mode, known := findPrivateMode(number)
	return known && s.modes.has(mode), known
}

func modeReport(on, known bool) int {
	switch {
	case on:
		return 1
	case known:
		return 2
	}
	return 0
}

// answerDCS declines requests for settings and capabilities, so that nobody waits for them.
func (s *Screen) answerDCS(payload []byte) {
	switch {
	case bytes.HasPrefix(payload, []byte("$q")): // DECRQSS
		s.reply("\x1bP0$r\x1b\\")
	case bytes.HasPrefix(payload, []byte("+q")): // XTGETTCAP
		s.reply("\x1bP0+r\x1b\\")
	}
}

// answerColour answers OSC 10 and 11. Viewers' colours are not known, so it says
// white on black, which is what most programs assume after waiting in vain.
func (s *Screen) answerColour(number string, text []byte, terminator string) {
	if string(text) != "?" {
		return
	}
	rgb := "ffff/ffff/ffff"
	if number == "11" {
		rgb = "0000/0000/0000"
	}
	s.reply("\x1b]%s;rgb:%s%s", number, rgb, terminator)
}
