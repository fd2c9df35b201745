package tty

import (
	"os"
	"strconv"
	"strings"
)

// ReadsTerminal reports whether a process's standard input may be a terminal. A shell that
// reads a script from a pipe or a file shows no prompt. Only Linux can say no.
func ReadsTerminal(pid int) bool {
	input, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/0")
	return err != nil || strings.HasPrefix(input, "/dev/pts/") || strings.HasPrefix(input, "/dev/tty")
}

// Executable returns a path or a name that starts the same program as p.
func Executable(p Process) string {
	if path, err := os.Readlink("/proc/" + strconv.Itoa(p.PID) + "/exe"); err == nil {
		return path
	}
	return strings.TrimPrefix(p.Args[0], "-")
}
