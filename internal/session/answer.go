package session

import (
	"context"
	"time"

	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

const (
	// answerLimit is how long a shell at its prompt may take to answer a key or a line of ours.
	answerLimit = 5 * time.Second
	// slowAnswerLimit is the same for one that is seen not to be back at the keyboard.
	slowAnswerLimit = 20 * time.Second
)

// awaitStatus follows the reports until ok accepts one, the session closes, or the time is up.
func (s *session) awaitStatus(ctx context.Context, st terminal.Status, limit time.Duration, ok func(terminal.Status) bool) (terminal.Status, error) {
	deadline := time.Now().Add(limit)
	for !ok(st) && !st.Closed && time.Now().Before(deadline) {
		next, err := s.next(ctx, st.Shell.Seq, time.Until(deadline))
		if err != nil {
			return st, err
		}
		st = next
	}
	return st, nil
}

// awaitAnswer is awaitStatus after keys went to the shell at t. Past the limit it goes on while that
// shell is at work, since silence then says only that the machine is loaded.
func (s *session) awaitAnswer(ctx context.Context, t seat, limit time.Duration, ok func(terminal.Status) bool) (terminal.Status, error) {
	latest := time.Now().Add(slowAnswerLimit)
	st, err := s.awaitStatus(ctx, t.Status, limit, ok)
	for working := true; working && err == nil && !ok(st) && !st.Closed && time.Now().Before(latest); {
		front, _ := s.term.Front(ctx) // what cannot be seen is not at work
		working = front.Input == tty.Working && len(front.Job) > 0 && front.Job[0].PID == t.pid()
		st, err = s.awaitStatus(ctx, st, lookGap, ok) // it may have answered just before the look
	}
	return st, err
}
