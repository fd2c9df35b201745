// Package ptypair opens the two ends of a Unix pty.
package ptypair

import "os"

// Open returns the master and the slave of a new pty, both blocking.
func Open() (master, slave *os.File, err error) { return open() }
