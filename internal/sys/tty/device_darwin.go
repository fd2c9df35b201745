package tty

import "golang.org/x/sys/unix"

// The ioctl requests that read and change a terminal's settings.
const GetTermios, SetTermios = unix.TIOCGETA, unix.TIOCSETA

const fionread = 0x4004667f // _IOR('f', 127, int) in <sys/filio.h>, which x/sys does not export

func countInput(fd int) (int, error) { return unix.IoctlGetInt(fd, fionread) }

func flushInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }
