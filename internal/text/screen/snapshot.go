package screen

import (
	"bytes"
	"fmt"
)

// Snapshot returns bytes that bring a fresh terminal of the same size to this
// state, ready for the rest of the stream. What that terminal shows above its
// cursor scrolls away. The bytes hold no query.
func (s *Screen) Snapshot() []byte {
	b := []byte(resetPen + "\r\x1b[J")
	// All of the rows are written, so the first ends up at the top wherever it began.
	b, continued := s.appendHistory(b)
	b = s.appendRows(b, &s.primary, continued)
	b = s.appendTabs(b)
	b = s.modes.primaryKeyboard.appendSet(b)
	if s.Alternate() {
		b = appendSaved(b, s.primary.saved, "\x1b[?1049h")
		b = s.appendRows(append(b, "\x1b[H"...), &s.alternate, false)
		b = s.modes.alternateKeyboard.appendSet(b)
	}
	b = appendSaved(b, s.grid.saved, "\x1b7")
	if s.hasRegion() {
		b = fmt.Appendf(b, "\x1b[%d;%dr", s.top+1, s.bottom+1)
	}
	b = s.modes.appendPrivate(b, true) // before the cursor, which origin mode moves
	b = s.appendCursor(b)
	b = s.modes.appendOthers(b)
	b = s.charsets.appendSet(s.pen.appendSGR(b))
	if s.title != "" {
		b = fmt.Appendf(b, "\x1b]2;%s\a", s.title)
	}
	return append(b, s.parser.unfinished()...)
}

// appendHistory also reports whether the screen's first row will wrap onto its last line.
func (s *Screen) appendHistory(b []byte) (_ []byte, continued bool) {
	text := s.history.last(historyChunks * chunkRows)
	b = append(b, bytes.ReplaceAll(text, newline, []byte("\r\n"))...)
	if !s.history.open {
		return b, false
	}
	// After a resize the line may no longer reach the margin, and has to be broken.
	probe := New(s.cols, 1, Hooks{})
	_, _ = probe.Write(text[bytes.LastIndexByte(text, '\n')+1:]) // it never fails
	if probe.grid.x+firstWidth(s.primary.row(0)) > s.cols {
		return b, true
	}
	return append(b, "\r\n"...), false
}

func firstWidth(r *row) int {
	if len(r.cells) > 1 && r.cells[1].r == wideTail {
		return 2
	}
	return 1
}

// appendRows writes g from the cursor down. Wrapped rows wrap in the viewer too,
// so that it can reflow them and copy them as one line.
func (s *Screen) appendRows(b []byte, g *grid, continued bool) []byte {
	for y := range s.rows {
		r := g.row(y)
		b = s.clusters.appendStyled(b, r.cells)
		if continued && len(r.cells) == 0 {
			b = append(b, ' ') // only a character makes a terminal wrap
		} else if continued && len(r.cells) < s.cols {
			b = append(b, "\x1b[K"...) // a wrap that scrolls fills the row with the pen's background
		}
		if y == s.rows-1 {
			break
		}
		if continued = r.wrapped; !continued {
			b = append(b, "\r\n"...)
			continue
		}
		for x := len(r.cells); x+firstWidth(g.row(y+1)) <= s.cols; x++ {
			b = append(b, ' ')
		}
	}
	return b
}

func (s *Screen) appendTabs(b []byte) []byte {
	if s.tabs == nil {
		return b
	}
	b = append(b, "\x1b[3g"...)
	for x := range s.cols {
		if s.tabs[x] {
			b = fmt.Appendf(b, "\x1b[%dG\x1bH", x+1)
		}
	}
	return b
}

// appendSaved has the viewer keep c by the sequence save, and leaves its settings at their defaults.
func appendSaved(b []byte, c savedCursor, save string) []byte {
	if c.origin {
		b = append(b, "\x1b[?6h"...)
	}
	b = c.charsets.appendSet(c.pen.appendSGR(appendMove(b, c.x, c.y)))
	b = append(b, save+resetPen...)
	if c.origin {
		b = append(b, "\x1b[?6l"...)
	}
	if c.charsets != (charsets{}) {
		b = append(b, resetCharsets...)
	}
	return b
}

func appendMove(b []byte, x, y int) []byte { return fmt.Appendf(b, "\x1b[%d;%dH", y+1, x+1) }

func (s *Screen) appendCursor(b []byte) []byte {
	g := s.grid
	y := max(g.y-s.originRow(), 0)
	if g.x < s.cols {
		return appendMove(b, g.x, y)
	}
	// Only writing the last column leaves a wrap pending.
	last := []cell{blank}
	if cells := g.row(g.y).cells; len(cells) == s.cols {
		if last = cells[s.cols-1:]; last[0].r == wideTail {
			last = cells[s.cols-2:]
		}
	}
	return s.clusters.appendStyled(appendMove(b, s.cols-len(last), y), last)
}

const resetCharsets = "\x1b(B\x1b)B\x0f"

func (c charsets) appendSet(b []byte) []byte {
	b = appendIf(b, c.g0, "\x1b(0")
	b = appendIf(b, c.g1, "\x1b)0")
	return appendIf(b, c.shifted, "\x0e")
}

func appendIf(b []byte, wanted bool, sequence string) []byte {
	if wanted {
		return append(b, sequence...)
	}
	return b
}

// appendPrivate sets the private modes that are not at their defaults, or puts them back.
func (m *modes) appendPrivate(b []byte, set bool) []byte {
	for i, number := range privateModes {
		if m.changed>>i&1 == 0 {
			continue
		}
		final := 'l'
		if m.has(privateMode(i)) == set {
			final = 'h'
		}
		b = fmt.Appendf(b, "\x1b[?%d%c", number, final)
	}
	return b
}

func (m *modes) appendOthers(b []byte) []byte {
	b = appendIf(b, m.insert, "\x1b[4h")
	b = appendIf(b, m.newline, "\x1b[20h")
	b = appendIf(b, m.keypad, "\x1b=")
	b = appendIf(b, m.cursorShape != 0, fmt.Sprintf("\x1b[%d q", m.cursorShape))
	return appendIf(b, m.otherKeys != 0, fmt.Sprintf("\x1b[>4;%dm", m.otherKeys))
}

func (k *keyboard) appendSet(b []byte) []byte {
	b = appendIf(b, k.flags[0] != 0, fmt.Sprintf("\x1b[=%du", k.flags[0]))
	for _, flags := range k.flags[1 : k.depth+1] {
		b = fmt.Appendf(b, "\x1b[>%du", flags)
	}
	return b
}

func (k *keyboard) appendReset(b []byte) []byte {
	b = appendIf(b, k.depth > 0, fmt.Sprintf("\x1b[<%du", k.depth))
	return appendIf(b, k.flags[0] != 0, "\x1b[=0u")
}

// Restore returns bytes that undo, on a viewer that leaves, every setting the stream
// has made. The viewer keeps its primary screen and its cursor's place there.
func (s *Screen) Restore() []byte {
	m := s.modes
	b := appendIf(nil, s.parser.state != inText, "\x18") // CAN abandons a sequence
	if s.Alternate() {
		b = append(m.alternateKeyboard.appendReset(b), "\x1b[?1049l"...)
	} else if s.tidied {
		b = append(b, "\x1b[?47l"...) // unlike 1049, harmless if the viewer has left it already
	}
	b = m.primaryKeyboard.appendReset(b)

	// Leaving the alternate screen brings back the saved cursor's settings.
	saved := s.primary.saved
	if s.tidied || m.has(modeOrigin) || s.Alternate() && saved.origin {
		// Resetting it moves the cursor, and restoring a saved cursor would set it again.
		b = appendMove(append(b, "\x1b[?6l"...), s.primary.x, s.primary.y)
		m.set(modeOrigin, false)
	}
	b = appendIf(b, s.tidied || s.hasRegion(), "\x1b7\x1b[r\x1b8")
	if s.tidied || s.tabs != nil {
		b = append(b, "\x1b7\x1b[3g"...)
		for x := tabWidth; x < s.cols; x += tabWidth {
			b = fmt.Appendf(b, "\x1b[%dG\x1bH", x+1)
		}
		b = append(b, "\x1b8"...)
	}
	b = m.appendPrivate(b, false)
	b = appendIf(b, s.tidied, "\x1b[?7h")
	b = appendIf(b, s.tidied || m.insert, "\x1b[4l")
	b = appendIf(b, s.tidied || m.newline, "\x1b[20l")
	b = appendIf(b, m.keypad, "\x1b>")
	b = appendIf(b, m.cursorShape != 0, "\x1b[0 q")
	b = appendIf(b, m.otherKeys != 0, "\x1b[>4m")
	return append(b, resetCharsets+resetPen...)
}
