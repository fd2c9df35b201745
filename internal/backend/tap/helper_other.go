//go:build !linux && !darwin

package tap

import "errors"

// Main is the helper process, which needs a Unix pty.
func Main([]string) error { return errors.ErrUnsupported }
