//go:build linux || darwin

package tap

import (
	"sync/atomic"
	"time"

	"termbridge/internal/backend/recorder"
)

// A bypassWatcher notices when something other than the tap may have written to the pane.
// Where it cannot tell which terminal a write to /dev/tty went to, it errs towards saying yes.
type bypassWatcher struct {
	anyTTY, ownTTY func() bool
	// attributed is set where a write through /dev/tty shows on the terminal that got it, too.
	attributed bool
	// proven is set once a write to /dev/tty has been seen to show. Until then, the pane is read after each command.
	proven atomic.Bool
}

// written reports whether there may have been a write since the last call, and whether it surely was to this pane.
func (w *bypassWatcher) written() (maybe, surely bool) {
	throughAny, throughOwn := w.anyTTY(), w.ownTTY()
	if throughAny {
		w.proven.Store(true)
	}
	return throughOwn || throughAny && !w.attributed, throughOwn
}

// writtenBesideOurs is the check for just after the tap's own write. That has changed our
// terminal's time, so only a write through /dev/tty can still be seen.
func (w *bypassWatcher) writtenBesideOurs() bool {
	w.ownTTY()
	return w.anyTTY()
}

func (c *Tap) noteBypass() {
	if maybe, surely := c.bypass.written(); maybe {
		c.suspect(surely)
	}
}

// suspect is called when something else has written to the pane, or may have. That is expected of a
// shell which redirects by a typed line, until its first byte comes through the tap.
func (c *Tap) suspect(surely bool) {
	if c.printed || !c.plan.byLine {
		c.session.Record(func(r *recorder.Recorder, now time.Time) { r.Suspect(false, surely, now) })
	}
}

// notePassword takes the start of a password prompt for a bypass, since its text goes to /dev/tty.
func (c *Tap) notePassword(real settings) {
	hidden := real.canonical && !real.echo
	if hidden && !c.atPassword {
		c.session.Record(func(r *recorder.Recorder, now time.Time) { r.Suspect(true, false, now) })
	}
	c.atPassword = hidden
}
