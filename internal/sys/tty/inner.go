package tty

import "cmp"

// Inner returns the terminal that the shell at path prints to. That is path itself, unless
// a wrapper such as Kiro CLI runs the shell on a pty of its own. pid is as for Inspect.
func Inner(path string, pid int) string {
	return cmp.Or(wrappedTerminal(foreground(path, pid)), path)
}
