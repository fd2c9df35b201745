package recorder

import (
	"hash/crc32"
	"io"
	"strings"
)

// A scrape is how far a command's output has been read from its pane's text.
type scrape struct {
	token string
	// lastRead is from before the command, until begun is set.
	lastRead *lineHashes
	begun    bool
	// next is the line of lastRead at which the transcript ends and live starts.
	next int
	live string
	// sum is the checksum of the transcript, so that text which only grows need not be rewritten.
	sum uint32
}

func (r *Recorder) newScrape() *scrape { return &scrape{token: r.output.Token, lastRead: r.lastRead} }

// continueFromText has the pane read from where the transcript ends, after its source has gone.
func (r *Recorder) continueFromText() {
	o := r.output
	t, tail, ok := r.opts.Store.Reopen(o.ID)
	if o.transcript = t; !ok {
		t.MarkLost()
		return
	}
	o.stream, o.scrape, o.complete = nil, r.newScrape(), false
	if tail != "" {
		cols, _ := r.screen.Size() // it only places tab stops
		s := newPaneText(Text{Lines: strings.Split(strings.TrimSuffix(tail, "\n"), "\n"), Cols: cols})
		o.scrape.lastRead = &lineHashes{Lines: s.hashes, Top: len(s.hashes)}
		o.scrape.begun, o.scrape.next = true, len(s.hashes)
	}
}

// An addition is what one read brings to the transcript.
type addition struct {
	text  string
	whole bool // it is everything from the start mark on
	lost  bool
	last  bool
}

// advance takes in a read of a command that is still printing.
func (c *scrape) advance(s *paneText, f span) addition {
	a := c.carry(f)
	edge := max(f.from, s.top)
	if f.end >= 0 { // it has ended since its state was read
		edge = max(f.from, min(edge, f.end-1))
	}
	a.text += wholeLines(s.lines[f.from:edge])
	if f.from = edge; f.end >= 0 {
		c.live = upToMark(s, f)
	} else {
		c.live = s.liveText(edge)
	}
	c.lastRead, c.begun, c.next = s.firstHashes(max(edge, s.filled)), true, edge
	return a
}

// finish takes in the last read. prompt says that one stands where the end mark does not.
func (c *scrape) finish(s *paneText, f span, prompt bool) addition {
	a := c.carry(f)
	seen := f.end + 1
	switch {
	case f.end >= 0:
		a.text += upToMark(s, f)
	case prompt:
		a.text, seen = a.text+upToPrompt(s, f), max(s.filled-1, 0)
	default:
		a.text, seen = a.text+wholeLines(s.lines[f.from:max(f.from, s.filled)]), s.filled
	}
	c.lastRead, c.live, a.last = s.firstHashes(seen), "", true
	return a
}

// abandon ends the transcript with what was last seen.
func (c *scrape) abandon(lost bool) addition {
	return addition{text: c.live, lost: lost, last: true}
}

func (c *scrape) carry(f span) addition {
	lines := strings.SplitAfter(c.live, "\n")
	return addition{text: strings.Join(lines[:min(f.carried, len(lines)-1)], ""), whole: f.start >= 0, lost: f.lost || f.drawnAbove}
}

// keep adds to the transcript what a read of the pane has brought.
func (r *Recorder) keep(a addition) {
	c, t := r.output.scrape, r.openTranscript()
	text := a.text
	if size := int(t.Flush()); a.whole && size <= len(text) && crc32.ChecksumIEEE([]byte(text[:size])) == c.sum {
		text = text[size:]
	} else if a.whole {
		t.Replace(text)
		c.sum, text = crc32.ChecksumIEEE([]byte(text)), ""
	}
	_, _ = io.WriteString(t, text) // a Transcript records its own failures
	c.sum, r.lastRead = crc32.Update(c.sum, crc32.IEEETable, []byte(text)), c.lastRead
	if a.lost {
		t.MarkLost()
	}
	if a.last {
		r.finish(nil)
	}
}
