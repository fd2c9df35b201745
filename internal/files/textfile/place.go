package textfile

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// ErrorAt names a file, and the line and column of an offset in its text. As in an editor,
// the column counts characters.
func ErrorAt(path string, text []byte, offset int, message string) error {
	before := text[:min(offset, len(text))]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Errorf("%s: line %d, column %d: %s", path, line, column, message)
}

// SyntaxError is ErrorAt for a parser's line and byte column. Where the fault is one that
// editors and pasting leave, and that is hard to see, it names that in place of the message.
func SyntaxError(path string, text []byte, line, column int, message string) error {
	rest := text
	for range line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return SyntaxErrorAt(path, text, len(text)-len(rest)+max(column-1, 0), message)
}

// SyntaxErrorAt is SyntaxError for an offset.
func SyntaxErrorAt(path string, text []byte, offset int, message string) error {
	rest := text[min(offset, len(text)):]
	switch r, _ := utf8.DecodeRune(rest); {
	case unicode.In(r, unicode.Pi, unicode.Pf):
		message = `a curly quote; type " in its place, with smart quotes turned off`
	case r > unicode.MaxASCII && unicode.In(r, unicode.Z, unicode.Cf):
		message = fmt.Sprintf("a no-break space or other invisible character (%U); delete it", r)
	case bytes.HasPrefix(rest, []byte("```")):
		message = "a Markdown code fence; delete the lines that start with ```"
	case r == '\r' && !bytes.HasPrefix(rest, []byte("\r\n")):
		message = "a line that ends in CR alone; save the file with LF or CRLF"
	}
	return ErrorAt(path, text, offset, message)
}
