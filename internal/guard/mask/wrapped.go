package mask

import (
	"slices"
	"strings"

	"termbridge/internal/text/screen"
)

// narrowestWrap is the least width at which a program is thought to break its own lines.
const narrowestWrap = 20

// startsAnew matches a setting or a prompt. Such a row does not continue the one above, even if that is full.
var startsAnew = compile(`^\s*"?[A-Za-z_][\w.-]*"?(?:=[^=]| = |: )|^[A-Z_]*_[A-Z_]+=$|^\S*[$%#>❯](?: |$)`)

// findWrapped marks the secrets that go on from one row to the next, and returns them.
func findWrapped(rows []row, cols int) (values []string) {
	atEdge := func(i int) bool { return cols > 0 && len(rows[i].text) >= cols/2 && screen.Width(rows[i].text) == cols }
	var end int
	for start := 0; start < len(rows); start = end {
		sure := atEdge(start)
		goesOn := func(i int) bool {
			if sure {
				return atEdge(i) && !startsAnew.MatchString(rows[i+1].text)
			}
			return len(rows[i].text) == len(rows[start].text) && mayBeBroken(rows[i].text, rows[i+1].text)
		}
		for end = start + 1; end < len(rows) && goesOn(end-1); {
			end++
		}
		if end-start > 1 {
			values = append(values, findInJoined(rows[start:end], sure)...)
		}
	}
	return values
}

// mayBeBroken reports whether a program, such as fold or an editor, may have broken one word over two rows.
func mayBeBroken(above, below string) bool {
	isTokenByte := func(c byte) bool { return isNameByte(c) || c == '+' || c == '/' || c == '~' }
	fits := len(above) >= max(len(below), narrowestWrap) && below != ""
	return fits && isTokenByte(above[len(above)-1]) && isTokenByte(below[0])
}

// findInJoined reads rows as one line. sure says that the terminal wrapped them; otherwise only a random secret across a break counts.
func findInJoined(rows []row, sure bool) (values []string) {
	var joined strings.Builder
	starts := make([]int, len(rows)+1)
	for i, r := range rows {
		joined.WriteString(r.text)
		starts[i+1] = joined.Len()
	}
	line := joined.String()
	for _, s := range findSecrets(line, hinted(line), nil) {
		first, _ := slices.BinarySearch(starts, s.start+1)
		first--
		rest := wrapped
		if !sure {
			if seam := starts[first+1]; s.end <= seam || !isBrokenSecret(rows[first], rows[first+1], s.in(line), seam-s.start) {
				continue
			}
			rest = continued
		}
		values = append(values, s.in(line))
		for i, kind := first, whole; starts[i] < s.end; i, kind = i+1, rest {
			rows[i].secrets = append(rows[i].secrets, span{max(s.start, starts[i]) - starts[i], min(s.end, starts[i+1]) - starts[i], kind})
		}
	}
	return values
}

// isBrokenSecret tells a secret that is broken at seam from a whole one that a word, a hash or another secret follows.
func isBrokenSecret(above, below row, secret string, seam int) bool {
	if !looksRandom(secret) || startsAnew.MatchString(below.text) || slices.ContainsFunc(below.secrets, func(s span) bool { return s.start == 0 }) {
		return false
	}
	wholeAbove := slices.ContainsFunc(above.secrets, func(s span) bool { return s.end > len(above.text)-seam })
	rest := secret[seam:]
	return !wholeAbove || looksRandom(rest) && strings.ToLower(rest) != rest
}
