package tty

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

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

// A psProcess is a process's place in the tree. Its tty is a path, or "".
type psProcess struct {
	pid, parent int
	tty         string
}

func psTree() (all []psProcess) {
	for _, row := range ps([]string{"-A"}, "pid", "ppid", "tty") {
		if len(row) != 3 {
			continue
		}
		p := psProcess{pid: number(row[0]), parent: number(row[1])}
		if !strings.HasPrefix(row[2], "?") {
			p.tty = "/dev/" + row[2]
		}
		all = append(all, p)
	}
	return all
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

// number returns 0, which is no pid, for what is not a number.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}
