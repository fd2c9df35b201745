//go:build !linux

package tty

import (
	"os"

	"github.com/creack/pty"
)

// OpenPTY returns the master and the slave of a new pty, both blocking.
func OpenPTY() (master, slave *os.File, err error) { return pty.Open() }
