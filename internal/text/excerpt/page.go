package excerpt

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"termbridge/internal/guard/mask"
	"termbridge/internal/text/transcript"
)

// matchRoom is how much of a matching line is shown.
const matchRoom = 1000

// matchReach is how long a match may be, and still be found across two pieces of a line.
const matchReach = 4 << 10

// CountLimit is where a search stops counting the matches that it does not show, so that a flood is not read to its end.
const CountLimit = 100_000

// A Query picks lines of a text.
type Query struct {
	Offset int            // the first line, from 1; negative counts from the end
	Limit  int            // lines or matches; 0 for all that fit
	Column int            // the first character of the first line, from 1
	Search *regexp.Regexp // only lines that match, with their numbers
}

// Page returns the lines that q asks for, as far as they fit. total is t.Count().
// A search returns what it has found so far when ctx ends.
func (c Cutter) Page(ctx context.Context, t *transcript.Text, total int, q Query) Excerpt {
	first := max(q.Offset-1, 0)
	if q.Offset < 0 {
		first = max(total+q.Offset, 0)
	}
	p := &pager{Cutter: c}
	if q.Search != nil {
		p.search(ctx, t, first, q)
	} else {
		p.lines(t, first, total, q)
	}
	p.Text = strings.TrimSuffix(p.out.String(), "\n")
	return p.Excerpt
}

type pager struct {
	Cutter
	Excerpt
	out strings.Builder
}

func (p *pager) lines(t *transcript.Text, first, total int, q Query) {
	end, skip, column := total, max(q.Column-1, 0), 1
	if q.Limit > 0 && q.Limit < total-first {
		end = first + q.Limit
	}
	for piece := range p.Masker.Lines(t) {
		if piece.Line < first {
			continue
		} else if piece.Line >= end {
			return
		}
		text, masked := piece.Masked()
		if piece.Line == first {
			passed := prefix(text, skip)
			text, skip, column = text[len(passed):], skip-Length(passed), column+Length(passed)
		}
		if !piece.More {
			text += "\n"
		}
		if Length(text) > p.Room {
			p.Omitted, p.Next = end-piece.Line, piece.Line+1
			if piece.Line == first {
				text = prefix(text, p.Room)
				p.Column = column + Length(text)
				p.add(text, masked)
			}
			return
		}
		column += Length(text)
		p.add(text, masked)
	}
}

func (p *pager) add(text string, masked int) {
	p.out.WriteString(text)
	p.Room -= Length(text)
	p.Masked += masked
}

func (p *pager) search(ctx context.Context, t *transcript.Text, first int, q Query) {
	m := NewMatcher(q.Search)
	found, last := 0, -1
	var overlap string // the end of the line's last piece, in which a match may start
	for piece := range p.Masker.Lines(t) {
		if piece.Line < first || piece.Line == last {
			overlap = ""
			continue
		}
		before := overlap
		if overlap = ""; piece.More {
			text, _ := piece.Masked()
			overlap = strings.ToValidUTF8(text[max(len(text)-matchReach, 0):], "")
		}
		text, masked, matched, err := match(ctx, m, piece, before)
		if err != nil {
			p.Stopped, p.Next = true, cmp.Or(p.Next, piece.Line+1)
			return
		}
		if !matched {
			continue
		}
		last = piece.Line
		if p.Next == 0 {
			at := 0
			if len(text) > matchRoom {
				at = m.index(ctx, []byte(text))
			}
			row := fmt.Sprintf("%d: %s\n", piece.Line+1, around(text, at, matchRoom))
			found++
			if Length(row) <= p.Room && (q.Limit == 0 || found <= q.Limit) {
				p.add(row, masked)
				continue
			}
			p.Next = piece.Line + 1
		}
		p.Omitted++
		if p.Omitted == CountLimit {
			return
		}
	}
}

// match returns a piece of a line, masked and appended to before, if that matches.
func match(ctx context.Context, m *Matcher, piece mask.Line, before string) (text string, masked int, matched bool, err error) {
	line := piece.Bytes
	if before != "" {
		line = append([]byte(before), line...)
	}
	if matched, err = m.Match(ctx, line); !matched {
		return "", 0, false, err
	}
	text, masked = piece.Masked()
	if text = before + text; text != string(line) {
		// Matching again after masking keeps a search from spelling out a secret.
		matched, err = m.Match(ctx, []byte(text))
	}
	return text, masked, matched, err
}

// around returns a line or, if it is longer than room, the part of it around an offset.
func around(line string, at, room int) string {
	if len(line) <= room {
		return line
	}
	start := min(max(at-room/4, 0), len(line)-1)
	for !utf8.RuneStart(line[start]) && start > 0 {
		start--
	}
	part := prefix(line[start:], room)
	if start+len(part) < len(line) {
		part += "…"
	}
	if start > 0 {
		part = "…" + part
	}
	return part
}
