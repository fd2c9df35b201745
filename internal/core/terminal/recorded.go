package terminal

import "context"

type recordedOnlyKey struct{}

// RecordedOnly marks requests that are made in passing, for news, and mostly find none. A View answers them from what it
// has recorded, though that may lack something, and asks the terminal program only after a sign of change.
func RecordedOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, recordedOnlyKey{}, true)
}

// IsRecordedOnly reports whether ctx comes from RecordedOnly.
func IsRecordedOnly(ctx context.Context) bool { return ctx.Value(recordedOnlyKey{}) != nil }
