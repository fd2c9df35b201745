//go:build linux || darwin

package tap

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// waitReadable returns those of the descriptors that can be read, after waiting up to a limit for one.
func waitReadable(limit time.Duration, fds ...int) *unix.FdSet {
	for {
		var set unix.FdSet
		highest := 0
		for _, fd := range fds {
			set.Set(fd)
			highest = max(highest, fd)
		}
		timeout := unix.NsecToTimeval(max(limit, 0).Nanoseconds())
		_, err := unix.Select(highest+1, &set, nil, nil, &timeout)
		if err == nil {
			return &set
		}
		if !errors.Is(err, unix.EINTR) {
			return &unix.FdSet{}
		}
	}
}

// read returns 0 at the end, on an error, and when nothing is there.
func read(fd int, p []byte) int {
	for {
		n, err := unix.Read(fd, p)
		if !errors.Is(err, unix.EINTR) {
			return max(n, 0)
		}
	}
}

// writable reports whether a terminal is ready for output.
func writable(fd int) bool {
	var set unix.FdSet
	set.Set(fd)
	n, _ := unix.Select(fd+1, nil, &set, nil, &unix.Timeval{})
	return n > 0
}
