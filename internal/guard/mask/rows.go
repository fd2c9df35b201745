package mask

import (
	"slices"
	"strings"
	"unicode/utf8"

	"termbridge/internal/text/screen"
)

// startsAnew matches a setting or a prompt, which is no secret's second half though the row above is the widest.
var startsAnew = lazy(`^\s*"?[A-Za-z_][\w.-]*"?(?:=[^=]| = |: )|^[A-Z_]*_[A-Z_]+=$|^\S*[$%#>❯](?: |$)`)

// Rows hides the secrets that a screen has wrapped from one row onto the next, and counts them.
// The rest are left to Secrets. The widest rows are taken to wrap; the number of rows stays the same.
func Rows(rows []string) (masked []string, count int) {
	widths := make([]int, len(rows))
	full := 1
	for i, row := range rows {
		widths[i] = screen.Width(row)
		full = max(full, widths[i])
	}
	masked = slices.Clone(rows)
	var end int
	for start := 0; start < len(rows); start = end {
		for end = start + 1; end < len(rows) && widths[end-1] == full && !startsAnew().MatchString(rows[end]); {
			end++
		}
		if end-start == 1 {
			continue
		}
		if line, n := maskLine(strings.Join(rows[start:end], "")); n > 0 {
			count += n
			rewrap(masked[start:end], line)
		}
	}
	return masked, count
}

// rewrap deals line out to rows, giving each no more characters than it had, and the last what is left.
func rewrap(rows []string, line string) {
	rest := []rune(line)
	for i, row := range rows[:len(rows)-1] {
		n := min(utf8.RuneCountInString(row), len(rest))
		rows[i], rest = string(rest[:n]), rest[n:]
	}
	rows[len(rows)-1] = string(rest)
}
