package excerpt

import (
	"bytes"
	"context"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"termbridge/internal/text/transcript"
)

// quickSteps is how much work a match may do with no look at its context: a few tenths of a second at worst.
const quickSteps = 8 << 20

// A Matcher runs a regex so that a context can stop it. Go's regexes take linear time, but that is
// the text's length times the pattern's, and a counted repeat such as (.*){1000} is a long pattern.
type Matcher struct {
	re       *regexp.Regexp
	steps    int    // for each byte, at worst
	required []byte // a literal that every match holds
}

// NewMatcher prepares re.
func NewMatcher(re *regexp.Regexp) *Matcher {
	m := &Matcher{re: re, steps: quickSteps}
	tree, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return m // re was parsed once, so this does not happen; every match is then stoppable
	}
	m.required = []byte(requiredLiteral(tree))
	if program, err := syntax.Compile(tree.Simplify()); err == nil {
		m.steps = len(program.Inst)
	}
	return m
}

// requiredLiteral returns the longest text that it can show to be in every match.
func requiredLiteral(re *syntax.Regexp) (longest string) {
	switch {
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, '\uFFFD'):
		return string(re.Rune) // U+FFFD would also match any invalid byte
	case re.Op == syntax.OpConcat, re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		for _, part := range re.Sub {
			if literal := requiredLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

// Match reports whether text holds a match. The error is ctx's, if it ended before that was known.
func (m *Matcher) Match(ctx context.Context, text []byte) (bool, error) {
	if err := ctx.Err(); err != nil || !bytes.Contains(text, m.required) {
		return false, err
	}
	if m.quick(text) {
		return m.re.Match(text), nil
	}
	r := stoppable{bytes.NewReader(text), ctx.Err}
	matched := m.re.MatchReader(r)
	if err := ctx.Err(); err != nil {
		return false, err // to the regex the text seemed to end there, so a match may be false
	}
	return matched, nil
}

// index returns where the first match starts, or 0 if ctx ends first.
func (m *Matcher) index(ctx context.Context, text []byte) int {
	var match []int
	if m.quick(text) {
		match = m.re.FindIndex(text)
	} else {
		match = m.re.FindReaderIndex(stoppable{bytes.NewReader(text), ctx.Err})
	}
	if match == nil {
		return 0
	}
	return match[0]
}

func (m *Matcher) quick(text []byte) bool { return len(text) <= quickSteps/m.steps }

// stoppable ends its text early once stopped returns an error.
type stoppable struct {
	text    *bytes.Reader
	stopped func() error
}

func (s stoppable) ReadRune() (r rune, size int, err error) {
	if err := s.stopped(); err != nil {
		return 0, 0, err
	}
	return s.text.ReadRune()
}

// Find looks for a match in a growing text from an offset on, and returns where the next look can start.
// The text past settled may still change, so the next look takes it in again. If ctx ends, Find reports
// no match, and next is as far as it got.
func (m *Matcher) Find(ctx context.Context, t *transcript.Text, from, settled int64) (matched bool, next int64) {
	chunk, _, next := m.firstChunk(ctx, t, from, settled)
	return chunk != nil, next
}

// offset returns where the first match from an offset on starts.
func (m *Matcher) offset(ctx context.Context, t *transcript.Text, from int64) (int64, bool) {
	chunk, at, _ := m.firstChunk(ctx, t, from, 0)
	return at + int64(m.index(ctx, chunk)), chunk != nil
}

// firstChunk returns the first stretch of the text that holds a match, or nil, and its offset. next is as for Find.
func (m *Matcher) firstChunk(ctx context.Context, t *transcript.Text, from, settled int64) (chunk []byte, at, next int64) {
	const size, overlap = 256 << 10, 4 << 10 // a match may span lines, up to the overlap
	next = from
	for at = from; at < t.Size(); {
		to := min(at+size, t.Size())
		chunk = []byte(t.Slice(at, to))
		if matched, err := m.Match(ctx, chunk); matched {
			return chunk, at, next
		} else if err != nil {
			break
		}
		// Each look starts at a line, so that ^ means what it should.
		lineBefore := func(end int64) int64 {
			return end - overlap + int64(strings.IndexByte(t.Slice(end-overlap, end), '\n')+1)
		}
		if end := min(to, settled); end-next > 2*overlap {
			next = lineBefore(end)
		}
		if to == t.Size() {
			break
		}
		at = lineBefore(to)
	}
	return nil, 0, next
}
