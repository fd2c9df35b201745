//go:build !linux

package cli

import "os"

// clientInput leaves stdin blocking: macOS's kqueue misses the end of a named pipe.
func clientInput() (in *os.File, restore func()) { return os.Stdin, func() {} }
