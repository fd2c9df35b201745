//go:build linux || darwin

package tty

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// LastInput returns when a program last read from the terminal at path, as w shows it, or zero.
// On macOS that is when the read started, whether or not a key came.
func LastInput(path string) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Atim.Unix())
}

// LastOutput returns a time after which nothing has been written to the terminal at path so far, or zero.
// On Linux that can be in the future, since it notes only the first write in each period of 8 seconds.
func LastOutput(path string) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return time.Time{}
	}
	seconds, nanoseconds := stat.Mtim.Unix()
	if runtime.GOOS == "linux" {
		return time.Unix((seconds|7)+1, 0)
	}
	return time.Unix(seconds, nanoseconds)
}
