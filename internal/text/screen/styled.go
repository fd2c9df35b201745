package screen

import (
	"bytes"
	"slices"
	"strings"
)

// Styled returns the history and the screen as lines whose only sequences are SGR. Each of those sets
// the whole pen, and each line starts with the default one. The cursor, if wanted, is a cell in reverse video.
//
// With asGrid, the last lines are the screen's rows, all of them. Otherwise wrapped rows
// are joined, and the blank ones at the bottom are left out.
func (s *Screen) Styled(withCursor, asGrid bool) []string {
	withCursor = withCursor && s.modes.has(modeCursorVisible)
	cursorRow, cursorColumn := s.Cursor()
	height := s.grid.height()
	if withCursor {
		height = max(height, cursorRow+1)
	}
	text := s.history.last(historyChunks * chunkRows)
	if asGrid {
		height = s.rows
	}
	text = appendIf(text, s.history.open && (asGrid || s.Alternate()), "\n")
	for y := range height {
		r := s.grid.row(y)
		cells := r.cells
		if withCursor && y == cursorRow {
			cells = withReversed(cells, cursorColumn)
		}
		text = s.clusters.appendStyled(text, cells)
		text = appendIf(text, asGrid || !r.wrapped, "\n")
	}
	if len(text) == 0 {
		return nil
	}
	return strings.Split(string(bytes.TrimSuffix(text, newline)), "\n")
}

// withReversed returns a copy of cells in which the one at x has its colours swapped.
func withReversed(cells []cell, x int) []cell {
	r := row{cells: slices.Clone(cells)}
	r.extend(x + 1)
	r.cells[x].style ^= reverse
	return r.cells
}
