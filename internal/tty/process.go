package tty

import (
	"os"
	"strconv"
	"strings"
)

// ReadsTerminal reports whether a plain shell may be reading its commands from a terminal. One that
// reads a script has a file or a pipe as its input, or from descriptor 10 up, where it parks
// that input during a redirection. Only Linux can say no.
func ReadsTerminal(pid int) bool {
	dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
	for _, fd := range []string{"0", "10", "11", "12"} {
		if input, err := os.Readlink(dir + fd); err == nil && !strings.HasPrefix(input, "/dev/") {
			return false
		}
	}
	return true
}

// Executable returns a path or a name that starts the same program as p.
func Executable(p Process) string {
	if path, err := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/exe"); err == nil {
		return path
	}
	return strings.TrimPrefix(p.Args[0], "-")
}
