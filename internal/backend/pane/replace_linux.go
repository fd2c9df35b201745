package pane

import (
	"os"

	"golang.org/x/sys/unix"
)

// replaceFile is os.Rename. ext4 starts to write out a file that is renamed over
// another, which takes a sixth of a quick call. It does not for an exchange.
func replaceFile(from, to string) error {
	if unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(from, to) // there is nothing to replace yet, or the file system has no exchange
	}
	return os.Remove(from)
}
