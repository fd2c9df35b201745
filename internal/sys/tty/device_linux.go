package tty

import "golang.org/x/sys/unix"

// The ioctl requests that read and change a terminal's settings.
const GetTermios, SetTermios = unix.TCGETS, unix.TCSETS

func countInput(fd int) (int, error) {
	// Linux moves typed bytes to the input queue in the background. A poll waits for that, and the count does not.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	return unix.IoctlGetInt(fd, unix.TIOCINQ)
}

func flushInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }
