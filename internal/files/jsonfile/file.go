// Package jsonfile reads and edits JSON files as people save them: with a byte order mark, in
// UTF-16, with CRLF or CR, comments or trailing commas. An edit changes only the member it names.
package jsonfile

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"termbridge/internal/files/textfile"
)

// A File is a JSON object with its comments and layout. An empty file is an empty object.
// It is not safe for concurrent use.
type File struct {
	original []byte
	source   *source
	onlyCR   bool // its lines end in CR alone
	changed  bool
	refused  error // why a removal was not made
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
	f := &File{original: data, onlyCR: bytes.Contains(text, []byte("\r")) && !bytes.Contains(text, []byte("\n"))}
	for i, c := range text {
		if c == '\r' && (i+1 == len(text) || text[i+1] != '\n') {
			text[i] = '\n'
		}
	}
	if len(data) > 0 && bytes.Equal(text, data) {
		f.original = text // so that a large file is held once
	}
	if err := cmp.Or(textfile.RefuseNUL(path, text), textfile.RequireUTF8(path, text)); err != nil {
		return nil, err
	}
	if f.source, err = parseSource(path, text); err != nil {
		return nil, err
	}
	if !f.Root().IsObject() {
		return nil, f.Root().Errorf("want an object, as in {...}")
	}
	return f, nil
}

// withObject adds an empty object to a text that has nothing but comments and space.
func withObject(text []byte) []byte {
	newline := []byte(newlineOf(text))
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = slices.Concat(text, newline)
	}
	return slices.Concat(text, []byte("{}"), newline)
}

func newlineOf(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// Original returns the bytes that were parsed, for a backup. It is nil if there was no file.
func (f *File) Original() []byte { return f.original }

// Bytes returns the file with its changes, in the encoding that it came in.
func (f *File) Bytes() []byte {
	if !f.changed {
		return f.original
	}
	text := f.source.text
	if f.onlyCR {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r"))
	}
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		// Each encoder starts with its byte order mark, whose first two bytes tell it from the others.
		// They replace what they cannot encode, and so never fail.
		marked, _ := e.NewEncoder().String(" ")
		if bytes.HasPrefix(f.original, []byte(marked[:2])) {
			text, _, _ = transform.Bytes(e.NewEncoder(), text)
			break
		}
	}
	return text
}
