// Package excerpt chooses the part of a command's output that fits in a result.
package excerpt

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"termbridge/internal/guard/mask"
	"termbridge/internal/text/transcript"
)

// A Cutter makes excerpts of at most Room characters.
type Cutter struct {
	Room   int
	Masker mask.Masker
	// EndsRoom, if set, is the most that Output gives the head and the tail.
	EndsRoom int
	// JSON makes Ends, Output and Tail count the escapes that the text needs in a JSON string.
	JSON bool
}

// An Excerpt is text for a result, and what was done to it.
type Excerpt struct {
	Text    string
	Masked  int
	Omitted int // lines that are not in Text whole
	Next    int // the first of them, from 1
	Column  int // where that line goes on, from 1, if Text holds its start
	// Gaps is how many lines of Text mark omitted ones.
	Gaps int
	// MoreProblems is set when omitted lines look like errors or warnings too.
	MoreProblems bool
	// Stopped is set when the context ended a search, at line Next or later.
	Stopped bool
}

// gapRoom is kept for a line that marks a gap.
const gapRoom = len(`\n[... 999999999 lines omitted: 999999999-999999999 ...]\n`)

// Ends returns the text from an offset on: all of it, or its head and its tail.
func (c Cutter) Ends(t *transcript.Text, from int64) Excerpt {
	if e, ok := c.whole(t, from); ok {
		return e
	}
	half := max(c.Room-gapRoom, 0) / 2
	return c.cut(t, from, half, half).excerpt(nil)
}

// window is the most bytes that can fit.
func (c Cutter) window() int64 { return int64(c.Room) * utf8.UTFMax }

// whole returns all of the text from an offset on, if it fits.
func (c Cutter) whole(t *transcript.Text, from int64) (Excerpt, bool) {
	if t.Size()-from > c.window() {
		return Excerpt{}, false
	}
	text, masked := c.Masker.Text(Trim(t.Slice(from, t.Size())))
	return Excerpt{Text: text, Masked: masked}, c.length(text) <= c.Room
}

// A gap is what lies between a head and a tail.
type gap struct {
	head, tail  end
	from, to    int64
	first, last int // the lines, from 0, that neither end holds whole
}

func (c Cutter) cut(t *transcript.Text, from int64, headRoom, tailRoom int) gap {
	var g gap
	g.head = c.fit(t.Slice(from, from+c.window()), headRoom, firstChars)
	g.from = from + int64(g.head.used)
	g.tail = c.fit(t.Slice(max(t.Size()-c.window(), g.from), t.Size()), tailRoom, lastChars)
	g.to = t.Size() - int64(g.tail.used)
	g.first = t.LineAt(g.from)
	g.last = max(t.LineAt(max(g.to-1, 0)), g.first)
	return g
}

// excerpt joins the head, those of the kept lines that are in the gap, and the tail. A mark stands for each run of other lines.
func (g gap) excerpt(kept []keptLine) Excerpt {
	e := Excerpt{Masked: g.head.masked + g.tail.masked}
	rows := []string{strings.TrimSuffix(g.head.text, "\n")}
	next := g.first
	omitUpTo := func(line int) {
		if n := line - next; n > 0 {
			rows = append(rows, fmt.Sprintf("[... %d lines omitted: %d-%d ...]", n, next+1, line))
			e.Omitted, e.Gaps, e.Next = e.Omitted+n, e.Gaps+1, cmp.Or(e.Next, next+1)
		}
	}
	for _, k := range kept {
		inAnEnd := k.line == g.first && g.head.partial || k.line == g.last && g.tail.partial
		if k.line < g.first || k.line > g.last || inAnEnd {
			continue
		}
		omitUpTo(k.line)
		rows, next = append(rows, k.text), k.line+1
		e.Masked += k.masked
	}
	omitUpTo(g.last + 1)
	e.Text = strings.Join(append(rows, Trim(g.tail.text)), "\n")
	return e
}

type end struct {
	text    string
	used    int // bytes of the original
	masked  int
	partial bool // it stops inside a line
}

// fit takes whole lines from one end of a window, or part of a line that is too long for that.
func (c Cutter) fit(window string, room int, take func(string, int) (string, bool)) end {
	for n := room; ; n = n * 3 / 4 {
		raw, whole := take(window, n)
		if !whole {
			// Masked first, or the cut could leave half a secret unrecognised.
			text, masked := c.Masker.Text(window)
			for n := room; c.length(text) > room; n = n * 3 / 4 {
				text, _ = take(text, n)
			}
			return end{strings.ToValidUTF8(text, ""), len(raw), masked, true}
		}
		if text, masked := c.Masker.Text(raw); c.length(text) <= room {
			return end{text, len(raw), masked, false}
		}
	}
}

// firstChars returns up to n characters from the start, and whether they end with a line.
func firstChars(s string, n int) (string, bool) {
	s = prefix(s, n)
	if i := strings.LastIndexByte(s, '\n'); i >= len(s)/2 {
		return s[:i+1], true
	}
	return s, false
}

// lastChars returns up to n characters from the end, and whether they start with a line.
func lastChars(s string, n int) (string, bool) {
	s = suffix(s, n)
	if i := strings.IndexByte(s, '\n'); i >= 0 && i < len(s)/2 {
		return s[i+1:], true
	}
	return s, false
}

// Trim drops the blank space that ends a text. A finished line keeps its spaces, which are a diff's.
func Trim(text string) string {
	if strings.HasSuffix(text, "\n") {
		return strings.TrimRight(text, "\n")
	}
	return strings.TrimRight(text, " \n")
}
