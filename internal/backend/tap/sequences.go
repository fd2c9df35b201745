//go:build linux || darwin

package tap

import (
	"bytes"

	"termbridge/internal/text/lazy"
)

// query matches the sequences that a terminal answers on its input: status, cursor position,
// attributes, version, modes, sizes, keyboard flags, colours, settings and capabilities.
var query = lazy.MustCompile(`^\x1b(?:\[(?:\??\d+n|[>=]?0?c|>0?q|\??\d+\$p|(?:1[13-9]|2[01])(?:;2)?t|\?u)` +
	`|\][\d;]+;\?(?:\a|\x1b\\)|P[$+]q[^\x1b]*\x1b\\)`)

// maxQuery bounds the look at one sequence.
const maxQuery = 256

// takeQueries removes the queries from p, in place, and returns them apart.
func takeQueries(p []byte) (rest, queries []byte) {
	kept := 0
	for from := 0; ; {
		at, length := nextQuery(p[from:])
		if kept != from {
			copy(p[kept:], p[from:from+at])
		}
		kept, from = kept+at, from+at
		if length == 0 {
			return p[:kept], queries
		}
		queries, from = append(queries, p[from:from+length]...), from+length
	}
}

// nextQuery returns the place and the length of the first query, or len(p) and 0.
func nextQuery(p []byte) (at, length int) {
	for at, final := range sequences(p) {
		// The pattern is slow, and nearly all sequences are colours and erasures.
		if final != 'm' && final != 'K' {
			if found := query().Find(p[at:min(len(p), at+maxQuery)]); found != nil {
				return at, len(found)
			}
		}
	}
	return len(p), 0
}

// movesUp reports whether p can take the cursor to an earlier row.
func movesUp(p []byte) bool {
	for at, final := range sequences(p) {
		upward := "M8c"
		if p[at+1] == '[' {
			upward = "AFHfdru"
		}
		if bytes.IndexByte([]byte(upward), final) >= 0 {
			return true
		}
	}
	return false
}

// sequences yields the place of each escape sequence, and the byte that names it: the
// last of a control sequence, and otherwise the one after the ESC.
func sequences(p []byte) func(yield func(int, byte) bool) {
	return func(yield func(int, byte) bool) {
		for next := 0; ; {
			skipped := bytes.IndexByte(p[next:], '\x1b')
			at := next + skipped
			if skipped < 0 || at+1 == len(p) {
				return
			}
			final := at + 1
			if p[final] == '[' {
				final++
				for final < len(p) && p[final] >= ' ' && p[final] < '@' {
					final++
				}
			}
			if final == len(p) || !yield(at, p[final]) {
				return
			}
			next = at + 1
		}
	}
}
