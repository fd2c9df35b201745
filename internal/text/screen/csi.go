package screen

const (
	maxParams = 32
	maxParam  = 65535
)

// params is a control sequence without its introducer and final byte.
type params struct {
	prefix       byte // one of < = > ?
	intermediate byte
	n            int
	values       [maxParams]int
	afterColon   uint32 // bit i: values[i] is a subparameter
}

// parse reports whether b is well formed.
func (p *params) parse(b []byte) bool {
	if len(b) > 0 && b[0] >= '<' {
		p.prefix, b = b[0], b[1:]
	}
	if last := len(b) - 1; last >= 0 && b[last] < '0' {
		p.intermediate, b = b[last], b[:last]
	}
	p.n = min(len(b), 1)
	for _, c := range b {
		switch {
		case c >= '0' && c <= '9':
			p.values[p.n-1] = min(p.values[p.n-1]*10+int(c-'0'), maxParam)
		case c == ';' && p.n < maxParams:
			p.n++
		case c == ':' && p.n < maxParams:
			p.afterColon |= 1 << p.n
			p.n++
		default:
			return false
		}
	}
	return true
}

// count returns parameter i where a missing one or zero means 1.
func (p *params) count(i int) int { return max(p.values[i], 1) }

// subparameters returns the values that colons join to parameter i.
func (p *params) subparameters(i int) []int {
	end := i + 1
	for p.afterColon>>end&1 != 0 {
		end++
	}
	return p.values[i+1 : end]
}

// csi carries out a control sequence.
func (s *Screen) csi(body []byte, final byte) {
	var p params
	switch {
	case !p.parse(body):
	case p.prefix != 0 || p.intermediate != 0:
		s.extendedCSI(&p, final)
	case final == 'm': // SGR
		s.pen = s.pen.apply(&p)
	default:
		s.watchSpinner(&p, final)
		s.standardCSI(&p, final)
		s.lastCSI = final
	}
	s.noise = 0
}

func (s *Screen) standardCSI(p *params, final byte) {
	g, n := s.grid, p.count(0)
	switch final {
	case '@': // ICH
		s.insertCells(n)
	case 'A': // CUU
		s.moveVertically(-n)
	case 'B', 'e': // CUD, VPR
		s.moveVertically(n)
	case 'C', 'a': // CUF, HPR
		s.moveToColumn(g.x + n)
	case 'D': // CUB
		s.moveToColumn(g.x - n)
	case 'E': // CNL
		s.moveVertically(n)
		g.x = 0
	case 'F': // CPL
		s.moveVertically(-n)
		g.x = 0
	case 'G', '`': // CHA, HPA
		s.moveToColumn(n - 1)
	case 'H', 'f': // CUP, HVP
		s.moveTo(p.count(1)-1, n-1)
		s.noteAddress()
	case 'I': // CHT
		s.tabForward(n)
	case 'J': // ED
		s.eraseInDisplay(p.values[0])
	case 'K': // EL
		s.eraseInLine(p.values[0])
	case 'L': // IL
		s.insertRows(n)
	case 'M': // DL
		s.deleteRows(n)
	case 'P': // DCH
		s.deleteCells(n)
	case 'S': // SU
		for range min(n, s.bottom-s.top+1) {
			s.scrollUp()
		}
	case 'T': // SD
		s.shiftDown(s.top, n)
	case 'X': // ECH
		s.erase(g.y, g.x, g.x+n)
	case 'Z': // CBT
		s.tabBack(n)
	case 'b': // REP
		s.repeat(n)
	case 'd': // VPA
		s.moveToRow(n - 1)
	case 'g': // TBC
		s.clearTabs(p.values[0])
	case 'h', 'l': // SM, RM
		for _, number := range p.values[:p.n] {
			if mode := s.modes.ansi(number); mode != nil {
				*mode = final == 'h'
			}
		}
	case 'r': // DECSTBM
		s.setRegion(n, p.values[1])
	case 's': // SCOSC
		s.saveCursor()
	case 'u': // SCORC
		s.restoreCursor()
	default:
		s.answerCSI(p, final)
	}
}

// form tells control sequences apart.
type form struct{ prefix, intermediate, final byte }

func (s *Screen) extendedCSI(p *params, final byte) {
	switch (form{p.prefix, p.intermediate, final}) {
	case form{'?', 0, 'h'}, form{'?', 0, 'l'}: // DECSET, DECRST
		for _, number := range p.values[:p.n] {
			s.setPrivateMode(number, final == 'h')
		}
	case form{'?', 0, 'J'}: // DECSED
		s.eraseInDisplay(p.values[0])
	case form{'?', 0, 'K'}: // DECSEL
		s.eraseInLine(p.values[0])
	case form{0, '!', 'p'}: // DECSTR
		s.softReset()
	case form{0, ' ', 'q'}: // DECSCUSR
		s.modes.cursorShape = p.values[0]
	case form{'>', 0, 'm'}: // XTMODKEYS
		if p.n == 0 || p.values[0] == 4 {
			s.modes.otherKeys = p.values[1]
		}
	case form{'>', 0, 'u'}, form{'<', 0, 'u'}, form{'=', 0, 'u'}:
		s.keyboard(s.grid).apply(p)
	default:
		s.answerCSI(p, final)
	}
}
