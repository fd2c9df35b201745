package tty

import "slices"

// Inspect returns the foreground job of the terminal at path. pid is some process on that
// terminal, which saves a search, or 0. Whatever cannot be seen is left zero.
func Inspect(path string, pid int) Front {
	front := foreground(path, pid)
	if inner := wrappedTerminal(front); inner != "" {
		path, front = inner, foreground(inner, 0)
	}
	front.Modes = ReadModes(path)
	if front.Modes != nil {
		front.Device = path
	}
	return front
}

// Inherited reports whether entry, as in "NAME=value", was in the environment that the
// process was started with. What a shell exports shows there only once exec has replaced it.
func Inherited(pid int, entry string) bool {
	return entry != "" && slices.Contains(environ(pid), entry)
}

// Environ returns the environment that a process was started with, or nothing if that cannot be seen.
func Environ(pid int) []string { return environ(pid) }

// Restricted reports whether the system shows a process's arguments but not its environment, as macOS does for Apple's shells.
func Restricted(pid int) bool { return restricted(pid) }

// ReadsTerminal reports whether a shell without a line editor may be reading its commands from the terminal.
func ReadsTerminal(p Process) bool { return readsTerminal(p) }

// Executable returns a path or a name that starts the same program as p.
func Executable(p Process) string { return executable(p) }

// Unlocked reports whether the file exists, and no process has an fcntl lock on it.
func Unlocked(path string) bool { return unlocked(path) }

// An Ancestor is this process, its parent, or one further up.
type Ancestor struct {
	PID int
	TTY string // the path of its controlling terminal, or ""
}

// Ancestry lists a process and those above it, as far as they can be seen.
func Ancestry(pid int) []Ancestor { return ancestry(pid) }

// maxAncestors ends a climb that pids reused along the way have turned into a loop.
const maxAncestors = 256
