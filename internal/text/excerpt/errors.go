package excerpt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"termbridge/internal/text/transcript"
)

// An ErrorLine is a line of output that looks like an error. Its Text is not masked.
type ErrorLine struct {
	Offset int64
	Text   string
}

// Errors returns, in order, the finished lines from an offset on that look like errors. Past a thousand or so, or
// once ctx has ended, it leaves some out.
func Errors(ctx context.Context, t *transcript.Text, from int64) (lines []ErrorLine) {
	const longest = 4096
	found := findProblems(ctx, t, from, t.Size())
	for _, p := range slices.Concat(found.first[failure], found.repeated[failure]) {
		text, _, finished := strings.Cut(t.Slice(p.from, p.from+longest), "\n")
		if finished || len(text) == longest {
			lines = append(lines, ErrorLine{p.from, text})
		}
	}
	slices.SortFunc(lines, func(a, b ErrorLine) int { return cmp.Compare(a.Offset, b.Offset) })
	return lines
}
