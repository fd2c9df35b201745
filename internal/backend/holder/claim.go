package holder

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// claimTimeout outlasts the moment for which a client holds the lock to see whether it is free.
const claimTimeout = 250 * time.Millisecond

// claim makes this process the holder of the session's folder, and listens. It returns ErrTaken if there is one.
func (s *session) claim() error {
	if err := os.MkdirAll(string(s.folder), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), claimTimeout)
	defer cancel()
	// A folder with a lock and no pid would pass for that of an ended session.
	if !s.folder.held() {
		if err := os.WriteFile(s.folder.file(pidFile), []byte(strconv.Itoa(s.info.Holder)), 0o600); err != nil {
			return err
		}
	}
	lock := flock.New(s.folder.file(lockFile))
	if _, err := lock.TryLockContext(ctx, lockPoll); ctx.Err() != nil && !lock.Locked() {
		return ErrTaken
	} else if err != nil {
		return err
	}
	_ = os.Remove(s.folder.socket()) // a holder that was killed has left it
	err := os.WriteFile(s.folder.file(pidFile), []byte(strconv.Itoa(s.info.Holder)), 0o600)
	var listener net.Listener
	if err == nil {
		listener, err = listen(s.folder)
	}
	if err != nil {
		return errors.Join(err, lock.Close())
	}
	s.lock, s.listener = lock, listener
	return nil
}

// unclaim lets go of the folder. Whatever fails here, the system or the next holder cleans up.
func (s *session) unclaim() {
	if s.folder.recordedPID() == s.info.Holder {
		_ = errors.Join(os.Remove(s.folder.socket()), os.Remove(s.folder.file(attendedFile)))
	}
	_ = errors.Join(s.listener.Close(), s.lock.Close())
}

// restore makes the session's files again if they have been deleted, so that its shell can go on being used. It needs s.mu.
func (s *session) restore() {
	intact := exists(s.folder.socket()) && exists(s.folder.file(lockFile)) && exists(s.folder.file(pidFile))
	if intact || s.lock == nil || s.hasEnded() {
		return
	}
	listener := s.listener
	_ = s.lock.Close() // nothing was written
	if s.claim() != nil {
		return // the next request tries again
	}
	_ = listener.Close() // nobody can reach it
	s.startAccepting()
	_ = s.info.Hook.StartHistory() // the hook records nothing without its files
	s.attachmentsChanged()
	if s.transcript != nil {
		s.transcript.Restore()
	}
	if s.pane != nil {
		s.pane.restore()
	}
}
