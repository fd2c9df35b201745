package session

import (
	"context"
	"time"

	"termbridge/internal/tty"
)

const (
	// settleLimit is how long a shell may take between a command's end and its prompt.
	settleLimit = 3 * time.Second
	// questionDelay is how long start-up must sit on the keyboard before that counts as a question.
	questionDelay = 500 * time.Millisecond
	// longestLook is the most that one look adds toward either. What a slower one saw may be out of date.
	longestLook = 100 * time.Millisecond
)

// settle looks until no shell is on its way to a prompt. A new session's start-up may take until the deadline.
func (s *session) settle(ctx context.Context, deadline time.Time) (seat, error) {
	start := time.Now()
	var waited, asking time.Duration
	for pause, last := 200*time.Microsecond, start; ; pause = min(2*pause, 25*time.Millisecond) {
		t, err := s.look(ctx)
		if err != nil || t.occupant != settling {
			return t, err
		}
		step := min(time.Since(last), longestLook)
		last, waited, asking = time.Now(), waited+step, asking+step
		if input := t.front.Input; input != tty.Reading && input != tty.Polling {
			asking = 0
		}
		if s.starting(t) && time.Until(deadline) > settleLimit {
			waited = 0
		}
		// Where the system cannot tell that it is reading, a long start-up may be asking too.
		mayBeAsking := asking > questionDelay || t.front.Input == tty.Unknown && time.Since(start) >= settleLimit
		if max(waited, asking) > settleLimit || mayBeAsking && s.showsQuestion(ctx, t) {
			t.occupant = program
			return t, nil
		}
		if _, err := s.next(ctx, t.Shell.Seq, pause); err != nil {
			return t, err
		}
	}
}

// showsQuestion tells a question from a prompt whose report is still on its way, ahead of its text.
func (s *session) showsQuestion(ctx context.Context, t seat) bool {
	if sleep(ctx, s.Poll) != nil {
		return false
	}
	screen, err := s.term.Screen(ctx)
	if err != nil || !behindText(screen) {
		return false
	}
	st, err := s.status(ctx) // the text may be a prompt that came since the last look
	return err == nil && st.Shell.Seq == t.Shell.Seq
}
