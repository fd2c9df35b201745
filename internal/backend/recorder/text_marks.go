package recorder

import (
	"slices"
	"strings"

	"termbridge/internal/shell"
)

// clearedRows is how many blank rows at the bottom show that the screen has not
// scrolled since it was cleared.
const clearedRows = 3

// A span says where a command's output is in a pane's text.
type span struct {
	// start and end are the lines of its marks, or -1.
	start, end int
	mark       shell.Mark // the end mark
	// from is its first line. Without a start mark, what was kept earlier comes before
	// that, and then this many of the lines that were last seen on the screen.
	from, carried int
	// lost is set when text may be missing before from.
	lost bool
	// endAbove is set when the end mark is above the start mark, where the output had moved the cursor.
	endAbove bool
	// drawnAbove is set when a line from before the command has changed, so that some output stands there.
	drawnAbove bool
	// undisturbed is set when all that stood before the command still does.
	undisturbed bool
}

// find places the command in s. It never takes in a line that an earlier read
// showed to be from before the command.
func (c *scrape) find(s *paneText) span {
	o, aligned := c.lastRead.align(s)
	f := span{start: -1, end: -1}
	floor := 0
	if aligned && !c.begun {
		floor, f.undisturbed = o.length, o.dropped+o.length == len(c.lastRead.Lines)
	}
	// Tokens are short, so an old command may have had the same one. The last pair counts.
	for i := floor; i < len(s.lines); i++ {
		switch m, ok := shell.OwnMark(s.lines[i], c.token); {
		case ok && m.End && f.end < 0: // a second one was asked for in vain
			f.end, f.mark = i, m
		case ok && !m.End && (f.start < 0 || f.end >= 0):
			f.endAbove = f.start < 0 && f.end >= 0
			f.start, f.end = i, -1
		}
	}
	switch {
	case f.start >= 0:
		f.from, f.drawnAbove = f.start+1, c.lastRead.overwritten(s, o, f.start)
	case c.begun:
		f.resume(c, s, o, aligned)
	default:
		f.lost = true
		f.from = c.afterEarlierText(s, o, aligned)
	}
	if f.lost && f.from < s.top && (!aligned || !c.begun) && len(s.lines)-s.filled >= clearedRows {
		f.from, f.carried = s.top, 0
	}
	if f.end >= 0 {
		f.from = min(f.from, f.end)
	}
	return f
}

// resume joins s to what earlier reads kept, once the start mark has gone.
func (f *span) resume(c *scrape, s *paneText, o overlap, aligned bool) {
	switch {
	case !aligned:
		f.lost = true
		if s.top > 0 && c.lastRead != nil { // a flood took them, not a clear
			f.carried = strings.Count(c.live, "\n")
			f.from = s.repeats(c.lastRead.Lines[:min(c.next+f.carried, len(c.lastRead.Lines))])
		}
	case o.dropped+o.length < c.next: // the screen was erased, from above the command
		f.from, f.lost = o.length, true
	case o.dropped >= c.next && s.top > 0:
		f.from, f.carried, f.lost = 1, o.dropped+1-c.next, !o.sure
	default:
		f.from, f.lost = max(c.next-o.dropped, 0), !o.sure
	}
}

// afterEarlierText returns the first line that can be the command's, when no read ever
// showed its start mark. A flood or a full clear leaves nothing older. But a program that
// erases only the screen leaves the scrollback, which the last read has seen.
func (c *scrape) afterEarlierText(s *paneText, o overlap, aligned bool) int {
	if !aligned {
		return 0
	}
	switch unmatched := len(c.lastRead.Lines) - o.dropped - o.length; {
	case unmatched == 0: // the user may have run anything since
		return max(o.length, s.top)
	case unmatched <= 2 && s.top > 0 && !slices.ContainsFunc(s.lines[:o.length], shell.IsMark):
		return 0 // the same lines up to the last end mark, and no mark: it printed them again
	case o.length > s.top && !slices.ContainsFunc(s.lines[s.top:o.length], shell.IsMark):
		return s.top // likewise, on a screen that it erased first
	}
	return o.length
}

// outerEnd returns the line of the end mark that an earlier command's shell printed
// when this command left a nested one, or -1.
func (r *Recorder) outerEnd(s *paneText, from int) int {
	for i := from; i < len(s.lines); i++ {
		for _, token := range r.outer {
			if m, ok := shell.OwnMark(s.lines[i], token); ok && m.End {
				return i
			}
		}
	}
	return -1
}

// upToMark returns the output that an end mark closes. The mark follows a newline of its
// own, so the lines joined are the very text.
func upToMark(s *paneText, f span) string { return strings.Join(s.lines[f.from:f.end], "\n") }

// upToPrompt returns the output of a command without an end mark, which a prompt follows.
// The upper rows of that prompt are known by having stood above the command too.
func upToPrompt(s *paneText, f span) string {
	end := max(f.from, s.filled-1)
	for above := f.start - 2; above >= 0 && end > f.from && s.lines[above] == s.lines[end-1]; above-- {
		end--
	}
	return wholeLines(s.lines[f.from:end])
}

func wholeLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
