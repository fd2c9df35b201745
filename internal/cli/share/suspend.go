package share

import (
	"path/filepath"

	"github.com/gofrs/flock"

	"termbridge/internal/files/home"
	"termbridge/internal/sys/daemon"
)

func suspendLock(dirs home.Dirs) string { return filepath.Join(dirs.State, "no-share.lock") }

// Suspend keeps new terminals from being shared, until resume is called or this process ends.
func Suspend(dirs home.Dirs) (resume func()) {
	lock := flock.New(suspendLock(dirs))
	_, _ = lock.TryLock()              // without a state folder, nothing has ever been shared
	return func() { _ = lock.Close() } // nothing was written
}

// suspended reports whether doctor is opening a terminal, which must stay unshared so that it can try the tap there.
func suspended(dirs home.Dirs) bool { return daemon.Locked(suspendLock(dirs)) }
