//go:build unix

package holder

import (
	"errors"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// silent reports whether a connection is open, with nothing to read.
func silent(conn net.Conn) bool {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	var peeked error
	return err == nil && raw.Control(func(fd uintptr) {
		_, _, peeked = unix.Recvfrom(int(fd), make([]byte, 1), unix.MSG_PEEK) // Go's sockets never block
	}) == nil && errors.Is(peeked, unix.EAGAIN)
}
