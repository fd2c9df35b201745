// Package mask hides secrets. It knows one by its form, by a name such as DB_PASSWORD, or by its value once either
// has shown it. It never goes by randomness alone, so hashes and UUIDs stay.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "[masked]"

// A Masker hides the secrets in text. The zero value goes by form and name alone, and remembers nothing.
type Masker struct {
	known *known
	off   bool
}

// Off hides nothing.
var Off = Masker{off: true}

// Text returns text with its secrets hidden, and how many there were.
// The number of lines stays the same, and masking twice changes nothing more.
func (m Masker) Text(text string) (masked string, count int) {
	rows, count := m.Rows(strings.Split(text, "\n"), 0)
	return strings.Join(rows, "\n"), count
}

// Rows is Text for the rows of a terminal that is cols wide. A row of just that width is taken to go on in the next.
func (m Masker) Rows(rows []string, cols int) (masked []string, count int) {
	masked = make([]string, len(rows))
	for i, r := range m.mask(rows, cols) {
		masked[i] = r.text
		count += r.count
	}
	return masked, count
}

// A row is one line of the text that is being masked.
type row struct {
	text    string
	secrets []span
	count   int // of the secrets that start in it
}

// A span is where a secret, or a part of one, lies in a row.
type span struct {
	start, end int
	part       part
}

// A part says which part of a secret a span is. Of two spans that start together, the later kind wins.
type part int

const (
	whole     part = iota // or the first of several
	continued             // from the row above; it is not counted again
	wrapped               // likewise, at the terminal's edge; it needs no second placeholder
)

// mask is the one way out for a terminal's text. Patterns and known values are both looked for before either
// is hidden, since hiding the known half of a token would keep its pattern from finding the other.
func (m Masker) mask(lines []string, cols int) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		rows[i].text = line
	}
	if m.off {
		return rows
	}
	values := hideKeys(rows)
	findSecretData(rows)
	var fields fields
	var table table
	for i := range rows {
		r := &rows[i]
		hints := hinted(r.text)
		hasName := hints&nameBit != 0
		r.secrets = slices.Concat(r.secrets, findSecrets(r.text, hints), fields.advance(r.text, hasName), table.advance(r.text, hasName))
		for _, s := range r.secrets {
			values = append(values, r.text[s.start:s.end])
		}
	}
	values = append(values, findWrapped(rows, cols)...)
	if m.known != nil {
		m.known.learn(values)
		m.known.find(rows)
	}
	for i := range rows {
		rows[i].hideSecrets()
	}
	return rows
}

func (r *row) hideSecrets() {
	spans := union(r.secrets)
	for _, s := range spans {
		if s.part == whole {
			r.count++
		}
	}
	r.text = hide(r.text, spans)
}

// union sorts spans, and joins those that overlap.
func union(spans []span) (joined []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, int(b.part-a.part)) })
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start < joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// hide takes spans that are in order and do not overlap.
func hide(line string, spans []span) string {
	if len(spans) == 0 {
		return line
	}
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		masked.WriteString(line[done:s.start])
		if s.part != wrapped {
			masked.WriteString(Placeholder)
		}
		done = s.end
	}
	return masked.String() + line[done:]
}
