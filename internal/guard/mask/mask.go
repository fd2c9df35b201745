// Package mask hides secrets. It knows one by its form, by a name such as DB_PASSWORD, by the words near it, or by its
// value once any of those has shown it. Looking random is not enough, so hashes and UUIDs stay.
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
	start fields // what the command that printed the text leads one to expect
}

// Off hides nothing.
var Off = Masker{off: true}

// OutputOf returns a Masker for what a command printed. "gh auth token" prints a secret with no name beside it.
func (m Masker) OutputOf(command string) Masker {
	m.start = fieldsBelow("$ " + command)
	return m
}

// Text returns text with its secrets hidden, and how many there were.
// The number of lines stays the same, and masking twice changes nothing more.
func (m Masker) Text(text string) (masked string, count int) {
	rows, count := m.Rows(strings.Split(text, "\n"), 0)
	return strings.Join(rows, "\n"), count
}

// Command is Text for a command line, in which what follows NAME=value is a program and not more of the value.
func (m Masker) Command(text string) (masked string, count int) {
	const script = "#!\n"
	masked, count = m.Text(script + text)
	return masked[len(script):], count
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

func (s span) in(line string) string { return line[s.start:s.end] }

// A part says which part of a secret a span is. Of two spans that start together, the later kind wins.
type part int

const (
	whole     part = iota // or the first of several
	continued             // from the row above; it is not counted again
	wrapped               // likewise, at the terminal's edge; it needs no second placeholder
)

// mask is what every other method calls. Patterns and known values are both looked for before either
// is hidden, since hiding the known half of a token would keep its pattern from finding the other.
func (m Masker) mask(lines []string, cols int) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		rows[i].text = line
	}
	if m.off {
		return rows
	}
	findKeys(rows)
	findSecretData(rows)
	fields := m.start
	var table table
	var values []string
	for i := range rows {
		r := &rows[i]
		hints := hinted(r.text)
		hasName := hints&nameBit != 0
		near := rows[max(i-neighbourRows, 0):min(i+1+neighbourRows, len(rows))]
		r.secrets = slices.Concat(r.secrets, findSecrets(r.text, hints, near), fields.advance(r.text, hasName), table.advance(r.text, hasName))
		for _, s := range r.secrets {
			values = append(values, strings.Fields(strings.ReplaceAll(s.in(r.text), `\n`, " "))...) // a key may be on one line
		}
	}
	values = append(values, findWrapped(rows, cols)...)
	if m.known != nil {
		m.known.learn(values)
		m.known.find(rows)
	}
	for i := range rows {
		if r := &rows[i]; len(r.secrets) > 0 {
			r.text = replace(r.text, union(r.secrets), r.hide)
		}
	}
	return rows
}

// hide is what stands for a span in the masked text. It counts the secret too.
func (r *row) hide(s span) string {
	if s.part == wrapped {
		return ""
	}
	if s.part == whole {
		r.count++
	}
	return Placeholder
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

// replace takes spans that are in order and do not overlap.
func replace(line string, spans []span, with func(span) string) string {
	var replaced strings.Builder
	done := 0
	for _, s := range spans {
		replaced.WriteString(line[done:s.start] + with(s))
		done = s.end
	}
	return replaced.String() + line[done:]
}
