package web

import (
	"time"

	"termbridge/internal/sys/tty"
)

const (
	// readGap is the least time between two reads of a pane, each of which may be an Apple Event.
	readGap = 500 * time.Millisecond
	// longestReadGap is what that grows to while the text stays the same.
	longestReadGap = 8 * time.Second
	// drawTime is how long a terminal may take to show what has been written to it.
	drawTime = 300 * time.Millisecond
)

// A fingerprint is what can be learnt of a pane without asking its terminal program. While it stays the same, nothing has happened.
type fingerprint struct {
	reports       uint64
	loads         int64 // of any page, so that a reload tries again
	leader        int
	modes         tty.Modes
	ledger        time.Time
	input, output time.Time
	streamed      time.Time
}

// A readSchedule decides when a pane's text is worth reading.
type readSchedule struct {
	last    fingerprint
	changed time.Time     // when the fingerprint last changed
	read    time.Time     // when the last read began
	gap     time.Duration // the least time from then to the next
}

// due reports whether to read the pane now. Until the time unseenUntil, its text may have changed while its fingerprint did not.
func (p *readSchedule) due(present fingerprint, unseenUntil, now time.Time) bool {
	if present != p.last || p.changed.IsZero() {
		p.last, p.changed, p.gap = present, now, readGap
	}
	stale := p.read.Before(p.changed.Add(drawTime)) || p.read.Before(unseenUntil)
	return stale && now.Sub(p.read) >= p.gap
}

// note sets the gap after a read. It doubles while the text stays the same. After a change it is
// four times what the read took, so that a slow terminal is not kept busy answering.
func (p *readSchedule) note(began, ended time.Time, changed bool) {
	p.read, p.gap = began, min(2*p.gap, longestReadGap)
	if changed {
		p.gap = max(readGap, min(4*ended.Sub(began), longestReadGap))
	}
}
