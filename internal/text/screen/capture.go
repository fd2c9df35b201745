package screen

import (
	"io"
	"slices"
)

// captureBuffer is how much text gathers, within one Write, before it is handed on.
const captureBuffer = 64 << 10

// capture is the output of the command in progress. What belongs to it is marked
// on the grid, in cell.age and row.skipped, so the marks move with the text.
type capture struct {
	w     io.Writer // nil when not capturing
	lines lines
	// alternate has the rows that scrolled off the alternate screen since it was last drawn on.
	// They are the start of the stack trace, if the program dies there.
	alternate lines
	// settled is set once some of those rows have gone to w.
	settled bool
	spinner spinner
	scratch []byte
}

func (c *capture) add(text []byte, spaces int, wrapped bool) {
	if c.w == nil {
		return
	}
	c.lines.add(text, spaces, wrapped)
	if len(c.lines.text) >= captureBuffer {
		c.flush()
	}
}

func (c *capture) flush() {
	if len(c.lines.text) > 0 {
		_, _ = c.w.Write(c.lines.text) // a full disk must not stop the terminal; w keeps its own errors
		c.lines.text = c.lines.text[:0]
	}
}

// StartCapture begins a command's output at the cursor, after stopping any capture
// in progress. Rows go to w as they scroll off, or when the screen is cleared: wraps
// joined, "\n" after each line, and tabs as they were printed, and no spaces at a line's end
// except in a diff. Text that was on the screen before is left out, and so
// is the alternate screen unless the capture stops there. Errors from w are ignored.
//
// It also undoes what binary output or a killed program can leave behind to garble
// text: the alternate screen, character sets, a scroll region, tab stops, and the
// insert, origin, newline and no-wrap modes.
func (s *Screen) StartCapture(w io.Writer) {
	s.StopCapture()
	if s.resetLayout() || s.Alternate() || s.tabs != nil {
		s.tidied = true
	}
	s.tabs = nil
	s.alternate, s.grid = grid{}, &s.primary
	s.primary.markStale()
	s.capture.w = w
}

// markStale leaves all that is on g out of the capture, which goes on at the cursor.
func (g *grid) markStale() {
	g.row(g.y).extend(g.x)
	for y := range g.rows {
		r := g.row(y)
		r.skipped, r.redrawn = y < g.y, false
		r.wrapped = r.wrapped && r.skipped // a wrap left by earlier text would join two lines of the new
		for x := range r.cells {
			c := &r.cells[x]
			c.age, c.tabs = padding, 0
			if y < g.y || y == g.y && x < g.x {
				c.age = stale
			}
		}
	}
}

// Live returns the captured text that is still on the primary screen. It continues what w
// was given, perhaps in the middle of a line, and takes in rows below the cursor.
// Its last row has no "\n", and keeps the spaces before the cursor, as in "Name: ".
func (s *Screen) Live() string {
	if s.capture.w == nil {
		return ""
	}
	rest := s.capture.lines
	rest.text = nil
	s.addLive(&rest, &s.primary, s.primary.position)
	return string(rest.text)
}

// BeforeCursor is Live up to the cursor, so without a right prompt or a suggestion that a line editor has drawn behind that.
func (s *Screen) BeforeCursor() string {
	rest, g := s.capture.lines, &s.primary
	rest.text = nil
	for y := range g.y {
		s.addRow(&rest, g.row(y))
	}
	text, spaces := s.capturedText(g.row(g.y), min(g.x, len(g.row(g.y).cells)))
	rest.add(text, spaces, true)
	rest.releaseSpaces()
	return string(rest.text)
}

// StopCapture gives w what Live returns, and ends the capture if there is one. If the program
// left the alternate screen showing, w gets that too, since it holds the program's last words.
func (s *Screen) StopCapture() {
	c := &s.capture
	if c.w == nil {
		return
	}
	s.abandonString()
	s.keepErased()
	if s.Alternate() {
		s.settleAlternate()
		s.addLive(&c.lines, &s.alternate, s.alternate.position)
	} else {
		s.addLive(&c.lines, &s.primary, s.primary.position)
	}
	c.flush()
	*c = capture{lines: lines{text: c.lines.text}, scratch: c.scratch}
}

// addLive adds g to l, up to the cursor given or the end of the captured text,
// whichever is later. It leaves the last line open.
func (s *Screen) addLive(l *lines, g *grid, cursor position) {
	last := s.rows - 1
	for last > cursor.y && !g.row(last).hasText() {
		last--
	}
	for y := range last {
		s.addRow(l, g.row(y))
	}
	r := g.row(last)
	end := r.textEnd()
	if last == cursor.y && !r.skipped {
		end = max(end, cursor.x)
	}
	text, spaces := s.capturedText(r, min(end, len(r.cells)))
	l.add(text, spaces, true)
	l.spaces += max(end-len(r.cells), 0)
	if end == 0 || l.skipBlank {
		l.spaces = 0
	}
	l.releaseSpaces()
}

func (s *Screen) addRow(l *lines, r *row) {
	if !r.skipped {
		text, spaces := s.capturedText(r, len(r.cells))
		l.add(text, spaces, r.wrapped)
	}
}

func (s *Screen) captureRow(r *row) {
	if s.capture.w != nil && !r.skipped {
		text, spaces := s.capturedText(r, len(r.cells))
		s.capture.add(text, spaces, r.wrapped)
	}
}

// captureBeforeClear saves what a clear is about to erase. Otherwise a command would
// keep the lines that had scrolled off by then, and lose the last screenful.
func (s *Screen) captureBeforeClear() {
	c := &s.capture
	if c.w == nil {
		return
	}
	if slices.ContainsFunc(s.primary.rows, func(r row) bool { return r.hasText() }) {
		s.addLive(&c.lines, &s.primary, position{})
	}
	c.lines.endOpenLine()
	c.lines.skipBlank = true
	c.flush()
}

// captureAlternateRow holds on to a row that scrolls off the alternate screen. A program that
// scrolls a buffer's worth without drawing is printing lines, and they are kept whatever it does next.
func (s *Screen) captureAlternateRow(r *row) {
	c := &s.capture
	if c.w == nil {
		return
	}
	s.addRow(&c.alternate, r)
	if len(c.alternate.text) >= captureBuffer {
		s.settleAlternate()
	}
}

// settleAlternate captures the primary screen, then the rows that scrolled off the alternate one.
func (s *Screen) settleAlternate() {
	c := &s.capture
	if !c.settled {
		s.captureBeforeClear()
		s.primary.markStale()
	}
	if len(c.alternate.text) > 0 {
		c.lines.text = append(c.lines.text, c.alternate.text...)
		c.lines.open, c.lines.skipBlank = c.alternate.open, false
	}
	c.alternate.text, c.settled = c.alternate.text[:0], true
	c.flush()
}

// forgetAlternate drops the rows that scrolled off the alternate screen, whose program is alive and drawing.
func (s *Screen) forgetAlternate() {
	c := &s.capture
	if c.settled {
		c.lines.endOpenLine()
	}
	c.alternate, c.settled = lines{text: c.alternate.text[:0]}, false
}

// capturedText returns, until the next call, what the command printed in the first n cells of r,
// and how many blank cells follow that.
func (s *Screen) capturedText(r *row, n int) (text []byte, spaces int) {
	start := 0
	for start < n && r.cells[start].age == stale {
		start++
	}
	end := r.printedEnd()
	if s.redrawnStream {
		end = r.textEnd()
	}
	end = max(min(end, n), start)
	b := s.capture.scratch[:0]
	for i, c := range r.cells[:end] {
		switch {
		case c.age == fresh:
			b = s.clusters.appendText(b, c.r)
		case c.age != tabbed && i >= start:
			b = append(b, ' ')
		}
		for range c.tabs {
			b = append(b, '\t')
		}
	}
	s.capture.scratch = b
	return b, n - end
}

func (r *row) hasText() bool { return r.textEnd() > 0 }

// textEnd returns the column after the last tab or visible character that the command printed.
func (r *row) textEnd() int {
	n := len(r.cells)
	for n > 0 && !r.cells[n-1].isTab() && (r.cells[n-1].age != fresh || r.cells[n-1].r == ' ') {
		n--
	}
	return n
}

// printedEnd is like textEnd, but takes in printed spaces.
// On a redrawn row they only cover longer text, as a progress bar's do.
func (r *row) printedEnd() int {
	if r.redrawn {
		return r.textEnd()
	}
	n := len(r.cells)
	for n > 0 && !r.cells[n-1].isTab() && r.cells[n-1].age != fresh {
		n--
	}
	return n
}

// DivertCapture hands the rest of the capture in progress to w.
func (s *Screen) DivertCapture(w io.Writer) { s.capture.w = w }
