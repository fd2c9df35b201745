// Package daemon has what the processes that outlive a server share: how one is
// started, and the owner-only socket that it listens on.
package daemon

import (
	"errors"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// Alive reports whether a process exists. It counts one that may not be signalled, since
// a pane's first is usually root's login.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// Locked reports whether some process has an exclusive flock on a file.
func Locked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close() // nothing was written
	return err == nil && !free
}
