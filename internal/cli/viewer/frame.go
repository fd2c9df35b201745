package viewer

import (
	"bytes"

	"termbridge/internal/sys/ptyproc"
)

// A full-screen program draws for the session's size: it scrolls at that bottom row and wraps
// at that margin. On a terminal of another size its bytes would make a muddle, so for as long
// as it runs they go to the mirror alone, and the terminal is painted from that.

// maxSequence is longer than any sequence that switches screens, with a read's worth of text after it.
const maxSequence = 64 << 10

// fits reports whether the terminal has the session's size, as far as we know.
func (d *display) fits() bool { return d.size == d.session || d.size == ptyproc.Size{} }

// needsPainting reports whether a full-screen program is drawing for another size than the terminal's.
func (d *display) needsPainting() bool {
	return d.mirror != nil && !d.fits() && (d.mirror.Alternate() || d.mirror.Repainted())
}

// relay takes the session's output, and returns what the terminal is to get for it.
func (d *display) relay(data []byte) (out []byte) {
	if d.fits() {
		_, _ = d.mirror.Write(data) // a screen takes anything
		return d.show(data)
	}
	for len(data) > 0 {
		// Only an escape sequence starts or ends such a program's drawing.
		end := bytes.IndexByte(data[1:], '\x1b') + 1
		if end == 0 {
			end = len(data)
		}
		out = append(out, d.relayPiece(data[:end])...)
		data = data[end:]
	}
	return append(out, d.paintIf(d.needsPainting())...)
}

// relayPiece takes output that has no ESC, except at its start.
func (d *display) relayPiece(piece []byte) []byte {
	wasPainting, wasAlternate := d.needsPainting(), d.mirror.Alternate()
	_, _ = d.mirror.Write(piece)
	if !wasPainting {
		return d.show(d.refitPadding(piece))
	}
	if piece[0] == '\x1b' || len(d.sequence) > maxSequence {
		d.sequence = d.sequence[:0]
	}
	d.sequence = append(d.sequence, piece...)
	switch {
	case d.needsPainting():
		return nil
	case wasAlternate:
		// The terminal's own primary screen comes back, and the text after the switch belongs on it.
		d.painted = false
		out := d.show(bytes.Clone(d.sequence))
		return append(out, d.show(d.mirror.Settings(d.model))...)
	}
	return d.paintIf(true)
}

// refitPadding is for the row of spaces with which a shell ends an unfinished line before its prompt.
// At the session's width, it would leave a blank row at every prompt in a narrower terminal.
func (d *display) refitPadding(piece []byte) []byte {
	padding := func(cols int) []byte { return append(bytes.Repeat([]byte{' '}, cols), '\r') }
	return bytes.ReplaceAll(piece, padding(d.session.Cols), padding(d.size.Cols))
}

// resizeSession takes the session's new size, and returns what the terminal is to get for it.
func (d *display) resizeSession(size ptyproc.Size) []byte {
	d.session = size
	if d.mirror == nil {
		return nil
	}
	d.mirror.Resize(size.Cols, size.Rows)
	return d.paintIf(d.painted || d.needsPainting())
}

// paintIf returns what makes the terminal show the mirror's screen, or nil if that is not wanted.
func (d *display) paintIf(wanted bool) []byte {
	if !wanted {
		return nil
	}
	d.painted = d.needsPainting()
	return d.show(d.mirror.Paint(d.model))
}

// show keeps the model up with bytes that the terminal is about to get.
func (d *display) show(out []byte) []byte {
	_, _ = d.model.Write(out)
	return out
}
