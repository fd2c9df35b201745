package terminal

import (
	"context"

	"termbridge/internal/core/signals"
)

// A Signalling terminal tells the person what the agent is doing, also while no call is under way.
type Signalling interface {
	// Signal fails where an earlier release keeps the session.
	Signal(ctx context.Context, n signals.Notice) error
}
