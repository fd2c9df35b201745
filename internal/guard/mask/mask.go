// Package mask hides secrets that have a well-known form, or stand after a name such as DB_PASSWORD.
// It never goes by randomness alone, so hashes and UUIDs stay, and so does a nameless secret that looks like one.
package mask

import (
	"bytes"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "[masked]"

// Secrets returns text with its secrets hidden, and how many there were.
// The number of lines stays the same, and masking twice changes nothing more.
func Secrets(text string) (masked string, count int) {
	if !strings.Contains(text, keyHint) && hinted(text) == 0 {
		return text, 0
	}
	lines := strings.Split(text, "\n")
	var state Lines
	for i, line := range lines {
		var n int
		lines[i], n = state.Mask(line)
		count += n
	}
	count += maskHeadlessKeys(lines)
	return strings.Join(lines, "\n"), count
}

// Lines masks text that comes a line at a time, remembering whether it is inside a private key.
// The zero value is ready for the first line.
type Lines struct {
	key   keyBlock
	below valueBelow
}

// Mask hides the secrets in the next line and counts them. A private key counts on its first line shown.
func (l *Lines) Mask(line string) (string, int) {
	line, keys := l.key.advance(line, true)
	line, tokens := maskLine(line)
	line, values := l.below.advance(line)
	return line, keys + tokens + values
}

// Skip passes over a line that is not shown.
func (l *Lines) Skip(line []byte) {
	if l.key.open || bytes.Contains(line, []byte(keyHint)) {
		l.key.advance(string(line), false)
	}
	if l.below.expected != nothing || mayNameValueBelow(line) {
		l.below.advance(string(line))
	}
}
