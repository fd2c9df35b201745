//go:build linux || darwin

package tap

import (
	"time"

	"termbridge/internal/backend/recorder"
)

// interjectLimit is how long Interject waits for the copying, which a terminal that has stopped reading holds up.
const interjectLimit = time.Second

// An interjection is text for the pane's terminal that is no part of the command's output.
type interjection struct {
	text    string
	written chan bool
}

// Interject writes whole sequences to the pane, unless the command's output has stopped in the middle of one, and reports whether it did.
func (c *Tap) Interject(text string) bool {
	if c.Closed() {
		return false
	}
	i := &interjection{text, make(chan bool, 1)}
	c.interjection.Store(i)
	c.session.Record(func(*recorder.Recorder, time.Time) { c.wake() })
	select {
	case written := <-i.written:
		return written
	case <-time.After(interjectLimit):
		return c.interjection.Swap(nil) == nil && <-i.written
	}
}

func (c *Tap) interject() {
	i := c.interjection.Swap(nil)
	if i == nil {
		return
	}
	var between bool
	c.session.Record(func(r *recorder.Recorder, _ time.Time) { between = r.BetweenSequences() })
	if between {
		c.write([]byte(i.text))
	}
	i.written <- between
}
