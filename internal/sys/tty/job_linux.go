//go:build !macview

package tty

import (
	"os"
	"slices"
	"strings"
)

func foreground(path string, pid int) Front {
	device, ok := deviceAt(path)
	if !ok {
		return Front{}
	}
	var members []proc
	known, ok := readProc(pid)
	if ok = ok && known.device == device; ok {
		members = walkJob(known)
	}
	if len(members) == 0 {
		members = scanJob(device)
	}
	if len(members) == 0 {
		if leader, seen := readProc(known.front); ok && seen && leader.dead() {
			return Front{Input: Working} // the job has ended, and its shell has yet to notice
		}
		return Front{}
	}
	front := Front{Input: jobInput(members, device)}
	for _, p := range members {
		front.Job = append(front.Job, p.process())
	}
	front.Job = leaderFirst(front.Job, members[0].group)
	front.Cwd, _ = os.Readlink(procDir(front.Job[0].PID) + "/cwd") // another user's stays unknown
	return front
}

// readsTerminal looks for a script: a file or a pipe as the shell's input, or from
// descriptor 10 up, where it parks that input during a redirection.
func readsTerminal(p Process) bool {
	for _, fd := range []string{"0", "10", "11", "12"} {
		if input, err := os.Readlink(procDir(p.PID) + "/fd/" + fd); err == nil && !strings.HasPrefix(input, "/dev/") {
			return false
		}
	}
	return true
}

func executable(p Process) string {
	if path, err := os.Readlink(procDir(p.PID) + "/exe"); err == nil {
		return path
	}
	return strings.TrimPrefix(p.Args[0], "-")
}

// walkJob finds the foreground job through the kernel's lists of children. It misses
// a member whose parent has died, as that one now hangs under init.
func walkJob(known proc) []proc {
	group := known.front
	leader, alive := known, true
	if group != known.pid {
		leader, alive = readProc(group)
	}
	// The members are the leader, the rest of its pipeline, and what those have started.
	root, follow := leader, func(p proc) bool { return p.group == group }
	switch {
	case !alive: // as in "echo | less"; any shell in the session may have started it
		root, alive = readProc(known.session)
		follow = func(p proc) bool { return p.session == known.session }
	case leader.pid != leader.session:
		root, alive = readProc(leader.parent)
	}
	if !alive {
		return nil
	}
	var members []proc
	for queue := []proc{root}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if p.group == group && !p.dead() {
			members = append(members, p)
		}
		children, ok := p.children()
		if !ok && p.pid == root.pid {
			return nil
		}
		queue = append(queue, slices.DeleteFunc(children, func(child proc) bool { return !follow(child) })...)
	}
	return members
}

// scanJob finds the foreground job by looking at every process.
func scanJob(device uint64) []proc {
	return slices.DeleteFunc(allProcs(), func(p proc) bool { return p.device != device || p.group != p.front || p.dead() })
}

func environ(pid int) []string {
	text, _ := readText(procDir(pid)+"/environ", maxProcFile) // what cannot be read holds nothing
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

func restricted(int) bool { return false }

func ancestry(first int) []Ancestor {
	var line []Ancestor
	for p, ok := readProc(first); ok && len(line) < maxAncestors; p, ok = readProc(p.parent) {
		line = append(line, Ancestor{PID: p.pid, TTY: devicePath(p.device)})
	}
	return line
}

func childTerminal(pid int) string {
	parent, _ := readProc(pid) // one that has gone has no children
	children, ok := parent.children()
	if !ok {
		children = allProcs()
	}
	for _, p := range children {
		if p.parent == pid && p.device != 0 && p.device != parent.device {
			return devicePath(p.device)
		}
	}
	return ""
}
