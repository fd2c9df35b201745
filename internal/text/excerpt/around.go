package excerpt

import (
	"context"
	"strings"

	"termbridge/internal/text/transcript"
)

const (
	// aroundRoom is the most that the lines around a match take, and restRoom the same for the ends and the problems.
	aroundRoom, restRoom = 1800, 1200
	// linesBefore and linesAfter are enough for what led to an error, and for the top of its stack.
	linesBefore, linesAfter = 3, 12
)

// Around cuts output for a caller who waited for a match. Of a long output it returns the lines around the
// first one, short ends, and a few of the other errors and warnings.
func (c Cutter) Around(ctx context.Context, t *transcript.Text, from int64, m *Matcher) Excerpt {
	short := c
	short.Room = aroundRoom + restRoom
	if e, ok := short.whole(t, from); ok && short.Room <= c.Room {
		return e
	}
	at, ok := m.offset(ctx, t, from)
	if !ok || c.Room < short.Room+gapRoom {
		return c.Output(ctx, t, from)
	}
	k := c.keeper(t, aroundRoom)
	k.focus = func(line []byte) int { return m.index(ctx, line) }
	near := linesAround(t, from, at)
	k.add(near, near.details)

	g := short.cut(t, from, restRoom/6, restRoom/3)
	if line := t.LineAt(at); line == g.first && g.head.partial || line == g.last && g.tail.partial {
		return c.Output(ctx, t, from) // a short end would show some other part of the match's line
	}
	found := findProblems(ctx, t, g.from, g.to)
	k.Room, k.focus = restRoom/2, faultIn
	k.addProblems(found)
	kept := k.lines()
	e := g.excerpt(kept)
	e.MoreProblems = found.missesAny(kept, g.first, g.last)
	return e
}

// linesAround returns the line at an offset with its neighbours, none of which starts before from.
func linesAround(t *transcript.Text, from, at int64) *problem {
	const reach = 64 << 10
	before := strings.SplitAfter(t.Slice(max(at-reach, from), at), "\n")
	before = before[max(len(before)-1-linesBefore, 0):]
	after := strings.SplitAfter(Trim(t.Slice(at, at+reach)), "\n")
	after = after[:min(len(after), 1+linesAfter)]
	start := at - int64(len(strings.Join(before, "")))
	return &problem{line: t.LineAt(start), from: start, to: at + int64(len(strings.Join(after, ""))), details: len(before) + len(after) - 2}
}
