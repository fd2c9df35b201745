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
	rows := map[int][]string{}
	for _, row := range ps([]string{"-A"}, "pid", "ppid", "tty") {
		if len(row) == 3 {
			rows[number(row[0])] = row
		}
	}
	var line []Ancestor
	for pid := os.Getpid(); pid > 0 && rows[pid] != nil && len(line) < maxAncestors; pid = number(rows[pid][1]) {
		ancestor := Ancestor{PID: pid}
		if name := rows[pid][2]; !strings.HasPrefix(name, "?") {
			ancestor.TTY = "/dev/" + name
		}
		line = append(line, ancestor)
	}
	return line
}
