//go:build !linux && !darwin

package tty

import "errors"

// Ring is not possible where a terminal has no device.
func Ring(string) error { return errors.ErrUnsupported }
