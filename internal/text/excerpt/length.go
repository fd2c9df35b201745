package excerpt

import (
	"unicode/utf16"
	"unicode/utf8"
)

// Length is the measure of every limit on a result. It counts as JavaScript clients do,
// for whom an emoji is two characters.
func Length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// length measures text as it will be sent, with any escapes that JSON adds.
func (c Cutter) length(text string) int {
	n := Length(text)
	if !c.JSON {
		return n
	}
	for _, r := range text {
		switch {
		case r == '"', r == '\\', r == '\n', r == '\t':
			n++
		case r < ' ', r == '\u2028', r == '\u2029', r == utf8.RuneError:
			n += len(`u0000`)
		}
	}
	return n
}

// prefix returns the first n characters of s.
func prefix(s string, n int) string {
	for i, r := range s {
		if n -= utf16.RuneLen(r); n < 0 {
			return s[:i]
		}
	}
	return s
}

// suffix returns the last n characters of s.
func suffix(s string, n int) string {
	start := len(s)
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(s[:start])
		if n -= utf16.RuneLen(r); n < 0 {
			break
		}
		start -= size
	}
	return s[start:]
}

// Shorten cuts a line to n characters, and marks the cut.
func Shorten(line string, n int) string { return around(line, 0, n) }
