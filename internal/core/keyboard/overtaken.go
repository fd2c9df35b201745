package keyboard

import (
	"context"
	"strings"

	"termbridge/internal/core/decide"
)

// takeBack is for the hook's keys when the user's Enter came just ahead of them. A tty that was not yet editing
// lines has not erased them, and the user's program would read them. The hook holds that program back meanwhile.
func (t *Turn) takeBack(ctx context.Context, seen decide.Observation, keys string) error {
	device := seen.Front.Device
	if !seen.Kind.Traits().AwaitsKey || t.monitor.System.Unread(device) < len(keys) {
		return nil
	}
	theirs := strings.Replace(t.monitor.System.TakeUnread(device), keys, "", 1)
	if theirs == "" {
		return nil
	}
	return t.write(ctx, nil, theirs)
}
