//go:build linux || darwin

package tty

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// openDevice opens a terminal without adopting it or waiting for a carrier. It must never be read from.
func openDevice(path string) (int, error) {
	return unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}

// closeFD closes a descriptor that was never written to, so that no error could matter.
func closeFD(fd int) { _ = unix.Close(fd) }

func unlocked(path string) bool {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer closeFD(fd)
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(uintptr(fd), unix.F_GETLK, &lock) == nil && lock.Type == unix.F_UNLCK
}

// ReadModes returns the settings of the terminal at path, or nil if they cannot be read.
func ReadModes(path string) *Modes {
	fd, err := openDevice(path)
	if err != nil {
		return nil
	}
	defer closeFD(fd)
	return ModesOf(uintptr(fd))
}

// ModesOf returns the settings of an open terminal, or nil if they cannot be read.
func ModesOf(fd uintptr) *Modes {
	t, err := unix.IoctlGetTermios(int(fd), GetTermios)
	if err != nil {
		return nil
	}
	return &Modes{
		Canonical: t.Lflag&unix.ICANON != 0,
		Echo:      t.Lflag&unix.ECHO != 0,
		Signals:   t.Lflag&unix.ISIG != 0,
		Output:    t.Oflag&unix.OPOST != 0,
		CRToNL:    t.Iflag&unix.ICRNL != 0,
		NLToCR:    t.Iflag&unix.INLCR != 0,
	}
}

// Size returns the size of the terminal at path, if it can be read and has been set.
func Size(path string) (cols, rows int, ok bool) {
	fd, err := openDevice(path)
	if err != nil {
		return 0, 0, false
	}
	defer closeFD(fd)
	size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return 0, 0, false
	}
	return int(size.Col), int(size.Row), true
}

// Unread returns how many typed bytes are waiting for a program to read them from the terminal
// at path. In canonical mode only complete lines count.
func Unread(path string) (int, error) {
	fd, err := openDevice(path)
	if err != nil {
		return 0, fmt.Errorf("opening %s: %w", path, err)
	}
	defer closeFD(fd)
	count, err := countInput(fd)
	if err != nil {
		return 0, fmt.Errorf("counting the input of %s: %w", path, err)
	}
	return count, nil
}

// TakeUnread reads the bytes that Unread counts, and leaves an unfinished line where it is.
func TakeUnread(path string) (taken []byte) {
	fd, err := openDevice(path)
	if err != nil {
		return nil
	}
	defer closeFD(fd)
	for line := make([]byte, 4096); ; {
		n, _ := unix.Read(fd, line) // it fails once there is no more
		if n <= 0 {
			return taken
		}
		taken = append(taken, line[:n]...)
	}
}

// Withdraw discards all input that no program has read from the terminal at path. That includes
// an unfinished line, and whatever the person has typed ahead.
func Withdraw(path string) error {
	fd, err := openDevice(path)
	if err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	defer closeFD(fd)
	if err := flushInput(fd); err != nil {
		return fmt.Errorf("discarding the input of %s: %w", path, err)
	}
	return nil
}

// deviceAt returns the number of the character device at path.
func deviceAt(path string) (uint64, bool) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return uint64(uint32(stat.Rdev)), err == nil && stat.Mode&unix.S_IFMT == unix.S_IFCHR
}
