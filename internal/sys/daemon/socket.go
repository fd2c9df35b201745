package daemon

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// maxSocketPath is the room in sockaddr_un on macOS. Linux has four bytes more.
const maxSocketPath = 103

// Listen makes an owner-only Unix socket at a path of any length. Closing it leaves the file.
func Listen(socket string) (net.Listener, error) {
	listener, err := withSocketPath(socket, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // it may know only a link that is gone
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Dial connects to a socket that Listen made.
func Dial(socket string, timeout time.Duration) (net.Conn, error) {
	return withSocketPath(socket, func(path string) (net.Conn, error) { return net.DialTimeout("unix", path, timeout) })
}

// withSocketPath calls use with a path to the socket that fits in an address:
// if need be, through a link in a private temporary folder.
func withSocketPath[T any](socket string, use func(path string) (T, error)) (none T, err error) {
	if len(socket) <= maxSocketPath {
		return use(socket)
	}
	dir, err := os.MkdirTemp("/tmp", "termbridge") // TMPDIR can be too long itself
	if err != nil {
		if dir, err = os.MkdirTemp("", "termbridge"); err != nil {
			return none, err
		}
	}
	defer func() { _ = os.RemoveAll(dir) }() // at worst a link is left
	link := filepath.Join(dir, "s")
	if err := os.Symlink(filepath.Dir(socket), link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, filepath.Base(socket)))
}
