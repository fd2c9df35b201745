package mask

import (
	"iter"
	"strings"

	"termbridge/internal/text/transcript"
)

const (
	// surroundings is how many bytes above and below a line are masked with it: enough to reach the first or last line of a private key.
	surroundings = 8 << 10
	// batchSize is how many bytes are masked at a time, apart from their surroundings.
	batchSize = 32 << 10
)

// A Line is a piece of a transcript. Its Bytes are not masked, and are only for deciding whether to show it.
type Line struct {
	transcript.Piece
	batch *batch
	index int
}

// Masked returns the line as Text would, and how many secrets start in it. It may be called until the next line is yielded.
func (l Line) Masked() (string, int) {
	b := l.batch
	if b.masked == nil {
		b.masked = b.masker.mask(strings.Split(string(b.text[:len(b.text)-1]), "\n"), 0)
	}
	return strings.ToValidUTF8(b.masked[l.index].text, ""), b.masked[l.index].count // a gap can start inside a character
}

// A batch is lines that are masked together, and only if one of them is shown.
type batch struct {
	masker Masker
	text   []byte // with a newline after each piece
	pieces []piece
	masked []row
}

// A piece is a transcript.Piece whose bytes are in its batch's text.
type piece struct {
	line, start, end int
	more             bool
}

// Lines yields a transcript that may be too long to hold.
func (m Masker) Lines(t *transcript.Text) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		b, next := &batch{masker: m}, 0
		yieldUpTo := func(offset int) bool {
			for ; next < len(b.pieces) && b.pieces[next].end < offset; next++ {
				p := b.pieces[next]
				if !yield(Line{transcript.Piece{Line: p.line, Bytes: b.text[p.start:p.end:p.end], More: p.more}, b, next}) {
					return false
				}
			}
			return true
		}
		for p := range t.Pieces {
			b.pieces = append(b.pieces, piece{p.Line, len(b.text), len(b.text) + len(p.Bytes), p.More})
			b.text = append(append(b.text, p.Bytes...), '\n')
			if len(b.text) < batchSize+2*surroundings {
				continue
			}
			if !yieldUpTo(len(b.text) - surroundings) {
				return
			}
			next -= b.dropBefore(b.pieces[next].start - surroundings)
		}
		yieldUpTo(len(b.text))
	}
}

// dropBefore removes the pieces that end before an offset, and returns how many they were.
func (b *batch) dropBefore(offset int) (dropped int) {
	for b.pieces[dropped].end < offset {
		dropped++
	}
	cut := b.pieces[dropped].start
	b.text, b.pieces, b.masked = append(b.text[:0], b.text[cut:]...), append(b.pieces[:0], b.pieces[dropped:]...), nil
	for i := range b.pieces {
		b.pieces[i].start -= cut
		b.pieces[i].end -= cut
	}
	return dropped
}
