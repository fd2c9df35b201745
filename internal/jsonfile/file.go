// Package jsonfile reads and edits JSON files as people save them: with a byte order mark, in
// UTF-16, with CRLF, comments or trailing commas. An edit changes only the member it names.
package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"termbridge/internal/textfile"
)

// maxDepth bounds the parser, which recurses.
const maxDepth = 100

// A File is a JSON object with its comments and layout. An empty file is an empty object.
type File struct {
	path     string
	original []byte
	text     []byte // as parsed, for positions
	root     hujson.Value
	padding  string // what Parse added to the end of the text
	changed  bool
}

// Read parses the file at path. If there is none, the error is fs.ErrNotExist.
func Read(path string) (*File, error) {
	data, err := textfile.ReadBytes(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse parses a file's bytes. The path is only for messages.
func Parse(path string, data []byte) (*File, error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, original: data, text: text}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, f.errorAt(at, "a NUL byte; save the file as UTF-8")
	}
	if !utf8.Valid(text) {
		return nil, f.errorAt(firstInvalid(text), "the text is not UTF-8; save the file as UTF-8")
	}
	if at := tooDeep(text); at >= 0 {
		return nil, f.errorAt(at, fmt.Sprintf("nested more than %d levels deep", maxDepth))
	}
	// The parser wants a line end after a last comment.
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		f.padding = f.newline()
	}
	padded := append(bytes.Clone(text), f.padding...)
	if hujson.Extra(padded).IsValid() { // nothing but comments and space
		padded, f.padding = append(padded, "{}"+f.newline()...), ""
	}
	if f.root, err = hujson.Parse(padded); err != nil {
		return nil, f.syntaxError(err)
	}
	if f.root.Value.Kind() != '{' {
		return nil, f.Root().Errorf("want an object, as in {...}")
	}
	return f, nil
}

// syntaxError rewords one of the parser's errors, which give their place only as text.
func (f *File) syntaxError(err error) error {
	var line, column int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column); scanErr != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	message := fmt.Sprintf("%.200s", errors.Unwrap(err))
	if strings.HasPrefix(message, `invalid literal: "`) {
		message = `a string with a lone backslash, a tab or a line break; write \\ for each \, and close the string on its line`
	}
	return textfile.SyntaxError(f.path, f.text, line, column, message)
}

func firstInvalid(text []byte) (at int) {
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

// tooDeep returns the offset of the bracket that passes maxDepth, or -1.
func tooDeep(text []byte) int {
	skipTo := func(from int, end string) int {
		if n := bytes.Index(text[from:], []byte(end)); n >= 0 {
			return from + n + len(end) - 1
		}
		return len(text)
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case bytes.HasPrefix(text[i:], []byte("//")):
			i = skipTo(i+2, "\n")
		case bytes.HasPrefix(text[i:], []byte("/*")):
			i = skipTo(i+2, "*/")
		case c == '{' || c == '[':
			if depth++; depth > maxDepth {
				return i
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return -1
}

func (f *File) errorAt(offset int, message string) error {
	return textfile.ErrorAt(f.path, f.text, offset, message)
}

func (f *File) newline() string {
	if bytes.Contains(f.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// Original returns the bytes that were parsed, for a backup. It is nil if there was no file.
func (f *File) Original() []byte { return f.original }

// Changed reports whether Set or Remove made a difference.
func (f *File) Changed() bool { return f.changed }

// Bytes returns the file with its changes, in the encoding that it came in.
func (f *File) Bytes() []byte {
	if !f.changed {
		return f.original
	}
	text := f.root.Pack()
	text = bytes.TrimSuffix(text, []byte(f.padding))
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		// These encoders replace what they cannot encode, and so never fail.
		if space, _ := e.NewEncoder().String(" "); bytes.HasPrefix(f.original, []byte(space[:2])) {
			text, _, _ = transform.Bytes(e.NewEncoder(), text)
			break
		}
	}
	return text
}
