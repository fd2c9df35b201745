//go:build unix

package holder

import (
	"net"

	"termbridge/internal/sys/daemon"
)

func listen(f folder) (net.Listener, error) { return daemon.Listen(f.socket()) }

func dial(f folder) (net.Conn, error) { return daemon.Dial(f.socket(), replyTimeout) }
