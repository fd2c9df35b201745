//go:build linux || darwin

package tty

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// printLimit bounds the wait for a terminal that takes only part of a text, and then stops reading.
const printLimit = time.Second

// Print sends text to the terminal at path, as output. It does not wait for a terminal that has stopped reading,
// but it finishes what it has begun, since half of an escape sequence would swallow what follows.
func Print(path, text string) error {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	for rest, deadline := []byte(text), time.Now().Add(printLimit); len(rest) > 0; {
		n, err := unix.Write(fd, rest)
		switch {
		case err == nil:
			rest = rest[n:]
		case !errors.Is(err, unix.EAGAIN) || len(rest) == len(text):
			return err
		case time.Now().After(deadline):
			return os.ErrDeadlineExceeded
		default:
			time.Sleep(time.Millisecond) // macOS cannot poll a terminal device
		}
	}
	return nil
}

// Full reports whether Print wrote nothing because the terminal has stopped reading for now.
func Full(err error) bool { return errors.Is(err, unix.EAGAIN) }

// SessionLeader returns the process that was started on the terminal of another, or 0 if that other has ended.
func SessionLeader(pid int) int {
	leader, err := unix.Getsid(pid)
	if err != nil || pid <= 0 {
		return 0
	}
	return leader
}
