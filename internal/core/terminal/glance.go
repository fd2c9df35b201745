package terminal

import "context"

type glanceKey struct{}

// Glancing marks requests that are made in passing, for news, and mostly find none. A View answers them from what it
// has recorded, though that may lack something, and asks the terminal program only after a sign of change.
func Glancing(ctx context.Context) context.Context { return context.WithValue(ctx, glanceKey{}, true) }

// IsGlance reports whether ctx comes from Glancing.
func IsGlance(ctx context.Context) bool { return ctx.Value(glanceKey{}) != nil }
