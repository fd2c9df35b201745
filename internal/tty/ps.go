package tty

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file is the macOS route. It has no build tag, so that Linux's ps tests it.

// psLimit is far more than ps needs, and short enough that a stuck one cannot hold a call up.
const psLimit = 2 * time.Second

// ps returns the words of each line that ps prints for these columns; nothing if it fails.
func ps(selection []string, columns ...string) [][]string {
	args := append([]string{"-ww"}, selection...)
	for _, column := range columns {
		args = append(args, "-o", column+"=") // one each: to BSD, all that follows "=" is the heading
	}
	ctx, cancel := context.WithTimeout(context.Background(), psLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/ps", args...)
	cmd.Env = []string{"LC_CTYPE=UTF-8"} // the user's COLUMNS would cut lines short
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	var rows [][]string
	for line := range strings.Lines(string(out)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

func psJob(path string) []Process {
	name, ok := strings.CutPrefix(path, "/dev/")
	if !ok {
		return nil
	}
	return parseJob(ps([]string{"-t", name}, "pid", "pgid", "tpgid", "stat", "args"))
}

func parseJob(rows [][]string) []Process {
	var job []Process
	var group int
	for _, row := range rows {
		if len(row) < 5 || row[1] != row[2] || strings.HasPrefix(row[3], "Z") {
			continue
		}
		if pid := number(row[0]); pid > 0 {
			job, group = append(job, newProcess(pid, rejoinPath(row[4:]))), number(row[1])
		}
	}
	leaderFirst(job, group)
	return job
}

// rejoinPath mends a program's path that has spaces in it, which ps prints as it does those between arguments.
func rejoinPath(args []string) []string {
	if !strings.HasPrefix(args[0], "/") {
		return args
	}
	for n := 1; n <= min(len(args), maxArgs); n++ {
		path := strings.Join(args[:n], " ")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return append([]string{path}, args[n:]...)
		}
	}
	return args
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

// number returns 0, which is no pid, for what is not a number.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}
