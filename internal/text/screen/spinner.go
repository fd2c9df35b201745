package screen

import "slices"

// spinner gets back the text that npm erases by mistake. When a script ends, npm draws its spinner
// on the cursor's row and then erases that row, and with it a last line that had no newline.
// From version 11 it prints a frame first, and before that it erased first. Both erase with
// CSI 1 G, CSI 0 K, as any progress bar written for Node does, and those must stay erased.
type spinner struct {
	returned bool // the last control sequence took the cursor from behind a row's text to its start
	erasures int  // of text on this row; more than one is a progress bar

	// erased is the first text that was erased from row y. It is output if nothing takes its place.
	erased    row
	y         int
	continued bool // the row above wrapped into it
}

// isFrame reports whether c is one of the Braille patterns that spinners are made of.
func isFrame(c cell) bool { return c.r > 0x2800 && c.r <= 0x28ff }

// isLoneFrame also knows the frames that npm uses without Unicode.
func isLoneFrame(cells []cell) bool {
	return len(cells) == 1 && (isFrame(cells[0]) || slices.Contains([]rune(`-\|/`), cells[0].r))
}

// watchSpinner sees each standard control sequence before it is carried out.
func (s *Screen) watchSpinner(p *params, final byte) {
	sp, g := &s.capture.spinner, s.grid
	returned := sp.returned
	sp.returned = false
	switch {
	case s.capture.w == nil || s.Alternate():
	case final == 'G' && p.values[0] == 1:
		sp.returned = g.x > 0 && g.x == g.row(g.y).printedEnd()
	case final == 'K' && p.n == 1 && p.values[0] == 0:
		if returned && g.x == 0 {
			s.beforeErase()
		}
	default:
		sp.erased.cells = nil
	}
}

// beforeErase decides about the cursor's row, which is about to be erased.
func (s *Screen) beforeErase() {
	sp, g := &s.capture.spinner, s.grid
	r := g.row(g.y)
	cells := r.cells[:r.printedEnd()]
	own := slices.IndexFunc(cells, func(c cell) bool { return c.age != stale })
	if own < 0 {
		return
	}
	if isLoneFrame(cells[own:]) {
		r.cut(0)
		s.keepErased()
		return
	}
	sp.erasures++
	sp.erased.cells = nil
	last := len(cells) - 1
	// A spinner that belongs to the text stands first, or apart from it.
	appended := isFrame(cells[last]) && cells[last-1].r != ' ' && !isFrame(cells[last-1])
	if isFrame(cells[own]) || sp.erasures > 1 && !appended {
		return
	}
	if isFrame(cells[last]) || cells[last].r == '\\' {
		cells = cells[:last]
	}
	sp.erased = row{cells: slices.Clone(cells), redrawn: r.redrawn}
	sp.y, sp.continued = g.y, g.y > 0 && g.row(g.y-1).wrapped
	if appended {
		r.cut(0)
		s.keepErased()
	}
}

// keepErased captures the erased text, and all above it, unless other text has taken its place.
func (s *Screen) keepErased() {
	sp, g := &s.capture.spinner, &s.primary
	erased := sp.erased
	sp.erased.cells = nil
	if erased.cells == nil || s.Alternate() || g.y != sp.y || g.row(g.y).hasText() {
		return
	}
	r := g.row(g.y)
	showing := *r
	*r = erased
	if sp.continued {
		g.row(g.y - 1).wrapped = true
	}
	s.addLive(&s.capture.lines, g, position{len(erased.cells), g.y})
	*r = showing
	if sp.continued {
		g.row(g.y - 1).wrapped = false
	}
	g.markStale()
	sp.erasures = 0
}

// leaveRow is called before a line feed.
func (s *Screen) leaveRow() {
	if s.capture.spinner.erased.cells != nil {
		s.keepErased()
	}
	s.capture.spinner.erasures = 0
}
