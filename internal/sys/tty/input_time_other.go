//go:build !linux && !darwin

package tty

import "time"

// LastInput is zero where terminals are not files.
func LastInput(string) time.Time { return time.Time{} }

// LastOutput is zero too.
func LastOutput(string) time.Time { return time.Time{} }
