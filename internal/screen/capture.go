package screen

import "io"

const (
	// captureBuffer is how much text gathers, within one Write, before it is handed on.
	captureBuffer = 64 << 10
	// maxHeldSpaces keeps Live small during an endless line of spaces.
	maxHeldSpaces = 64 << 10
)

// lines joins rows into logical lines.
type lines struct {
	text      []byte
	spaces    int  // held back until it is known that they do not end the line
	open      bool // some of the current line is out
	skipBlank bool // drop blank rows until there is text
}

func (l *lines) add(text []byte, wrapped bool) {
	end := len(text)
	for end > 0 && text[end-1] == ' ' {
		end--
	}
	if end > 0 {
		l.releaseSpaces()
		l.text = append(l.text, text[:end]...)
		l.open, l.skipBlank = true, false
	}
	if !wrapped {
		l.endLine()
	} else if l.spaces += len(text) - end; l.spaces > maxHeldSpaces {
		l.releaseSpaces()
	}
}

func (l *lines) releaseSpaces() {
	for ; l.spaces > 0; l.spaces-- {
		l.text = append(l.text, ' ')
	}
}

func (l *lines) endLine() {
	if !l.skipBlank {
		l.text = append(l.text, '\n')
	}
	l.spaces, l.open = 0, false
}

// endOpenLine ends the current line if any of it is out, and otherwise forgets it.
func (l *lines) endOpenLine() {
	if l.spaces = 0; l.open {
		l.endLine()
	}
}

// capture is the output of the command in progress. What belongs to it is marked
// on the grid, in cell.age and row.skipped, so the marks move with the text.
type capture struct {
	w       io.Writer // nil when not capturing
	lines   lines
	scratch []byte
}

func (c *capture) add(text []byte, wrapped bool) {
	if c.w == nil {
		return
	}
	c.lines.add(text, wrapped)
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
// joined, "\n" after each line, and no spaces at a line's end. Text that was on the
// screen before, and the alternate screen, are left out. Errors from w are ignored.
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

	g := s.grid
	g.row(g.y).extend(g.x)
	for y := range s.rows {
		r := g.row(y)
		r.skipped = y < g.y
		r.wrapped = r.wrapped && r.skipped // a wrap left by earlier text would join two lines of the new
		for x := range r.cells {
			r.cells[x].age = staleAfter
			if y < g.y || y == g.y && x < g.x {
				r.cells[x].age = staleBefore
			}
		}
	}
	s.capture.w = w
}

// Live returns the captured text that is still on the screen. It continues what w
// was given, perhaps in the middle of a line, and takes in rows below the cursor.
// Its last row has no "\n", and keeps the spaces before the cursor, as in "Name: ".
func (s *Screen) Live() string {
	if s.capture.w == nil {
		return ""
	}
	rest := s.capture.lines
	rest.text = nil
	s.addLive(&rest, s.primary.y, s.primary.x)
	return string(rest.text)
}

// StopCapture gives w what Live returns, and ends the capture if there is one.
func (s *Screen) StopCapture() {
	if s.capture.w != nil {
		s.addLive(&s.capture.lines, s.primary.y, s.primary.x)
		s.capture.flush()
		s.capture.w, s.capture.lines = nil, lines{text: s.capture.lines.text}
	}
}

// addLive adds the primary screen to l, up to the cursor given or the end of the
// captured text, whichever is later. It leaves the last line open.
func (s *Screen) addLive(l *lines, cursorY, cursorX int) {
	g := &s.primary
	last := s.rows - 1
	for last > cursorY && capturedEnd(g.row(last).cells) == 0 {
		last--
	}
	for y := range last {
		if r := g.row(y); !r.skipped {
			l.add(s.capturedText(r.cells), r.wrapped)
		}
	}
	r := g.row(last)
	end := capturedEnd(r.cells)
	if last == cursorY && !r.skipped {
		end = max(end, cursorX)
	}
	l.add(s.capturedText(r.cells[:min(end, len(r.cells))]), true)
	l.spaces += max(end-len(r.cells), 0)
	if end == 0 || l.skipBlank {
		l.spaces = 0
	}
	l.releaseSpaces()
}

// captureBeforeClear saves what a clear is about to erase. Otherwise a command would
// keep the lines that had scrolled off by then, and lose the last screenful.
func (s *Screen) captureBeforeClear() {
	c := &s.capture
	if c.w == nil {
		return
	}
	hasText := func(r row) bool { return capturedEnd(r.cells) > 0 }
	for _, r := range s.primary.rows {
		if hasText(r) {
			s.addLive(&c.lines, 0, 0)
			break
		}
	}
	c.lines.endOpenLine()
	c.lines.skipBlank = true
	c.flush()
}

func (s *Screen) captureRow(r *row) {
	if s.capture.w != nil && !r.skipped {
		s.capture.add(s.capturedText(r.cells), r.wrapped)
	}
}

// capturedEnd returns the column after the last character that the command printed.
func capturedEnd(cells []cell) int {
	n := len(cells)
	for n > 0 && (cells[n-1].age != fresh || cells[n-1].r == ' ') {
		n--
	}
	return n
}

// capturedText returns, until the next call, what the command printed in cells.
func (s *Screen) capturedText(cells []cell) []byte {
	for len(cells) > 0 && cells[0].age == staleBefore {
		cells = cells[1:]
	}
	b := s.capture.scratch[:0]
	for _, c := range cells {
		if c.age != fresh {
			c.r = ' '
		}
		b = s.clusters.appendText(b, c.r)
	}
	s.capture.scratch = b
	return b
}
