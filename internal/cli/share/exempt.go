package share

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"termbridge/internal/backend/pane"
	"termbridge/internal/files/home"
)

func suspendLock(dirs home.Dirs) string { return filepath.Join(dirs.State, "no-share.lock") }

// Suspend keeps new terminals from being shared, until resume is called or this process ends.
func Suspend(dirs home.Dirs) (resume func()) {
	lock := flock.New(suspendLock(dirs))
	_, _ = lock.TryLock()              // without a state folder, nothing has ever been shared
	return func() { _ = lock.Close() } // nothing was written
}

// exempt reports whether termbridge itself opened this terminal, for doctor or for the agent. Such a
// terminal must stay unshared, so that termbridge can type in it and close it again.
func exempt(ctx context.Context, dirs home.Dirs) bool {
	lock := flock.New(suspendLock(dirs), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close() // nothing was written
	if err == nil && !free {
		return true
	}
	_, id, inPane := strings.Cut(os.Getenv("ITERM_SESSION_ID"), ":")
	return inPane && pane.OpenedForAgent(ctx, dirs.Panes(), id)
}
