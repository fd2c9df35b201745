//go:build unix

package holder

import (
	"errors"
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath is the room in sockaddr_un on macOS. Linux has four bytes more.
const maxSocketPath = 103

func listen(f folder) (net.Listener, error) {
	listener, err := withSocketPath(f, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false) // it may know only a link that is gone
	if err := os.Chmod(f.file(socketFile), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func dial(f folder) (net.Conn, error) {
	return withSocketPath(f, func(path string) (net.Conn, error) { return net.DialTimeout("unix", path, replyTimeout) })
}

// withSocketPath calls use with a path to the folder's socket that fits in an address:
// if need be, through a link in a private temporary folder.
func withSocketPath[T any](f folder, use func(path string) (T, error)) (none T, err error) {
	if path := f.file(socketFile); len(path) <= maxSocketPath {
		return use(path)
	}
	dir, err := os.MkdirTemp("/tmp", "termbridge") // TMPDIR can be too long itself
	if err != nil {
		if dir, err = os.MkdirTemp("", "termbridge"); err != nil {
			return none, err
		}
	}
	defer func() { _ = os.RemoveAll(dir) }() // at worst a link is left
	link := filepath.Join(dir, "s")
	if err := os.Symlink(string(f), link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, socketFile))
}
