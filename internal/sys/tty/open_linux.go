package tty

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// OpenPTY returns the master and the slave of a new pty, both blocking.
// It does without creack/pty, which has the kernel write the pty's number to a stack address that it
// holds as a uintptr. If the stack moves just then, it reads 0 and opens /dev/pts/0, someone else's terminal.
func OpenPTY() (master, slave *os.File, err error) {
	if master, err = os.OpenFile("/dev/ptmx", os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	fd := int(master.Fd())
	n, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		slave, err = os.OpenFile("/dev/pts/"+strconv.Itoa(int(n)), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		return nil, nil, errors.Join(err, master.Close())
	}
	return master, slave, nil
}
