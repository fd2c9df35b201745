package screen

import "unicode"

// printASCII prints the printable ASCII at the start of p, as far as the right
// margin, and returns how many bytes that was. Nearly all output takes this path.
func (s *Screen) printASCII(p []byte) int {
	g := s.grid
	if g.x == s.cols || s.modes.insert || s.charsets.drawing() {
		s.print(s.charsets.translate(p[0]))
		return 1
	}
	p = p[:min(len(p), s.cols-g.x)]
	n := 1
	for n < len(p) && printableASCII(p[n]) {
		n++
	}
	r := g.row(g.y)
	r.claim()
	if g.x == len(r.cells) && g.x+n <= cap(r.cells) {
		r.cells = r.cells[:g.x+n]
	} else {
		r.overwrite(g.x, g.x+n)
	}
	cells, pen := r.cells[g.x:][:n], s.pen
	for i, b := range p[:n] {
		cells[i] = cell{style: pen, r: rune(b)}
	}
	g.x += n
	s.lastPrinted = rune(p[n-1])
	return n
}

// print puts any character at the cursor.
func (s *Screen) print(c rune) {
	if unicode.IsControl(c) {
		return
	}
	width := RuneWidth(c)
	if width == 0 {
		s.combine(c)
		return
	}
	g := s.grid
	if g.x+width > s.cols {
		if s.modes.has(modeWrap) {
			s.wrap()
		} else {
			g.x = s.cols - width
		}
	}
	if s.modes.insert {
		s.insertCells(width)
	}
	r := g.row(g.y)
	r.claim()
	cells := r.overwrite(g.x, g.x+width)
	cells[0] = cell{style: s.pen, r: c}
	if width == 2 {
		cells[1] = cell{style: s.pen, r: wideTail}
	}
	g.x += width
	s.lastPrinted = c
}

// wrap goes on with the line in the next row.
func (s *Screen) wrap() {
	g := s.grid
	r := g.row(g.y)
	r.extend(g.x)
	r.cut(g.x) // the column that a wide character skips is not a space
	r.wrapped = true
	s.index()
	g.x = 0
}

// combine adds a character of no width to the one before the cursor.
func (s *Screen) combine(mark rune) {
	g := s.grid
	if g.x == 0 {
		return
	}
	r := g.row(g.y)
	r.extend(g.x)
	c := &r.cells[g.x-1]
	if c.r == ' ' && c.age != stale {
		r.splitTab(g.x - 1)
		c.age, c.tabs = fresh, 0
	}
	if c.r == wideTail {
		c = &r.cells[g.x-2]
	}
	s.capture.spinner.erased.cells = nil // its references would not outlive a compaction
	s.clusters.compact(&s.primary, &s.alternate)
	c.r = s.clusters.add(c.r, mark)
}

// repeat prints the last character n more times.
func (s *Screen) repeat(n int) {
	if s.lastPrinted == 0 {
		return
	}
	// Programs repeat within a row. The limit keeps a few bytes from costing a flood.
	for range min(n, MaxCols) {
		s.print(s.lastPrinted)
	}
}

// charsets holds which of G0 and G1 are the DEC line drawing set, and which is in use.
type charsets struct {
	g0, g1  bool
	shifted bool
}

func (c charsets) drawing() bool {
	if c.shifted {
		return c.g1
	}
	return c.g0
}

// lineDrawing is what the DEC set has in place of '_' to '~'.
var lineDrawing = [...]rune{
	' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼',
	'⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (c charsets) translate(b byte) rune {
	if c.drawing() && b >= '_' {
		return lineDrawing[b-'_']
	}
	return rune(b)
}
