package screen

import "math"

// tab moves to the next tab stop. Unless it passes over the command's own text, which is how
// full-screen programs move the cursor, it also marks the cells so that a capture reads a tab.
func (s *Screen) tab() {
	g := s.grid
	from := g.x
	s.tabForward(1)
	r := g.row(g.y)
	if r.printedIn(from, max(g.x, from+1)) {
		return
	}
	r.claim()
	r.extend(g.x)
	r.splitTab(from)
	r.splitTab(g.x)
	for x := from; x < g.x; x++ {
		r.cells[x].age, r.cells[x].tabs = tabbed, 0
	}
	// At the right margin a tab does not move, so any number of them can end at one cell.
	last := &r.cells[g.x-1]
	last.tabs = min(last.tabs, math.MaxUint16-1) + 1
}

// splitTab turns a tab that straddles the left edge of column x into spaces.
func (r *row) splitTab(x int) {
	if x == 0 || x >= len(r.cells) || !r.cells[x-1].insideTab() {
		return
	}
	for x > 0 && r.cells[x-1].insideTab() {
		x--
	}
	for ; x < len(r.cells) && r.cells[x].age == tabbed; x++ {
		c := &r.cells[x]
		last := c.tabs > 0
		c.age, c.tabs = padding, 0
		if last {
			return
		}
	}
}

// insideTab reports whether a tab passed over c and went further.
func (c cell) insideTab() bool { return c.age == tabbed && c.tabs == 0 }

// isTab reports whether c is part of a tab, or has one after it.
func (c cell) isTab() bool { return c.age == tabbed || c.tabs > 0 }
