package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"termbridge/internal/terminal"
)

// lockRetry is how often a file lock is tried. A blocking lock could not be cancelled.
const lockRetry = 2 * time.Millisecond

// takeTurn waits for the keyboard until the deadline: first among this server's calls, then among
// servers. The system frees a file lock when its holder dies.
func (s *session) takeTurn(ctx context.Context, deadline time.Time) (release func(), err error) {
	waitCtx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	release, err = s.queue(waitCtx)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, busy(ReasonRunning, s.program(ctx), "Another call has this session. Try again, or use open_session.")
	} else if err == nil && ctx.Err() != nil {
		release()
		return nil, ctx.Err()
	}
	return release, err
}

func (s *session) queue(ctx context.Context) (release func(), err error) {
	select {
	case s.turn <- struct{}{}: // a free turn is taken even when there is no time to wait
	default:
		select {
		case s.turn <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	// Whoever holds "next" goes next, so a busy server cannot starve the other.
	var unlock func()
	leaveQueue, err := s.lock(ctx, "next")
	if err == nil {
		unlock, err = s.lock(ctx, "turn")
		leaveQueue()
	}
	if err != nil {
		<-s.turn
		return nil, err
	}
	return func() { unlock(); <-s.turn }, nil
}

func (s *session) lock(ctx context.Context, name string) (unlock func(), err error) {
	l := flock.New(filepath.Join(s.Dir, name+".lock"))
	locked, err := l.TryLock()
	if err == nil && !locked {
		_, err = l.TryLockContext(ctx, lockRetry)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, terminal.ErrClosed // its folder has been cleared away
	case err != nil && ctx.Err() == nil:
		return nil, s.diskError(err)
	}
	return func() { _ = l.Unlock() }, err // closing the file frees the lock in any case
}

func (s *session) diskError(err error) error {
	return fmt.Errorf("%w; free some space or mend the permissions of %s, then try again", err, s.m.opts.Dirs.State)
}

// program names the job in front, for a refusal.
func (s *session) program(ctx context.Context) string {
	front, _ := s.term.Front(ctx) // the refusal stands without a name
	return front.Program()
}
