package decide

import (
	"time"

	"termbridge/internal/sys/tty"
)

// A Settle follows a shell that is on its way to a prompt.
type Settle struct {
	// Deadline is how long a new session's start-up may take.
	Deadline time.Time

	began, last    time.Time
	waited, asking time.Duration
}

// A Settled is what to do about a shell that is Settling.
type Settled int

// The outcomes.
const (
	KeepWaiting Settled = iota
	MayAsk              // if the screen shows a question, it is a program
	Overdue             // it is a program
)

// Step takes one more look that found the shell Settling.
func (s Settle) Step(o Observation) (Settle, Settled) {
	if s.began.IsZero() {
		s.began, s.last = o.At, o.At
	}
	// What a slow look saw may be out of date, so it counts for no more than a quick one.
	step := min(o.At.Sub(s.last), LookGap)
	s.last, s.waited, s.asking = o.At, s.waited+step, s.asking+step
	input := o.Front.Input
	if input != tty.Reading && input != tty.Polling {
		s.asking = 0
	}
	if o.Starting() && s.Deadline.Sub(o.At) > SettleLimit {
		s.waited = 0
	}
	switch {
	case max(s.waited, s.asking) > SettleLimit:
		return s, Overdue
	case s.asking > questionDelay, input == tty.Unknown && o.At.Sub(s.began) >= SettleLimit:
		return s, MayAsk // where the system cannot tell that it is reading, a long start-up may be asking too
	}
	return s, KeepWaiting
}
