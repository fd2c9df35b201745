package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"

	"termbridge/internal/files/textfile"
)

// These limits bound hujson, which recurses, and takes some 200 bytes for each member or element.
const (
	maxDepth   = 100
	maxEntries = 80_000
	// maxList is for one object or array, which is copied again and again as it grows.
	maxList = 20_000
)

// A source is a text with its syntax tree.
type source struct {
	path string
	text []byte
	root hujson.Value // of the text and one more line feed, without which a last comment has no end
}

func parseSource(path string, text []byte) (*source, error) {
	s := &source{path: path, text: text}
	empty, err := s.checkLimits()
	if err != nil {
		return nil, err
	}
	if empty {
		return parseSource(path, withObject(text))
	}
	if s.root, err = hujson.Parse(append(text, '\n')); err != nil {
		return nil, s.syntaxError(err)
	}
	return s, nil
}

// checkLimits refuses a text before its tree is built, and reports whether it has only comments and space.
func (s *source) checkLimits() (empty bool, err error) {
	empty = true
	entries, inString := 0, false
	lists := []int{0} // the commas so far at the top, and in each object and array that is open
	for i := 0; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case inString && c == '\\':
			i++
		case inString || c == '"':
			inString = inString != (c == '"')
		case c == ' ', c == '\t', c == '\r', c == '\n':
			continue
		case c == '/' && commentLength(s.text[i:]) < 0:
			return false, s.errorAt(i, "a comment that never ends; close it with */")
		case c == '/' && commentLength(s.text[i:]) > 0:
			i += commentLength(s.text[i:]) - 1
			continue
		case c == ',':
			entries++
			lists[len(lists)-1]++
		case c == '{', c == '[':
			entries++
			lists = append(lists, 0)
		case c == '}', c == ']':
			lists = lists[:max(len(lists)-1, 1)]
		}
		empty = false
		if len(lists)-1 > maxDepth {
			return false, s.errorAt(i, fmt.Sprintf("nested more than %d levels deep", maxDepth))
		}
		if entries > maxEntries || lists[len(lists)-1] > maxList {
			return false, fmt.Errorf("%s has more than %d entries, or %d in one list, the most that termbridge reads", s.path, maxEntries, maxList)
		}
	}
	return empty, nil
}

// commentLength measures the comment that text starts with: 0 if there is none, and -1 if it never ends.
func commentLength(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		// JavaScript ends a line at Unicode's two separators as well. They are then reported as strays.
		if n := bytes.IndexAny(text, "\n\u2028\u2029"); n >= 0 {
			return n
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		if n := bytes.Index(text[2:], []byte("*/")); n >= 0 {
			return n + len("/**/")
		}
		return -1
	}
	return 0
}

// syntaxError rewords hujson's error, which gives its place only as text, and may quote a secret.
func (s *source) syntaxError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return s.errorAt(len(s.text), "the file ends too soon; close what is open")
	}
	line, column := 1, 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column) // else the top of the file is named
	message := errors.Unwrap(err).Error()
	switch {
	case strings.HasPrefix(message, `invalid literal: "`):
		message = `a string with a lone backslash, a tab or a line break; write \\ for each \, and close the string on its line`
	case strings.HasPrefix(message, "invalid literal"):
		message = "a word that is no JSON value; put names and text in double quotes"
	}
	return textfile.SyntaxError(s.path, s.text, line, column, message)
}

func (s *source) errorAt(offset int, message string) error {
	return textfile.ErrorAt(s.path, s.text, offset, message)
}
