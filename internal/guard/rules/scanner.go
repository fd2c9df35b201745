package rules

import (
	"strings"
	"unicode/utf8"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// A scanner is what the readers of fish, PowerShell and cmd share. After a syntax error they note a doubt and go on.
type scanner struct {
	*reading
	rest  string
	depth int
}

// take consumes the first of the prefixes that the text starts with, and reports whether there was one.
func (s *scanner) take(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s.rest, prefix); ok {
			s.rest = rest
			return true
		}
	}
	return false
}

// takeMatch consumes what a pattern that starts with ^ matches, and returns it.
func (s *scanner) takeMatch(pattern lazy.Regexp) string {
	return s.advance(len(pattern.FindString(s.rest)))
}

// next consumes one character. At the end it returns "".
func (s *scanner) next() string {
	_, size := utf8.DecodeRuneInString(s.rest)
	return s.advance(size)
}

func (s *scanner) advance(size int) string {
	taken := s.rest[:size]
	s.rest = s.rest[size:]
	return taken
}

// at reports whether the next character is one of these.
func (s *scanner) at(characters string) bool {
	c, size := utf8.DecodeRuneInString(s.rest)
	return size > 0 && strings.ContainsRune(characters, c)
}

// until consumes the text before end, or all of it.
func (s *scanner) until(end string) string {
	before, _, _ := strings.Cut(s.rest, end)
	return s.advance(len(before))
}

// nested runs the reader of a bracket's inside, within the limit on nesting.
func (s *scanner) nested(read func()) {
	if s.depth >= shell.MaxNesting {
		s.doubt(shell.ErrTooDeep.Error())
		s.rest = ""
		return
	}
	s.depth++
	read()
	s.depth--
}

// finish adds a command, and returns the next one, empty. piped says whether a pipe joins them.
func (s *scanner) finish(c command, piped bool) command {
	s.add(c)
	// A pipe at the end of a line feeds the command on the next.
	if piped || len(c.words) == 0 && c.input != nil {
		return command{input: &anything}
	}
	return command{}
}
