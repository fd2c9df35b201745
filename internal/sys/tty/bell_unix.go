//go:build linux || darwin

package tty

import "golang.org/x/sys/unix"

// Ring sends the bell to the terminal at path, as output. It does not wait for a terminal that has stopped reading.
func Ring(path string) error {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	_, err = unix.Write(fd, []byte("\a"))
	return err
}
