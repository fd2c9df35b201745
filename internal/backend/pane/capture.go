package pane

import (
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

const (
	// maxKept bounds a transcript, which is rewritten at each read. Past it, a quarter of
	// that much stays from each end.
	maxKept = 8 << 20
	// maxOuter is how many shells within shells are followed.
	maxOuter = 8
)

// A capture is how far one command's output has been read.
type capture struct {
	Version int `json:"version"`
	shell.Command
	// Via is set while the transcript is the helper's to write.
	Via source `json:"via,omitempty"`
	// Trail is the last read. Until Begun, it is from before the command.
	Trail *trail `json:"trail,omitempty"`
	Begun bool   `json:"begun,omitempty"`
	// Next is the line of Trail at which the transcript ends and Live starts.
	Next     int    `json:"next,omitempty"`
	Settled  int64  `json:"settled,omitempty"`
	Live     string `json:"live,omitempty"`
	Complete bool   `json:"complete,omitempty"`
	// Outer has the tokens of earlier commands whose end marks are still to come, as they started a shell.
	Outer []string `json:"outer,omitempty"`
}

func (f folder) capture(cmd shell.Command) (c capture) {
	f.load(captureFile, &c)
	if c.Command != cmd {
		return c.next(cmd)
	}
	return c
}

func (c *capture) next(cmd shell.Command) capture {
	return capture{Version: formatVersion, Command: cmd, Trail: c.Trail, Outer: c.Outer}
}

// An addition is what one read brings to the transcript.
type addition struct {
	text  string
	whole bool // it is everything from the start mark on
	lost  bool
}

// advance takes in a read of a command that is still printing.
func (c *capture) advance(s *snapshot, f span) addition {
	a := c.carry(f)
	edge := max(f.from, s.top)
	if f.end >= 0 { // it has ended since its state was read
		edge = max(f.from, min(edge, f.end-1))
	}
	a.text += wholeLines(s.lines[f.from:edge])
	if f.from = edge; f.end >= 0 {
		c.Live = upToMark(s, f)
	} else {
		c.Live = s.liveText(edge)
	}
	c.Trail, c.Begun, c.Next = s.trail(max(edge, s.filled)), true, edge
	return a
}

// finish takes in the last read. prompt says that one stands where the end mark does not.
func (c *capture) finish(s *snapshot, f span, prompt bool) addition {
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
	if f.end < 0 {
		c.noteOuter()
	}
	c.Trail, c.Live, c.Complete = s.trail(seen), "", true
	return a
}

// noteOuter remembers that this command's end mark is still to come.
func (c *capture) noteOuter() {
	c.Outer = append(slices.Clone(c.Outer[max(0, len(c.Outer)+1-maxOuter):]), c.Token)
}

// abandon ends the transcript with what was last seen.
func (c *capture) abandon(lost bool) addition {
	a := addition{text: c.Live, lost: lost}
	c.Live, c.Complete = "", true
	return a
}

func (c *capture) carry(f span) addition {
	lines := strings.SplitAfter(c.Live, "\n")
	return addition{text: strings.Join(lines[:min(f.carried, len(lines)-1)], ""), whole: f.start >= 0, lost: f.lost || f.drawnAbove}
}

// keep stores an addition, and the capture that it led to.
func (f folder) keep(c *capture, a addition) error {
	text := a.text
	if a.whole && int64(len(text)) != c.Settled || a.whole && c.Complete || !a.whole && text != "" {
		if !a.whole {
			kept, err := transcript.Open(string(f), c.ID)
			if err != nil {
				return storageError(err)
			}
			text = kept.Slice(0, c.Settled) + text
			kept.Close()
		}
		if len(text) > maxKept {
			head, tail := text[:maxKept/4], text[len(text)-maxKept/4:]
			text, a.lost = head[:strings.LastIndexByte(head, '\n')+1]+tail[strings.IndexByte(tail, '\n')+1:], true
		}
		if err := transcript.Replace(string(f), c.ID, text); err != nil {
			return storageError(err)
		}
		c.Settled = int64(len(text))
	}
	if a.lost {
		if err := transcript.MarkLost(string(f), c.ID); err != nil {
			return storageError(err)
		}
	}
	return f.store(captureFile, c)
}
