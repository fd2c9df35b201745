package ledger

import (
	"hash/crc32"
	"strings"

	"termbridge/internal/text/transcript"
)

// A Position is how far a command's output has been returned. Rows that were still on the
// screen can be redrawn, so they are remembered by content, and count as new if they change.
type Position struct {
	Offset int64    `json:"offset,omitempty"`
	Rows   []uint32 `json:"rows,omitempty"`
}

// rowLimit keeps the ledger within one disk block, however tall the screen.
const rowLimit = 100

func rowDigest(row string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.TrimRight(row, " \n")))
}

// PositionAfter returns the position at the end of settled bytes and the live text after them.
func PositionAfter(settled int64, live string) Position {
	p := Position{Offset: settled}
	rows := strings.Count(live, "\n")
	for row := range strings.Lines(live) {
		rows--
		if rows >= rowLimit {
			p.Offset += int64(len(row))
		} else {
			p.Rows = append(p.Rows, rowDigest(row))
		}
	}
	return p
}

// Resume returns the offset of the first text that was not returned at p.
func (p Position) Resume(t *transcript.Text) int64 {
	const window = 256 << 10 // more than any screen holds
	at, rows := min(p.Offset, t.Size()), p.Rows
	if len(rows) == 0 {
		return at
	}
	for row := range strings.Lines(t.Slice(at, at+window)) {
		if len(rows) == 0 || rowDigest(row) != rows[0] {
			break
		}
		at, rows = at+int64(len(row)), rows[1:]
	}
	return at
}
