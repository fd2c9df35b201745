package screen

import "slices"

// wideTail is the rune of the second cell of a wide character.
const wideTail rune = 0

// age says whether a cell belongs to the capture.
type age uint8

const (
	fresh   age = iota // printed since the capture began
	stale              // older, and before the capture's start: left out
	padding            // erased, passed over, or older and after the capture's start: reads as a space
	tabbed             // passed over by a tab, which stands for it
)

type cell struct {
	style style
	r     rune // a character, wideTail, or if negative a reference into clusters
	age   age
	tabs  uint16 // how many tabs ended at this cell's right edge
}

var blank = cell{r: ' ', age: padding}

type row struct {
	// cells ends at the last one in use, so clearing a row costs nothing. A wrapped
	// row is full, or one short where a wide character did not fit.
	cells   []cell
	wrapped bool // the line goes on in the next row
	skipped bool // above the start of the capture, and untouched since
	redrawn bool // the command has printed over its own text
}

// claim makes a row part of the capture. A wrap left by earlier text would join two lines of the new.
func (r *row) claim() {
	if r.skipped {
		r.skipped, r.wrapped = false, false
	}
}

func (r *row) unused() bool { return len(r.cells) == 0 && !r.wrapped && !r.skipped && !r.redrawn }

// extend makes the row at least n cells long.
func (r *row) extend(n int) {
	for len(r.cells) < n {
		r.cells = append(r.cells, blank)
	}
}

// split blanks a wide character or a tab that straddles the left edge of column x.
func (r *row) split(x int) {
	r.splitTab(x)
	if x < len(r.cells) && r.cells[x].r == wideTail {
		r.cells[x-1].r, r.cells[x].r = ' ', ' '
	}
}

// printedIn reports whether the command has printed in any of the cells [from, to).
func (r *row) printedIn(from, to int) bool {
	for x := from; x < min(to, len(r.cells)); x++ {
		if r.cells[x].age == fresh {
			return true
		}
	}
	return false
}

// overwrite returns the cells [from, to), all of which the caller must set.
func (r *row) overwrite(from, to int) []cell {
	r.redrawn = r.redrawn || r.printedIn(from, to)
	r.split(from)
	r.split(to)
	if to > len(r.cells) {
		r.extend(from)
		r.cells = slices.Grow(r.cells, to-len(r.cells))[:to]
	}
	return r.cells[from:to]
}

// fill sets the cells [from, to) to c.
func (r *row) fill(from, to int, c cell) {
	cells := r.overwrite(from, to)
	for i := range cells {
		cells[i] = c
	}
}

// cut drops the cells from column x on.
func (r *row) cut(x int) {
	r.split(x)
	r.cells = r.cells[:min(x, len(r.cells))]
}

// trimBlanks drops the spaces at the end of cells, whatever their colour.
func trimBlanks(cells []cell) []cell {
	for len(cells) > 0 && cells[len(cells)-1].r == ' ' {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// position is a cell, except that x equals the width while a wrap is pending.
type position struct{ x, y int }

// savedCursor is what DECSC keeps.
type savedCursor struct {
	position
	pen      style
	charsets charsets
	origin   bool
}

// grid is the primary or the alternate screen. Its rows are a ring, so that
// scrolling the whole of it moves nothing.
type grid struct {
	position
	saved savedCursor
	rows  []row
	first int // index in rows of the top row
}

func (g *grid) row(y int) *row {
	i := g.first + y
	if i >= len(g.rows) {
		i -= len(g.rows)
	}
	return &g.rows[i]
}

// rotateUp moves row top to bottom, and the rows between up by one.
func (g *grid) rotateUp(top, bottom int) {
	if bottom-top+1 == len(g.rows) {
		if g.first++; g.first == len(g.rows) {
			g.first = 0
		}
		return
	}
	moved := *g.row(top)
	for y := top; y < bottom; y++ {
		*g.row(y) = *g.row(y + 1)
	}
	*g.row(bottom) = moved
}

// rotateDown moves row bottom to top, and the rows between down by one.
func (g *grid) rotateDown(top, bottom int) {
	moved := *g.row(bottom)
	for y := bottom; y > top; y-- {
		*g.row(y) = *g.row(y - 1)
	}
	*g.row(top) = moved
}

// height counts the rows down to the last that has text.
func (g *grid) height() int {
	n := len(g.rows)
	for n > 0 && len(trimBlanks(g.row(n-1).cells)) == 0 {
		n--
	}
	return n
}
