//go:build darwin || (linux && macview)

package tty

import "golang.org/x/sys/unix"

// This file is all that macOS shows of a job. The macview tag lets tests hold Linux to the same.

func foreground(path string, _ int) Front { return Front{Job: sysctlJob(path)} }

// environ is empty for Apple's own shells, whose environment the kernel hides.
func environ(pid int) []string { return sysctlEnviron(pid) }

func restricted(pid int) bool { return decodeProcArgs(rawProcArgs(pid)).restricted() }

func ancestry(pid int) []Ancestor { return sysctlAncestry(pid) }

func executable(p Process) string { return sysctlExecutable(p) }

func childTerminal(pid int) string { return sysctlChildTerminal(pid) }

// readsTerminal cannot see descriptors. But a shell at the end of a pipe does not lead
// its group, and Apple's sh is bash, which has a line editor whenever it prompts.
func readsTerminal(p Process) bool {
	group, err := unix.Getpgid(p.PID)
	return err == nil && group == p.PID && p.Name() != "sh"
}
