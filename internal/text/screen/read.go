package screen

import (
	"bytes"
	"slices"
)

// Rows returns the visible rows without trailing spaces, down to the last with text.
func (s *Screen) Rows() []string {
	rows := make([]string, s.grid.height())
	var b []byte
	for y := range rows {
		b = s.clusters.appendPlain(b[:0], trimBlanks(s.grid.row(y).cells))
		rows[y] = string(b)
	}
	return rows
}

// Tail returns the last n lines of the history and the visible screen, with wraps
// joined, and without trailing spaces or blank lines at the end.
func (s *Screen) Tail(n int) []string {
	if n <= 0 {
		return nil
	}
	height, wanted := s.grid.height(), n
	if height == 0 {
		wanted = historyChunks * chunkRows // the history may end in any number of blank lines
	}
	text := stripSGR(s.history.last(wanted))
	if s.history.open && s.Alternate() {
		text = append(text, '\n')
	}
	for y := range height {
		r := s.grid.row(y)
		if text = s.clusters.appendPlain(text, r.cells); !r.wrapped {
			text = append(text, '\n')
		}
	}
	if text = bytes.TrimRight(text, " \n"); len(text) == 0 {
		return nil
	}
	var tail []string
	for end := len(text); end >= 0 && len(tail) < n; {
		start := bytes.LastIndexByte(text[:end], '\n') + 1
		tail = append(tail, string(bytes.TrimRight(text[start:end], " ")))
		end = start - 1
	}
	slices.Reverse(tail)
	return tail
}

// panelRows is the height from which a block of one background is a dialog or a
// pane, and not a selection.
const panelRows = 4

// Highlighted returns the rows, counted from 0, that stand out as a menu's selection
// does: they have text in reverse video, or on a background that most rows lack.
func (s *Screen) Highlighted() []int {
	rowsWith := map[style][]int{}
	textRows := 0
	for y := range s.rows {
		cells := s.grid.row(y).cells
		if len(trimBlanks(cells)) > 0 {
			textRows++
		}
		for _, c := range cells {
			fill := c.style & (background | reverse)
			if rows := rowsWith[fill]; fill != 0 && (len(rows) == 0 || rows[len(rows)-1] != y) {
				rowsWith[fill] = append(rows, y)
			}
		}
	}
	standsOut := func(c cell) bool {
		if c.r == ' ' || c.style&(background|reverse) == 0 {
			return false
		}
		rows := rowsWith[c.style&(background|reverse)]
		return c.style&reverse != 0 || len(rows) <= max(textRows/2, 1) && !isPanel(rows)
	}
	var highlighted []int
	for y := range s.rows {
		if slices.ContainsFunc(s.grid.row(y).cells, standsOut) {
			highlighted = append(highlighted, y)
		}
	}
	return highlighted
}

// isPanel reports whether panelRows of the sorted rows are adjacent.
func isPanel(rows []int) bool {
	for i := panelRows - 1; i < len(rows); i++ {
		if rows[i]-rows[i-panelRows+1] == panelRows-1 {
			return true
		}
	}
	return false
}
