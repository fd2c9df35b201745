package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"termbridge/internal/files/textfile"
)

// maxDepth is far past any file that a person edits.
const maxDepth = 100

// A source is a text that is known to be valid. Values are found in it when they are asked for,
// so that a part that nobody reads costs no memory.
type source struct {
	path  string
	text  []byte
	plain []byte           // text with spaces for its comments and trailing commas: standard JSON, at the same offsets
	index map[int][]member // of the objects that have been looked into, by their offset
}

// A member holds the offsets of a name's opening quote, and of its value.
type member struct{ name, start, end int32 }

func parseSource(path string, text []byte) (*source, error) {
	s := &source{path: path, text: text, plain: bytes.Clone(text), index: map[int][]member{}}
	if err := s.standardize(); err != nil {
		return nil, err
	}
	if s.skipSpace(0) == len(text) {
		return parseSource(path, withObject(text))
	}
	if !json.Valid(s.plain) {
		return nil, s.syntaxError()
	}
	return s, nil
}

// standardize blanks the comments and trailing commas of s.plain.
func (s *source) standardize() error {
	// last is the latest byte that means something, and comma is its offset if it may be a trailing comma.
	last, comma, depth, topLevel := byte(0), -1, 0, 0
	for i := 0; i < len(s.plain); i++ {
		c := s.plain[i]
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '/':
			n := commentLength(s.plain[i:])
			if n < 0 {
				return s.errorAt(i, "a comment that never ends; close it with */")
			}
			if n > 0 {
				for j := range n {
					s.plain[i+j] = ' '
				}
				i += n - 1
				continue
			}
		case '"':
			i = s.skipString(i) - 1
		case ',':
			if depth == 1 { // every reader looks through these
				topLevel++
			}
			if topLevel > maxEntries {
				return s.errorAt(i, tooManyEntries)
			}
		case '{', '[':
			depth++
			if depth > maxDepth {
				return s.errorAt(i, fmt.Sprintf("nested more than %d levels deep", maxDepth))
			}
		case '}', ']':
			depth--
			if comma >= 0 {
				s.plain[comma] = ' '
			}
		}
		comma = -1
		if c == ',' && last != '{' && last != '[' {
			comma = i
		}
		last = c
	}
	return nil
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

func (s *source) syntaxError() error {
	fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(s.plain, new(struct{})))
	if !ok || strings.HasPrefix(fault.Error(), "unexpected end") {
		return s.errorAt(len(s.text), "the file ends too soon; close what is open")
	}
	at := int(fault.Offset) - 1
	for i := 0; i < at; i++ {
		if s.plain[i] != '"' {
			continue
		}
		end := s.skipString(i)
		if end > at {
			return s.errorAt(i, `a string with a lone backslash, a tab or a line break; write \\ for each \, and close the string on its line`)
		}
		i = end - 1
	}
	return textfile.SyntaxErrorAt(s.path, s.text, at, fault.Error())
}

func (s *source) errorAt(offset int, message string) error {
	return textfile.ErrorAt(s.path, s.text, offset, message)
}

func (s *source) skipSpace(i int) int {
	for i < len(s.plain) && (s.plain[i] == ' ' || s.plain[i] == '\n' || s.plain[i] == '\t' || s.plain[i] == '\r') {
		i++
	}
	return i
}

// skipString returns the offset after the string that opens at i.
func (s *source) skipString(i int) int {
	for i++; i < len(s.plain); i++ {
		switch s.plain[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(s.plain)
}

// skipValue returns the offset after the value that starts at i.
func (s *source) skipValue(i int) int {
	for depth := 0; i < len(s.plain); i++ {
		switch s.plain[i] {
		case '"':
			i = s.skipString(i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			depth--
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
	return i
}

// next returns the offset of what follows the bracket, comma or colon that is at or after i,
// and false if the list ends there.
func (s *source) next(i int) (int, bool) {
	closes := func(i int) bool { return s.plain[i] == '}' || s.plain[i] == ']' }
	i = s.skipSpace(i)
	if closes(i) {
		return i, false
	}
	i = s.skipSpace(i + 1)
	return i, !closes(i)
}

// members returns those of the object that opens at an offset.
func (s *source) members(object int) []member {
	members, known := s.index[object]
	if known {
		return members
	}
	for name, more := s.next(object); more; {
		start, _ := s.next(s.skipString(name))
		end := s.skipValue(start)
		members = append(members, member{int32(name), int32(start), int32(end)})
		name, more = s.next(end)
	}
	s.index[object] = members
	return members
}

// stringAt returns the text of the string that opens at an offset. It may be a part of the source.
func (s *source) stringAt(i int) []byte {
	quoted := s.plain[i:s.skipString(i)]
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // the source is valid
	return []byte(text)
}
