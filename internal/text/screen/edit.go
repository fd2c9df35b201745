package screen

// erased is what erasing leaves: a space with the pen's background.
func (s *Screen) erased() cell { return cell{style: s.pen & background, r: ' ', age: padding} }

// erase blanks the cells [from, to) of row y. A row erased to its end no longer
// wraps, and one erased whole no longer continues the row above.
func (s *Screen) erase(y, from, to int) {
	if from >= s.cols {
		return
	}
	r := s.grid.row(y)
	if to >= s.cols {
		to, r.wrapped = s.cols, false
		if from == 0 {
			s.unwrap(y - 1)
		}
	}
	if to == s.cols && s.pen&background == 0 {
		r.cut(from)
	} else {
		r.fill(from, to, s.erased())
	}
}

// renew makes r a fresh row, keeping its memory.
func (s *Screen) renew(r *row) {
	*r = row{cells: r.cells[:0]}
	if s.pen&background != 0 {
		r.fill(0, s.cols, s.erased())
	}
}

func (s *Screen) eraseInLine(which int) {
	g := s.grid
	switch which {
	case 0:
		s.erase(g.y, g.x, s.cols)
	case 1:
		s.erase(g.y, 0, g.x+1)
	case 2:
		s.erase(g.y, 0, s.cols)
	}
}

func (s *Screen) eraseInDisplay(which int) {
	g := s.grid
	// "Home, erase below" is how many programs clear. One that got to the top by
	// moving up is redrawing its own lines instead.
	home := g.position == position{} && (s.lastCSI == 'H' || s.lastCSI == 'f')
	switch {
	case which == 2 || which == 0 && home:
		s.clear()
	case which == 0:
		s.eraseInLine(0)
		s.eraseRows(g.y+1, s.rows)
	case which == 1:
		s.eraseRows(0, g.y)
		s.eraseInLine(1)
	case which == 3:
		s.history.clear()
	}
}

func (s *Screen) eraseRows(from, to int) {
	for y := from; y < to; y++ {
		s.erase(y, 0, s.cols)
	}
}

// clear erases the whole screen. A capture keeps what was on it.
func (s *Screen) clear() {
	if s.Alternate() {
		s.forgetAlternate()
	} else {
		s.painting.clears++
		s.painting.addressed = false
		s.captureBeforeClear()
		s.history.endLine()
	}
	for y := range s.rows {
		s.renew(s.grid.row(y))
	}
}

func (s *Screen) insertCells(n int) {
	g := s.grid
	r := g.row(g.y)
	if n = min(n, s.cols-g.x); n == 0 {
		return
	}
	r.split(g.x)
	r.cut(s.cols - n)
	r.extend(max(len(r.cells), g.x) + n)
	copy(r.cells[g.x+n:], r.cells[g.x:])
	for i := range n {
		r.cells[g.x+i] = s.erased()
	}
}

func (s *Screen) deleteCells(n int) {
	g := s.grid
	r := g.row(g.y)
	if n = min(n, s.cols-g.x); n == 0 {
		return
	}
	r.extend(s.cols)
	r.split(g.x)
	r.split(g.x + n)
	r.cells = append(r.cells[:g.x], r.cells[g.x+n:]...)
	r.fill(s.cols-n, s.cols, s.erased())
}

// scrollUp scrolls the region by a row, which on the primary screen is kept.
func (s *Screen) scrollUp() {
	g := s.grid
	r := g.row(s.top)
	switch {
	case g != &s.primary:
		s.captureAlternateRow(r)
	case s.top == 0:
		s.retire(r)
	default:
		// Under a fixed header the row reaches no history, but it is still output.
		s.captureRow(r)
		s.unwrap(s.top - 1)
	}
	s.renew(r)
	g.rotateUp(s.top, s.bottom)
}

// retire gives a row that leaves the top of the primary screen to the history and the capture.
func (s *Screen) retire(r *row) {
	text, plain := s.history.add(r, &s.clusters)
	endsInText := len(text) == len(r.cells) && r.textEnd() == len(r.cells)
	if plain && endsInText && !r.skipped {
		s.capture.add(text, 0, r.wrapped)
	} else {
		s.captureRow(r)
	}
}

// unwrap ends the line at row y, whose next row is gone. Row -1 is the last that scrolled off.
func (s *Screen) unwrap(y int) {
	if y >= 0 {
		s.grid.row(y).wrapped = false
	} else if !s.Alternate() {
		s.history.endLine()
		s.capture.lines.endOpenLine()
	}
}

// shiftDown inserts n blank rows at y, pushing others off the bottom of the region.
func (s *Screen) shiftDown(y, n int) {
	for range min(n, s.bottom-y+1) {
		s.renew(s.grid.row(s.bottom))
		s.grid.rotateDown(y, s.bottom)
	}
	s.unwrap(y - 1)
	s.unwrap(s.bottom)
}

func (s *Screen) insertRows(n int) {
	if g := s.grid; g.y >= s.top && g.y <= s.bottom {
		s.shiftDown(g.y, n)
		g.x = 0
	}
}

func (s *Screen) deleteRows(n int) {
	g := s.grid
	if g.y < s.top || g.y > s.bottom {
		return
	}
	s.unwrap(g.y - 1)
	s.unwrap(s.bottom)
	for range min(n, s.bottom-g.y+1) {
		s.renew(g.row(g.y))
		g.rotateUp(g.y, s.bottom)
	}
	g.x = 0
}
