//go:build !unix

package holder

import "net"

// silent cannot look into a named pipe.
func silent(net.Conn) bool { return false }
