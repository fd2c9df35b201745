package tasks

import (
	"fmt"
	"strconv"
	"strings"

	"termbridge/internal/files/textfile"
)

// A justLexer splits a justfile into the lines of its items, and the bodies of its recipes.
type justLexer struct {
	path, text string
	offset     int
	lineStart  int
}

func (l *justLexer) done() bool { return l.offset >= len(l.text) }

func (l *justLexer) errorAt(offset int, message string) error {
	return textfile.SyntaxErrorAt(l.path, []byte(l.text), offset, message)
}

func (l *justLexer) errorAtLine(message string) error { return l.errorAt(l.lineStart, message) }

// line returns the tokens and the comment of the next line, which goes on within brackets and
// strings, and after a backslash.
func (l *justLexer) line() (tokens []string, comment string, err error) {
	const maxTokens = 10_000
	l.lineStart = l.offset
	for depth := 0; !l.done(); {
		rest, length := l.text[l.offset:], 1
		switch c := rest[0]; {
		case c == '\n' && depth <= 0:
			l.offset++
			return tokens, comment, nil
		case c == ' ' || c == '\t' || c == '\n':
		case strings.HasPrefix(rest, "\\\n"):
			length = 2
		case c == '#':
			comment, _, _ = strings.Cut(rest, "\n")
			length = len(comment)
			comment = strings.TrimSpace(comment[1:])
			if strings.HasPrefix(rest, "#!") {
				comment = ""
			}
		case len(tokens) == 0 && l.offset > l.lineStart:
			return nil, "", l.errorAt(l.offset, "an indented line with no recipe above it")
		case len(tokens) >= maxTokens:
			return nil, "", l.errorAtLine(fmt.Sprintf("more than %d words in one item, the most that termbridge reads", maxTokens))
		default:
			length, err = l.tokenLength(rest)
			if err != nil {
				return nil, "", err
			}
			tokens = append(tokens, rest[:length])
			if strings.IndexByte("([{", c) >= 0 {
				depth++
			} else if strings.IndexByte(")]}", c) >= 0 {
				depth--
			}
		}
		l.offset += length
		if l.done() && depth > 0 {
			return nil, "", l.errorAtLine("a bracket that is never closed")
		}
	}
	return tokens, comment, nil
}

func (l *justLexer) tokenLength(rest string) (int, error) {
	switch {
	case isJustString(rest) || rest[0] == '`':
		return l.stringLength(rest)
	case strings.HasPrefix(rest, ":=") || strings.HasPrefix(rest, "::"):
		return 2, nil
	case rest[0] > '~':
		return 0, l.errorAt(l.offset, "a character that may stand only in a string or a comment")
	}
	return max(len(rest)-len(strings.TrimLeftFunc(rest, isJustNameRune)), 1), nil
}

func (l *justLexer) stringLength(rest string) (int, error) {
	quote := rest[:1]
	if strings.HasPrefix(rest, strings.Repeat(quote, 3)) {
		quote = rest[:3]
	}
	for i := len(quote); i < len(rest); i++ {
		if strings.HasPrefix(rest[i:], quote) {
			return i + len(quote), nil
		}
		if rest[i] == '\\' && quote[0] == '"' {
			i++
		}
	}
	return 0, l.errorAt(l.offset, "a string that is never closed")
}

// body returns the indented lines that come next.
func (l *justLexer) body() (string, error) {
	start := l.offset
	for line := range strings.Lines(l.text[start:]) {
		if !strings.ContainsAny(line[:1], " \t\n") {
			break
		}
		l.offset += len(line)
	}
	body := l.text[start:l.offset]
	if open := strings.LastIndex(body, "{{"); open > strings.LastIndex(body, "}}") && !strings.HasSuffix(body[:open], "{{") {
		return "", l.errorAt(start+open, "a {{ that is never closed; write {{{{ for a plain one")
	}
	return body, nil
}

func isJustNameRune(r rune) bool {
	return r == '_' || r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func isJustName(token string) bool    { return isJustNameRune(rune(token[0])) && token[0] != '-' }
func isNotJustName(token string) bool { return !isJustName(token) }
func isJustString(token string) bool  { return token[0] == '"' || token[0] == '\'' }

// justString returns a string's text.
func justString(token string) string {
	if text, err := strconv.Unquote(token); err == nil && token[0] == '"' {
		return text
	}
	return strings.Trim(token, token[:1])
}
