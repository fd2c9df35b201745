package screen

import (
	"bytes"
	"fmt"
	"slices"
)

// InSequence reports whether the stream has stopped in the middle of an escape sequence or a character.
func (s *Screen) InSequence() bool { return s.parser.state != inText }

// Paint returns bytes that make a terminal of any size show this screen, as much as fits around
// the cursor's row, and send the keys that its program expects. viewer is that terminal's
// present state. If it has this screen's size, it can take the rest of the stream afterwards.
func (s *Screen) Paint(viewer *Screen) []byte {
	b := appendIf(nil, viewer.InSequence(), "\x18") // CAN abandons a sequence
	switched := s.Alternate() != viewer.Alternate()
	b = appendIf(b, switched && s.Alternate(), "\x1b[?1049h")
	b = appendIf(b, switched && !s.Alternate(), "\x1b[?1049l")
	b = appendIf(b, viewer.hasRegion(), "\x1b[r")
	b = appendIf(b, viewer.modes.has(modeOrigin), "\x1b[?6l")
	b = appendIf(b, viewer.modes.insert, "\x1b[4l")
	b = append(b, resetPen+resetCharsets...)

	top := max(s.grid.y+1-viewer.rows, 0)
	var want, have []byte
	for y := range viewer.rows {
		want = s.appendCropped(want[:0], top+y, viewer.cols)
		have = viewer.appendCropped(have[:0], y, viewer.cols)
		if switched || !bytes.Equal(want, have) {
			b = append(append(appendMove(b, 0, y), "\x1b[2K"...), want...)
		}
	}
	if s.cols != viewer.cols || s.rows != viewer.rows {
		b = appendMove(b, min(s.grid.x, s.cols-1, viewer.cols-1), s.grid.y-top)
		return append(b, s.Settings(viewer)...)
	}
	b = appendSaved(b, s.grid.saved, "\x1b7")
	if s.hasRegion() {
		b = fmt.Appendf(b, "\x1b[%d;%dr", s.top+1, s.bottom+1)
	}
	b = s.appendCursor(appendIf(b, s.modes.has(modeOrigin), "\x1b[?6h"))
	b = s.charsets.appendSet(appendIf(b, s.modes.insert, "\x1b[4h"))
	return append(append(b, s.Settings(viewer)...), s.parser.unfinished()...)
}

// appendCropped appends as much of row y as fits in cols, which is nothing for a row below the screen.
func (s *Screen) appendCropped(b []byte, y, cols int) []byte {
	if y >= s.rows {
		return b
	}
	cells := s.grid.row(y).cells
	if len(cells) > cols && cells[cols].r == wideTail {
		cols--
	}
	return s.clusters.appendStyled(b, cells[:min(len(cells), cols)])
}

// Settings returns bytes that give viewer this screen's pen and title, and the modes that do not depend on a size.
func (s *Screen) Settings(viewer *Screen) []byte {
	want, have := &s.modes, &viewer.modes
	var off, on []byte // in this order, since turning off one kind of mouse tracking ends them all
	for i, number := range privateModes {
		switch mode := privateMode(i); {
		case mode == modeOrigin || want.has(mode) == have.has(mode):
		case want.has(mode):
			on = fmt.Appendf(on, "\x1b[?%dh", number)
		default:
			off = fmt.Appendf(off, "\x1b[?%dl", number)
		}
	}
	b := slices.Concat(off, on)
	b = appendIf(b, want.keypad && !have.keypad, "\x1b=")
	b = appendIf(b, !want.keypad && have.keypad, "\x1b>")
	b = appendIf(b, want.cursorShape != have.cursorShape, fmt.Sprintf("\x1b[%d q", want.cursorShape))
	b = appendIf(b, want.otherKeys != have.otherKeys, fmt.Sprintf("\x1b[>4;%dm", want.otherKeys))
	if wanted, had := s.keyboard(s.grid), viewer.keyboard(viewer.grid); *wanted != *had {
		b = wanted.appendSet(had.appendReset(b))
	}
	b = appendIf(b, s.title != viewer.title, "\x1b]2;"+s.title+"\a")
	return s.pen.appendSGR(b)
}
