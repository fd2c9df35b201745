package monitor

import (
	"context"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// Polling starts quickly, when most things happen, and slows down to this.
const (
	shortestPause = 500 * time.Microsecond
	longestPause  = 25 * time.Millisecond
)

// Sleep returns early, with an error, if ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Poll calls check until it is satisfied or fails, and reports whether that happened within limit.
func Poll(ctx context.Context, limit time.Duration, check func() (bool, error)) (bool, error) {
	return poll(ctx, limit, longestPause, check)
}

func poll(ctx context.Context, limit, longest time.Duration, check func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := shortestPause; ; pause = min(2*pause, longest) {
		ok, err := check()
		if ok || err != nil || !time.Now().Before(deadline) {
			return ok, err
		}
		if err := Sleep(ctx, pause); err != nil {
			return false, err
		}
	}
}

// AwaitScreen reads the screen until ok accepts it or limit has passed, and returns the last read.
func (m *Monitor) AwaitScreen(ctx context.Context, limit time.Duration, ok func(terminal.Screen) bool) (screen terminal.Screen, accepted bool, err error) {
	accepted, err = poll(ctx, limit, max(m.Info().Poll, longestPause), func() (bool, error) {
		var err error
		screen, err = m.Screen(ctx)
		return err == nil && ok(screen), err
	})
	return screen, accepted, err
}

// AwaitStatus follows the shell's reports until ok accepts one, the session closes, or limit has passed.
func (m *Monitor) AwaitStatus(ctx context.Context, st terminal.Status, limit time.Duration, ok func(terminal.Status) bool) (terminal.Status, error) {
	deadline := time.Now().Add(limit)
	for !ok(st) && !st.Closed && time.Now().Before(deadline) {
		next, err := m.Status(ctx, st.Shell.Seq, time.Until(deadline))
		if err != nil {
			return st, err
		}
		st = next
	}
	return st, nil
}

// Lagging reports whether a shell at its prompt has yet to act on keys: it has not read them, or is seen to be at work.
func (m *Monitor) Lagging(front tty.Front) bool {
	return front.Input == tty.Working || m.System.Unread(front.Device) > 0
}

// AwaitAnswer is AwaitStatus after keys went to the shell seen in o. Past the limit it goes on
// while that shell is Lagging, since silence then says only that the machine is loaded.
func (m *Monitor) AwaitAnswer(ctx context.Context, o decide.Observation, limit time.Duration, ok func(terminal.Status) bool) (terminal.Status, error) {
	latest := time.Now().Add(decide.SlowAnswerLimit)
	st, err := m.AwaitStatus(ctx, o.Status, limit, ok)
	for working := true; working && err == nil && !ok(st) && !st.Closed && time.Now().Before(latest); {
		front, _ := m.Front(ctx) // what cannot be seen is not at work
		working = m.Lagging(front) && len(front.Job) > 0 && front.Job[0].PID == o.PID()
		st, err = m.AwaitStatus(ctx, st, decide.LookGap, ok) // it may have answered just before the look
	}
	return st, err
}
