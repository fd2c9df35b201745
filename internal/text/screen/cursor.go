package screen

const tabWidth = 8

func (s *Screen) hasRegion() bool { return s.top != 0 || s.bottom != s.rows-1 }

// setRegion takes rows counted from 1. A bottom of 0 is the last row.
func (s *Screen) setRegion(top, bottom int) {
	if bottom == 0 || bottom > s.rows {
		bottom = s.rows
	}
	if top < bottom {
		s.top, s.bottom = top-1, bottom-1
		s.moveTo(0, 0)
	}
}

// originRow is the row that programs call the first.
func (s *Screen) originRow() int {
	if s.modes.has(modeOrigin) {
		return s.top
	}
	return 0
}

func (s *Screen) moveTo(x, y int) {
	s.moveToColumn(x)
	s.moveToRow(y)
}

func (s *Screen) moveToColumn(x int) { s.grid.x = clamp(x, 0, s.cols-1) }

func (s *Screen) moveToRow(y int) {
	if s.modes.has(modeOrigin) {
		s.grid.y = min(s.top+y, s.bottom)
	} else {
		s.grid.y = min(y, s.rows-1)
	}
}

// moveVertically stops at a margin of the scroll region, unless the cursor is already past it.
func (s *Screen) moveVertically(by int) {
	g := s.grid
	top, bottom := s.top, s.bottom
	if g.y < top {
		top = 0
	}
	if g.y > bottom {
		bottom = s.rows - 1
	}
	g.y = clamp(g.y+by, top, bottom)
	s.moveToColumn(g.x)
}

// backspace crosses a wrap, as the tty's own line editing assumes.
func (s *Screen) backspace() {
	g := s.grid
	if g.x > 0 {
		g.x--
	} else if g.y > 0 && g.row(g.y-1).wrapped {
		g.position = position{s.cols - 1, g.y - 1}
	}
}

func (s *Screen) newline() {
	s.leaveRow()
	g := s.grid
	if r := g.row(g.y); r.skipped && g.y > 0 && !g.row(g.y-1).skipped {
		r.claim() // a blank line of output that began above the capture's start
	}
	s.index()
	if s.modes.newline {
		g.x = 0
	}
}

// index moves down a row, or scrolls at the bottom margin.
func (s *Screen) index() {
	g := s.grid
	if g.y == s.bottom {
		s.scrollUp()
	} else if g.y < s.rows-1 {
		g.y++
	}
}

func (s *Screen) reverseIndex() {
	g := s.grid
	if g.y == s.top {
		s.shiftDown(s.top, 1)
	} else if g.y > 0 {
		g.y--
	}
}

func (s *Screen) saveCursor() {
	s.grid.saved = savedCursor{s.grid.position, s.pen, s.charsets, s.modes.has(modeOrigin)}
}

func (s *Screen) restoreCursor() {
	g := s.grid
	g.position = position{min(g.saved.x, s.cols-1), min(g.saved.y, s.rows-1)}
	s.pen, s.charsets = g.saved.pen, g.saved.charsets
	s.modes.set(modeOrigin, g.saved.origin)
}

// isTab reports whether column x has a tab stop. tabs is nil until a program changes one.
func (s *Screen) isTab(x int) bool {
	if s.tabs == nil {
		return x%tabWidth == 0
	}
	return s.tabs[x]
}

func (s *Screen) setTab(on bool) {
	if s.tabs == nil {
		s.tabs = make([]bool, MaxCols+1)
		for x := 0; x < MaxCols; x += tabWidth {
			s.tabs[x] = true
		}
	}
	s.tabs[s.grid.x] = on
}

func (s *Screen) clearTabs(which int) {
	switch which {
	case 0:
		s.setTab(false)
	case 3:
		s.tabs = make([]bool, MaxCols+1)
	}
}

func (s *Screen) tabForward(n int) {
	for g := s.grid; n > 0 && g.x < s.cols-1; {
		if g.x++; s.isTab(g.x) {
			n--
		}
	}
}

func (s *Screen) tabBack(n int) {
	g := s.grid
	for s.moveToColumn(g.x); n > 0 && g.x > 0; {
		if g.x--; s.isTab(g.x) {
			n--
		}
	}
}
