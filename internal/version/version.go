// Package version holds the one version that the binary and every package carry.
package version

// Number is the release. A build may replace it with -ldflags "-X termbridge/internal/version.Number=...".
var Number = "0.1.0"
