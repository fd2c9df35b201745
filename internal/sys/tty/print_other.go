//go:build !linux && !darwin

package tty

import "errors"

// Print is not possible where a terminal has no device.
func Print(string, string) error { return errors.ErrUnsupported }
