//go:build darwin || (linux && psonly)

package tty

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// This file is all that macOS shows of a job. The psonly tag lets tests hold Linux to the same.

func foreground(path string, _ int) Front { return Front{Job: psJob(path)} }

// inherited is false for Apple's own shells, whose environment the kernel hides.
func inherited(pid int, entry string) bool { return psInherited("-E", pid, entry) }

func ancestry() []Ancestor { return psAncestry() }

// readsTerminal cannot see descriptors. But a shell at the end of a pipe does not lead
// its group, and Apple's sh is bash, which has a line editor whenever it prompts.
func readsTerminal(p Process) bool {
	group, err := unix.Getpgid(p.PID)
	return err == nil && group == p.PID && p.Name() != "sh"
}

// managerFolders are where Homebrew and MacPorts put shells. A desktop client's PATH has none of them.
var managerFolders = []string{"/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"}

func executable(p Process) string {
	name := strings.TrimPrefix(p.Args[0], "-")
	at := slices.IndexFunc(managerFolders, func(folder string) bool {
		_, err := exec.LookPath(filepath.Join(folder, name))
		return err == nil
	})
	if at < 0 || strings.Contains(name, "/") {
		return name
	}
	return filepath.Join(managerFolders[at], name)
}
