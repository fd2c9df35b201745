// Package mask hides secrets of well-known formats. It goes by form alone, never by
// randomness, so hashes and UUIDs stay, and so does a secret that looks like one.
package mask

import (
	"bytes"
	"strings"
)

// placeholder stands where a secret was.
const placeholder = "[masked]"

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
type Lines struct{ key keyBlock }

// Mask hides the secrets in the next line and counts them. A private key counts on its first line shown.
func (l *Lines) Mask(line string) (string, int) {
	line, keys := l.key.advance(line, true)
	line, tokens := maskTokens(line)
	return line, keys + tokens
}

// Skip passes over a line that is not shown.
func (l *Lines) Skip(line []byte) {
	if l.key.open || bytes.Contains(line, []byte(keyHint)) {
		l.key.advance(string(line), false)
	}
}
