//go:build !linux

package ptypair

import (
	"os"

	"github.com/creack/pty"
)

func open() (master, slave *os.File, err error) { return pty.Open() }
