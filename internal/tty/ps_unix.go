//go:build linux || darwin

package tty

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// This file is the macOS route. It builds on Linux too, so that Linux's ps tests it.

func psJob(path string) []Process {
	name, ok := strings.CutPrefix(path, "/dev/")
	if !ok {
		return nil
	}
	return parseJob(ps([]string{"-t", name}, "pid", "pgid", "tpgid", "stat", "args"))
}

// psInherited takes the option with which this system's ps adds the environment to the command.
func psInherited(option string, pid int, entry string) bool {
	words := slices.Concat(ps([]string{option, "-p", strconv.Itoa(pid)}, "args")...)
	return strings.Contains(strings.Join(words, " ")+" ", " "+strings.Join(strings.Fields(entry), " ")+" ")
}

func psAncestry() []Ancestor {
	byPID := map[int]psProcess{}
	for _, p := range psTree() {
		byPID[p.pid] = p
	}
	var line []Ancestor
	for p := byPID[os.Getpid()]; p.pid > 0 && len(line) < maxAncestors; p = byPID[p.parent] {
		line = append(line, Ancestor{PID: p.pid, TTY: p.tty})
	}
	return line
}
