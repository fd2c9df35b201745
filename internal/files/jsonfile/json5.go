package jsonfile

import (
	"bytes"
	"unicode"
)

// FromJSON5 puts double quotes on JSON5's bare names and single-quoted strings. Every line stays
// where it is. Parse reports its rarer forms, such as hexadecimal numbers.
func FromJSON5(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		n := max(commentLength(text), 1)
		word := len(text) - len(bytes.TrimLeftFunc(text, isNameRune))
		switch {
		case text[0] == '"' || text[0] == '\'':
			out, n = appendString(out, text)
		case word > 0 && bytes.HasPrefix(bytes.TrimLeft(text[word:], " \t"), []byte(":")):
			out, n = append(append(append(out, '"'), text[:word]...), '"'), word
		case commentLength(text) < 0:
			return append(out, text...)
		default:
			n = max(n, word)
			out = append(out, text[:n]...)
		}
		text = text[n:]
	}
	return out
}

func isNameRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// appendString writes the string that text starts with, and returns how much of text it took.
func appendString(out, text []byte) ([]byte, int) {
	out = append(out, '"')
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == text[0]:
			return append(out, '"'), i + 1
		case c == '\\' && i+1 < len(text):
			i++
			if text[i] != '\'' {
				out = append(out, c)
			}
			out = append(out, text[i])
		case c == '"':
			out = append(out, '\\', c)
		default:
			out = append(out, c)
		}
	}
	return out, len(text)
}
