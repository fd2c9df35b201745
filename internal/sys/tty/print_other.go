//go:build !linux && !darwin

package tty

import "errors"

// Print is not possible where a terminal has no device.
func Print(string, string) error { return errors.ErrUnsupported }

// Full is never why Print fails here.
func Full(error) bool { return false }

// SessionLeader is not known here.
func SessionLeader(int) int { return 0 }
