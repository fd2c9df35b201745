package screen

import "unicode/utf8"

const (
	// maxCluster is the bytes that one cell holds. A subdivision flag takes 28.
	maxCluster = 128
	// clusterSlack is how many clusters may be added between two compactions.
	clusterSlack = 4096
)

// clusters holds the text of the cells that have more than one code point, which
// keeps cells small and free of pointers. A cell refers to entry i as ^i.
type clusters struct {
	texts []string
	live  int // entries in use at the last compaction
}

// add returns the reference for base followed by mark.
func (t *clusters) add(base, mark rune) rune {
	var buf [maxCluster + utf8.UTFMax]byte
	text := utf8.AppendRune(t.appendText(buf[:0], base), mark)
	if len(text) > maxCluster {
		return base
	}
	t.texts = append(t.texts, string(text))
	return ^rune(len(t.texts) - 1)
}

// appendText appends the text of a cell whose rune is r.
func (t *clusters) appendText(b []byte, r rune) []byte {
	switch {
	case r > 0:
		return utf8.AppendRune(b, r)
	case r < 0:
		return append(b, t.texts[^r]...)
	}
	return b
}

// appendPlain appends the text of cells, without their styles.
func (t *clusters) appendPlain(b []byte, cells []cell) []byte {
	for _, c := range cells {
		b = t.appendText(b, c.r)
	}
	return b
}

// appendStyled appends the text of cells with SGR sequences. It expects the
// default pen and leaves it so.
func (t *clusters) appendStyled(b []byte, cells []cell) []byte {
	var pen style
	for _, c := range cells {
		if c.style != pen {
			pen = c.style
			b = pen.appendSGR(b)
		}
		b = t.appendText(b, c.r)
	}
	if pen != 0 {
		b = append(b, resetPen...)
	}
	return b
}

// compact forgets the entries that no cell uses, once there are enough of them.
func (t *clusters) compact(grids ...*grid) {
	if len(t.texts) < 2*t.live+clusterSlack {
		return
	}
	kept := make([]string, 0, len(t.texts))
	for _, g := range grids {
		for _, r := range g.rows {
			for i, c := range r.cells {
				if c.r < 0 {
					r.cells[i].r = ^rune(len(kept))
					kept = append(kept, t.texts[^c.r])
				}
			}
		}
	}
	t.texts, t.live = kept, len(kept)
}
