package pane

import (
	"context"
	"path/filepath"
	"time"
)

// openPatience is how long a starting shell waits for a server that is opening some pane, perhaps its own.
// A busy terminal takes seconds to answer; one that shows a dialog must not hold up the user's shell for good.
const openPatience = 10 * time.Second

// OpenedForAgent reports whether termbridge opened the pane with this id. It is for that pane's own startup files.
func OpenedForAgent(ctx context.Context, root, id string) bool {
	if !isPaneID(id) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, openPatience)
	defer cancel()
	if unlock, err := folder(root).lock(ctx); err == nil {
		unlock()
	}
	return !folder(filepath.Join(root, id)).record().Born.IsZero()
}
