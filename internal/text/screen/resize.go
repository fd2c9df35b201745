package screen

// Resize changes the size, to between 2x1 and 1000x500; zero or less means 80
// columns or 24 rows. Lines on the primary screen are wrapped anew, and rows that
// no longer fit scroll off. The alternate screen is cropped: its program redraws it.
func (s *Screen) Resize(cols, rows int) {
	cols, rows = clampSize(cols, rows)
	if cols == s.cols && rows == s.rows {
		return
	}
	s.keepErased()
	g := &s.primary
	switch {
	case cols == s.cols:
	case s.afterReturn && !s.Alternate():
		// Resize as if before the CR, or the LF that may follow would land inside the line.
		g.x = g.row(g.y).usedEnd()
		g.reflow(cols)
		g.x = 0
	default:
		g.reflow(cols)
	}
	s.cols, s.rows = cols, rows
	s.top, s.bottom = 0, rows-1

	excess := max(max(g.height(), g.y+1)-rows, 0)
	for y := range excess {
		s.retire(g.row(y))
	}
	g.crop(excess, cols, rows)
	s.capture.flush()

	if s.Alternate() {
		g = &s.alternate
		for i := range g.rows {
			g.rows[i].wrapped = false
		}
		g.crop(max(g.y+1-rows, 0), cols, rows)
	}
}

// crop keeps the given size, from row top down.
func (g *grid) crop(top, cols, rows int) {
	kept := make([]row, rows)
	for y := range min(rows, len(g.rows)-top) {
		kept[y] = *g.row(top + y)
		kept[y].cut(cols)
	}
	kept[rows-1].wrapped = false
	g.rows, g.first = kept, 0
	for _, p := range []*position{&g.position, &g.saved.position} {
		*p = position{min(p.x, cols), clamp(p.y-top, 0, rows-1)}
	}
}

// reflow wraps the lines to a new width, in as many rows as that takes. The cursor
// and the saved cursor stay with their characters.
func (g *grid) reflow(cols int) {
	var rows []row
	cursor, saved := g.position, g.saved.position
	for top := 0; top < len(g.rows); {
		whole, end := g.lineAt(top)
		keep := whole.usedEnd()
		cursorAt, hasCursor := g.offset(g.position, top, end)
		if hasCursor {
			keep = max(keep, cursorAt)
		}
		whole.extend(keep)
		whole.cut(keep)

		parts := whole.wrapTo(cols)
		if hasCursor {
			cursor = locate(parts, cursorAt, len(rows))
		}
		if savedAt, ok := g.offset(g.saved.position, top, end); ok {
			saved = locate(parts, savedAt, len(rows))
		}
		rows = append(rows, parts...)
		top = end
	}
	g.rows, g.first, g.position, g.saved.position = rows, 0, cursor, saved
}

// usedEnd returns the column after the last cell that a person or the capture would miss.
func (r *row) usedEnd() int { return max(len(trimBlanks(r.cells)), r.printedEnd()) }

// lineAt returns a copy of the line that starts in row top, and the row after it.
func (g *grid) lineAt(top int) (line row, end int) {
	for end = top; end < len(g.rows); {
		r := g.row(end)
		line.cells = append(line.cells, r.cells...)
		line.skipped, line.redrawn = r.skipped, line.redrawn || r.redrawn
		if end++; !r.wrapped {
			break
		}
	}
	return line, end
}

// offset returns how far p is into the line in rows [top, end), if it is there.
func (g *grid) offset(p position, top, end int) (int, bool) {
	if p.y < top || p.y >= end {
		return 0, false
	}
	n := p.x
	for y := top; y < p.y; y++ {
		n += len(g.row(y).cells)
	}
	return n, true
}

// locate is the inverse of offset, for a line whose rows begin at row top.
func locate(line []row, offset, top int) position {
	y := 0
	for ; y < len(line)-1 && offset >= len(line[y].cells); y++ {
		offset -= len(line[y].cells)
	}
	return position{offset, top + y}
}

// wrapTo cuts an overlong row into rows of cols cells.
func (r row) wrapTo(cols int) []row {
	var rows []row
	for len(r.cells) > cols {
		n := cols
		if r.cells[n].r == wideTail {
			n--
		}
		rows = append(rows, row{cells: r.cells[:n:n], wrapped: true, skipped: r.skipped, redrawn: r.redrawn})
		r.cells = r.cells[n:]
	}
	return append(rows, r)
}
