package holder

import (
	"errors"
	"net"
)

var errWindows = errors.New("pty sessions do not work on Windows yet; run termbridge under WSL")

func listen(folder) (net.Listener, error) { return nil, errWindows }

func dial(folder) (net.Conn, error) { return nil, errWindows }
