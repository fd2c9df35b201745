package excerpt

import (
	"bytes"
	"context"
	"slices"
	"unicode/utf8"

	"termbridge/internal/text/transcript"
)

const (
	// maxProblems is how many of each sort are remembered: more than any result holds.
	maxProblems = 500
	// maxDetails is how many lines may follow a problem: enough for a code frame or a short trace.
	maxDetails = 12
)

// A problem is a line that looks like an error or a warning, and the lines under it that explain it.
type problem struct {
	line     int   // from 0
	from, to int64 // the offsets of the line and its details
	details  int
}

// problems is what a stretch of output holds, in order.
type problems struct {
	// first has the first line of each shape, and repeated the lines that differ from one
	// of those only in their numbers, so that a thousand like warnings cannot hide another.
	first, repeated [failure + 1][]*problem
	// overflow is set when there were more errors or warnings than were remembered.
	overflow bool
}

func (p problems) hasFailure() bool { return len(p.first[failure]) > 0 }

func (p problems) none() bool {
	return len(p.first[failure])+len(p.first[warning])+len(p.first[mention]) == 0
}

// findProblems reads the text between two offsets, until ctx ends.
func findProblems(ctx context.Context, t *transcript.Text, from, to int64) problems {
	s := scanner{shapes: map[uint64]bool{}, lastLine: -1}
	for block := range t.Blocks(from, to) {
		if ctx.Err() != nil {
			s.overflow = true
			break
		}
		s.scan(block)
	}
	return s.problems
}

type scanner struct {
	problems
	shapes   map[uint64]bool
	lastLine int // of the last problem, since a long line comes in several blocks
	explanation
}

func (s *scanner) scan(block transcript.Block) {
	line, text := block.Line, block.Bytes
	for at := 0; at < len(text); line++ {
		if s.open == nil {
			skipped := wordless(text[at:])
			line += bytes.Count(text[at:at+skipped], []byte{'\n'})
			at += skipped
		}
		current, _, _ := bytes.Cut(text[at:], []byte{'\n'})
		s.take(current, line, block.Offset+int64(at))
		at += len(current) + 1
	}
}

// wordless returns the length of the first lines of text that have no two letters in a row
// and no symbol, which is all that seq and yes print.
func wordless(text []byte) int {
	for i := 1; i < len(text); i++ {
		if text[i] >= utf8.RuneSelf || isLetter(text[i]) && isLetter(text[i-1]) {
			return bytes.LastIndexByte(text[:i], '\n') + 1
		}
	}
	return len(text)
}

func (s *scanner) take(text []byte, line int, offset int64) {
	end := offset + int64(len(text))
	kind, _ := classify(text)
	if kind <= mention && s.explain(text, line, end) || kind == ordinary || line == s.lastLine {
		return
	}
	s.lastLine, s.open = line, nil
	form := shape(text)
	list := &s.first[kind]
	if s.shapes[form] {
		list = &s.repeated[kind]
	}
	if len(*list) == maxProblems {
		s.overflow = s.overflow || kind != mention
		return
	}
	p := &problem{line: line, from: offset, to: end}
	*list, s.shapes[form] = append(*list, p), true
	if kind != mention {
		s.explanation = explanation{open: p, indent: indentOf(text), introduced: bytes.HasSuffix(text, []byte(":"))}
	}
}

// shape is the FNV-1a hash of a line without its digits and spaces.
func shape(text []byte) uint64 {
	hash := uint64(14695981039346656037)
	for _, b := range text {
		if !isDigit(b) && b != ' ' {
			hash = (hash ^ uint64(b)) * 1099511628211
		}
	}
	return hash
}

// An explanation follows the lines under a problem for as long as they belong to it.
type explanation struct {
	open       *problem
	indent     int
	introduced bool    // the problem ends in a colon, so the next line is its message
	word       string  // the first of the last detail
	before     problem // as it was without the last detail
}

// explain adds a line to the open problem if it is indented under it, or part of a code frame.
func (e *explanation) explain(text []byte, line int, end int64) bool {
	p := e.open
	if p == nil {
		return false
	}
	distance := line - p.line
	blank := indentOf(text) == len(text)
	if blank && distance == p.details+1 {
		return false // one blank line may set the details off
	}
	framed := bytes.HasPrefix(bytes.TrimLeft(text, "0123456789 "), []byte("|"))
	under := indentOf(text) > e.indent || framed || e.introduced && distance == 1
	if blank || !under || distance > maxDetails || passes(text) {
		e.open = nil
		return false
	}
	word := firstWord(text)
	if !framed && word != "" && word == e.word {
		// Two lines that start alike are a list: the frames of a stack, of which the first
		// is worth having, or the build's progress, which explains nothing.
		if word != "at" {
			*p = e.before
		}
		e.open = nil
		return false
	}
	e.word, e.before = word, *p
	p.details, p.to = distance, end
	return true
}

func indentOf(text []byte) int { return len(text) - len(bytes.TrimLeft(text, " \t")) }

func firstWord(text []byte) string {
	start := slices.IndexFunc(text, isLetter)
	if start < 0 {
		return ""
	}
	end := start
	for end < len(text) && isLetter(text[end]) {
		end++
	}
	return string(text[start:end])
}
