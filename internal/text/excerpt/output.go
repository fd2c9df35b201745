package excerpt

import (
	"cmp"
	"context"

	"termbridge/internal/text/transcript"
)

const (
	// BriefRoom is the Room for output that is only progress. Five such results, with their status lines, stay under 10,000 characters.
	BriefRoom = 1600
	// ProgressRoom is the EndsRoom for such output while it goes on: enough to see how far it has come.
	ProgressRoom = 500
	// endsRoom is the most that the head and the tail of a cut output take. Whoever needs the
	// middle has to page anyway, so longer ends would cost more and save no call.
	endsRoom = 8000
	// quietEndsRoom is the same for ends that are only progress, around errors that are given anyway.
	quietEndsRoom = 3000
)

// Output returns a command's output from an offset on. If that does not fit, it returns the head, a longer
// tail, and between them the lines that look like errors or warnings, which it looks for until ctx ends.
func (c Cutter) Output(ctx context.Context, t *transcript.Text, from int64) Excerpt {
	if e, ok := c.whole(t, from); ok {
		return e
	}
	room := max(c.Room-gapRoom, 0)
	most := cmp.Or(c.EndsRoom, endsRoom)
	cutTo := func(n int) gap {
		n = min(n, most)
		return c.cut(t, from, n/4, n-n/4)
	}
	// The problems may take two thirds of the room. The ends then grow into what they leave.
	widest := cutTo(room / 3)
	found := findProblems(ctx, t, widest.from, widest.to)
	if found.hasFailure() && findProblems(ctx, t, from, widest.from).none() && findProblems(ctx, t, widest.to, t.Size()).none() {
		most = min(most, quietEndsRoom)
	}
	k := c.keeper(t, room-room/3)
	k.addProblems(found)
	kept, g := k.lines(), cutTo(room/3+k.Room)
	e := g.excerpt(kept)
	e.MoreProblems = found.missesAny(kept, g.first, g.last)
	return e
}

// Tail is like Output for only the last n lines from an offset on. Omitted counts the others too.
func (c Cutter) Tail(ctx context.Context, t *transcript.Text, from int64, n int) Excerpt {
	start := max(t.LastLines(n), from)
	e := c.Output(ctx, t, start)
	if start == from {
		return e
	}
	first := t.LineAt(from)
	e.Omitted += t.LineAt(start-1) - first + 1
	e.Next = first + 1
	return e
}
