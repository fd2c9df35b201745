package recorder

import (
	"slices"

	"termbridge/internal/text/prefix"
)

// An overlap between two reads is believed only if it has this many lines, and this
// many that differ. Less turns up by chance.
const (
	minOverlap  = 5
	minDistinct = 3
)

// lineHashes are kept from one read of a pane, so that the next can be aligned with it.
// A terminal numbers no lines, and drops old ones silently.
type lineHashes struct {
	Lines []uint32
	// Top is how many of them were above the screen, where no program can change them.
	Top int
}

// firstHashes returns those of the first n lines.
func (s *paneText) firstHashes(n int) *lineHashes {
	return &lineHashes{Lines: s.hashes[:n], Top: min(s.top, n)}
}

// An overlap says that a read starts with lines of an earlier read.
type overlap struct {
	dropped int // how many of the earlier lines have gone
	length  int // how many lines the two share from there
	sure    bool
}

// align finds where s continues the earlier read. Of several places it returns the one that
// shares most, so that no line is taken twice.
func (t *lineHashes) align(s *paneText) (best overlap, ok bool) {
	if t == nil || len(t.Lines) == 0 {
		return overlap{}, false
	}
	skip := min(s.top, 1) // the oldest line may have lost its first rows
	runs := append(prefix.Runs(s.hashes[skip:], t.Lines), 0)
	places := 0
	for i := skip; i < len(runs); i++ {
		o := overlap{dropped: i - skip, length: skip + runs[i]}
		unmoved := o.dropped == 0 && s.hashes[0] == t.Lines[0]
		if i+runs[i] < t.Top || runs[i] < minOverlap && !unmoved {
			continue
		}
		if places++; o.length > best.length {
			best = o
		}
	}
	// Lines that come round again in s may have done so between the two reads as well.
	shared := s.hashes[:best.length]
	best.sure = places == 1 && len(slices.Compact(slices.Sorted(slices.Values(shared)))) >= minDistinct &&
		!slices.Contains(prefix.Runs(shared, s.hashes[1:]), len(shared))
	return best, places > 0
}

// overwritten reports whether s differs from the earlier read above a line, though the last lines there are the same.
// A theme that redraws its prompt changes only those last ones, and a clear changes all.
func (t *lineHashes) overwritten(s *paneText, o overlap, above int) bool {
	const promptRows = 3
	if t == nil {
		return false
	}
	then := t.Lines[o.dropped:]
	end := min(above, len(then))
	from := end - promptRows
	return o.length < from && slices.Equal(s.hashes[from:end], then[from:end]) && !slices.Equal(s.hashes[o.length:from], then[o.length:from])
}

// repeats returns how many of the last of these lines s starts with, where they are too few for align.
func (s *paneText) repeats(lines []uint32) int {
	n := min(minOverlap, len(lines), len(s.hashes))
	for n > 0 && !slices.Equal(lines[len(lines)-n:], s.hashes[:n]) {
		n--
	}
	return n
}
