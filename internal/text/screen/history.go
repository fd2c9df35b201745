package screen

import (
	"bytes"
	"slices"
)

// The history is a ring of chunks, the oldest of which is dropped whole. That
// keeps 10,000 to 11,000 rows, or about 2 MB if that is less.
const (
	historyChunks = 11
	chunkRows     = 1000
	chunkBytes    = 192 << 10
)

// history holds the rows that scrolled off, as lines of text with SGR sequences.
// Wraps are joined, so it does not depend on the screen's width.
type history struct {
	older [historyChunks - 1][]byte // oldest first
	chunk []byte
	rows  int  // in chunk
	open  bool // the last line goes on at the top of the screen
}

// add appends a row. plain says that the row is unstyled ASCII, all of it
// printed by the command, and then text is what it reads, until the next call.
func (h *history) add(r *row, t *clusters) (text []byte, plain bool) {
	h.countRow()
	cells := r.cells
	if !r.wrapped {
		cells = trimBlanks(cells)
	}
	b := slices.Grow(h.chunk, len(cells)+1)
	text = b[len(b):][:len(cells)]
	if plain = copyASCII(text, cells); plain {
		b = b[:len(b)+len(cells)]
	} else {
		b = t.appendStyled(b, cells)
	}
	if !r.wrapped {
		b = append(b, '\n')
	}
	h.chunk, h.open = b, r.wrapped
	return text, plain
}

// addLine appends a row of unstyled text that ends a line.
func (h *history) addLine(text []byte) {
	h.countRow()
	h.chunk = append(h.chunk, text...)
	h.chunk, h.open = append(h.chunk, '\n'), false
}

// countRow makes room for one more row.
func (h *history) countRow() {
	if h.rows == chunkRows || len(h.chunk) >= chunkBytes {
		h.nextChunk()
	}
	h.rows++
}

func (h *history) nextChunk() {
	reused := h.older[0][:0]
	copy(h.older[:], h.older[1:])
	h.older[len(h.older)-1], h.chunk, h.rows = h.chunk, reused, 0
}

// copyASCII fills text from cells, and gives up at one that needs more than its byte.
func copyASCII(text []byte, cells []cell) bool {
	text = text[:len(cells)]
	for i := range cells {
		c := &cells[i]
		if c.style != 0 || c.age != fresh || c.tabs != 0 || uint32(c.r-' ') >= del-' ' {
			return false
		}
		text[i] = byte(c.r)
	}
	return true
}

// endLine ends the last line, when what it went on with is gone.
func (h *history) endLine() {
	if h.open {
		h.chunk, h.open = append(h.chunk, '\n'), false
	}
}

func (h *history) clear() { *h = history{} }

// last returns a copy of at least the last n lines, if there are that many. The
// first line it returns is whole unless there are more than n.
func (h *history) last(n int) []byte {
	first := len(h.older)
	for lines := bytes.Count(h.chunk, newline); first > 0 && lines <= n; {
		first--
		lines += bytes.Count(h.older[first], newline)
	}
	return slices.Concat(append(slices.Clone(h.older[first:]), h.chunk)...)
}

var newline = []byte{'\n'}

// stripSGR removes, in place, the only sequences that history holds.
func stripSGR(styled []byte) []byte {
	plain := styled[:0]
	for len(styled) > 0 {
		text, sequence, _ := bytes.Cut(styled, []byte{esc})
		plain = append(plain, text...)
		_, styled, _ = bytes.Cut(sequence, []byte{'m'})
	}
	return plain
}
