// Package textfile reads a user's settings file without hanging on it or filling memory with it.
package textfile

import (
	"fmt"
	"io"
	"os"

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
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if len(data) > MaxSize {
		return nil, tooLarge(path)
	}
	return data, err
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
