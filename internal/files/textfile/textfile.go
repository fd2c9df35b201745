// Package textfile reads a user's file without hanging on it or filling memory with it, and replaces one in one step.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is far past any file that a person edits.
const MaxSize = 10_000_000

// Read returns a file's text in UTF-8.
func Read(path string) ([]byte, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return nil, err
	}
	return Decode(path, data)
}

// ReadLF is Read for a parser: each line ends in LF alone, and a file that is not text is refused.
func ReadLF(path string) ([]byte, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	return text, RefuseNUL(path, text)
}

// RefuseNUL returns an error for a text with a NUL byte, as UTF-16 without a byte order mark has.
func RefuseNUL(path string, text []byte) error {
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return ErrorAt(path, text, at, "a NUL byte; save the file as UTF-8")
	}
	return nil
}

// RequireUTF8 returns an error that names the first byte that is not UTF-8.
func RequireUTF8(path string, text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return ErrorAt(path, text, at, "the text is not UTF-8; save the file as UTF-8")
		}
		at += size
	}
}

// ReadBytes returns the content of a regular file of at most MaxSize bytes.
func ReadBytes(path string) ([]byte, error) {
	info, err := os.Stat(path) // first, since opening a FIFO blocks
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	if info.Size() > MaxSize {
		return nil, tooLarge(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, MaxSize+1))
	if data.Len() > MaxSize {
		return nil, tooLarge(path)
	}
	return data.Bytes(), err
}

// Decode follows a byte order mark and drops it. The path is only for messages.
func Decode(path string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save the file as UTF-8", path, err)
	}
	return text, nil
}

func tooLarge(path string) error {
	return fmt.Errorf("%s is larger than 10 MB, the most that termbridge reads", path)
}
