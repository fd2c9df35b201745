package tty

import (
	"cmp"
	"slices"
	"strings"
)

// wrapperTitles are those of Kiro CLI under each of its names. From the user's startup file, it
// replaces the shell with a program that runs the shell again on a pty of its own, and passes all on.
var wrapperTitles = []string{"(kiro-cli-term)", "(qterm)", "(cwterm)", "(figterm)"}

// wrappedTerminal returns the path of the terminal behind such a wrapper, or "".
func wrappedTerminal(front Front) string {
	if len(front.Job) == 0 {
		return ""
	}
	wrapper := front.Job[0]
	if !slices.ContainsFunc(wrapperTitles, func(end string) bool { return strings.Contains(wrapper.Args[0], " "+end) }) {
		return ""
	}
	return childTerminal(wrapper.PID)
}

// Inner returns the terminal that the shell at path prints to. That is path itself, unless
// a wrapper such as Kiro CLI runs the shell on a pty of its own. pid is as for Inspect.
func Inner(path string, pid int) string {
	return cmp.Or(wrappedTerminal(foreground(path, pid)), path)
}
