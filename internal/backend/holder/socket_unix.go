//go:build unix

package holder

import (
	"net"

	"termbridge/internal/sys/daemon"
)

func listen(f folder) (net.Listener, error) { return daemon.Listen(f.file(socketFile)) }

func dial(f folder) (net.Conn, error) { return daemon.Dial(f.file(socketFile), replyTimeout) }
