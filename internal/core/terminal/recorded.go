package terminal

import "context"

type recordedOnlyKey struct{}

// RecordedOnly marks the requests that look for news of other sessions after every call, and so must be cheap. A pane
// answers them from its holder, which may lack some text, and asks the terminal program only after a sign of change.
func RecordedOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, recordedOnlyKey{}, true)
}

// IsRecordedOnly reports whether ctx comes from RecordedOnly.
func IsRecordedOnly(ctx context.Context) bool { return ctx.Value(recordedOnlyKey{}) != nil }
