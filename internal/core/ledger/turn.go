package ledger

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"termbridge/internal/core/terminal"
)

// lockRetry is how often a file lock is tried. A blocking lock could not be cancelled.
const lockRetry = 2 * time.Millisecond

// TakeTurn waits for the right to type at the prompt: first among this server's calls, then among
// servers. A free turn is taken even if ctx has expired, so that a call with no time to wait still runs.
func (b *Book) TakeTurn(ctx context.Context) (release func(), err error) {
	select {
	case b.turn <- struct{}{}:
	default:
		select {
		case b.turn <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	// Whoever holds "next" goes next, so a busy server cannot starve the other.
	var unlock func()
	leaveQueue, err := b.lock(ctx, "next")
	if err == nil {
		unlock, err = b.lock(ctx, "turn")
		leaveQueue()
	}
	if err != nil {
		<-b.turn
		return nil, err
	}
	return func() {
		unlock()
		<-b.turn
	}, nil
}

func (b *Book) lock(ctx context.Context, name string) (unlock func(), err error) {
	l := flock.New(filepath.Join(b.session.Dir, name+".lock"))
	locked, err := l.TryLock()
	if err == nil && !locked {
		_, err = l.TryLockContext(ctx, lockRetry)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, terminal.ErrClosed // its folder has been cleared away
	case err != nil && ctx.Err() == nil:
		return nil, b.DiskError(err)
	}
	return func() { _ = l.Unlock() }, err // closing the file frees the lock in any case
}
