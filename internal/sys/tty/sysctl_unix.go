//go:build linux || darwin

package tty

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
)

// This file makes sense of what macOS's sysctl says about processes. The calls themselves are in
// sysctl_darwin.go, and sysctl_linux.go imitates them, so that all of this is tested on Linux too.

// A kinfo is the part of a kinfo_proc record that we use.
type kinfo struct {
	pid, parent, group int
	device             uint64 // its controlling terminal, or 0
	front              int    // that terminal's foreground group
	zombie, stopped    bool
	name               string // at most 16 bytes
}

// procArgs is how a process was started.
type procArgs struct {
	path      string // as it was given to exec
	args, env []string
}

// decodeProcArgs reads the value of kern.procargs2: the number of arguments as a 32-bit integer, the
// program's path, NULs for alignment, the arguments, and the environment. Each string ends in a NUL.
func decodeProcArgs(raw []byte) procArgs {
	const countSize = 4
	if len(raw) < countSize {
		return procArgs{}
	}
	path, rest, _ := strings.Cut(string(raw[countSize:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(uint64(binary.NativeEndian.Uint32(raw)), uint64(len(words)))
	args, env := words[:count], words[count:]

	// A program that sets its title blanks its other arguments.
	for len(args) > 0 && args[len(args)-1] == "" {
		args = args[:len(args)-1]
	}
	return procArgs{path: path, args: args, env: env}
}

func (a procArgs) restricted() bool {
	return len(a.args) > 0 && !strings.Contains(strings.Join(a.env, ""), "=")
}

// jobOf picks the foreground job out of the processes on one terminal.
func jobOf(onTerminal []kinfo, rawArgs func(pid int) []byte) []Process {
	var job []Process
	var group int
	for _, p := range onTerminal {
		if p.zombie || p.group != p.front {
			continue
		}
		args := decodeProcArgs(rawArgs(p.pid)).args
		if len(args) == 0 {
			args = []string{p.name} // all that is shown of another user's process, such as sudo or login
		}
		job = append(job, newProcess(p.pid, args))
		group = p.group
	}
	return leaderFirst(job, group)
}

func sysctlJob(path string) []Process {
	device, ok := deviceAt(path)
	if !ok {
		return nil
	}
	return jobOf(kinfoOnTerminal(device), rawProcArgs)
}

func sysctlEnviron(pid int) []string { return decodeProcArgs(rawProcArgs(pid)).env }

func sysctlExecutable(p Process) string {
	path := decodeProcArgs(rawProcArgs(p.PID)).path
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimPrefix(p.Args[0], "-")
}

func sysctlAncestry(first int) []Ancestor {
	var line []Ancestor
	for pid := first; pid > 0 && len(line) < maxAncestors; {
		p, ok := kinfoOf(pid)
		if !ok {
			break
		}
		line = append(line, Ancestor{PID: pid, TTY: devicePath(p.device)})
		pid = p.parent
	}
	return line
}

func sysctlChildTerminal(pid int) string {
	parent, ok := kinfoOf(pid)
	if !ok {
		return ""
	}
	for _, p := range kinfoOfAll() {
		if p.parent == pid && p.device != 0 && p.device != parent.device {
			return devicePath(p.device)
		}
	}
	return ""
}

// Jobs lists the jobs that the shell with this pid has on the terminal at path, apart from the one in front.
func Jobs(path string, shell int) (jobs []Job) {
	device, ok := deviceAt(path)
	if !ok {
		return nil
	}
	for _, p := range kinfoOnTerminal(device) {
		listed := slices.ContainsFunc(jobs, func(j Job) bool { return j.Group == p.group })
		if p.parent == shell && p.group != shell && p.group != p.front && !p.zombie && !listed {
			jobs = append(jobs, Job{Group: p.group, Name: p.name, Stopped: p.stopped})
		}
	}
	return jobs
}

// BackgroundGroups returns the process groups, other than the one in front on the terminal at path, in which one of these programs is running.
func BackgroundGroups(path string, programs []string) (groups []int) {
	device, ok := deviceAt(path)
	if !ok {
		return nil
	}
	for _, p := range kinfoOnTerminal(device) {
		if p.group != p.front && !p.zombie && !p.stopped && slices.Contains(programs, p.name) {
			groups = append(groups, p.group)
		}
	}
	return groups
}
