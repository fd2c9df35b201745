package tty

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// An entry is a process in a snapshot of them all.
type entry struct {
	pid, parent int
	name        string
}

func snapshot() (all []entry) {
	handle, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	p := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(handle, &p); err == nil; err = windows.Process32Next(handle, &p) {
		name := strings.TrimSuffix(strings.ToLower(windows.UTF16ToString(p.ExeFile[:])), ".exe")
		all = append(all, entry{int(p.ProcessID), int(p.ParentProcessID), name})
	}
	return all
}

// born returns when a process started, or 0. A process keeps its parent's id after that
// has gone to another, so only their ages tell a true parent.
func born(pid int) int64 {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var created, unused windows.Filetime
	if windows.GetProcessTimes(handle, &created, &unused, &unused, &unused) != nil {
		return 0
	}
	return created.Nanoseconds()
}

// descend follows the youngest child from pid down, for as long as that is a cmd, as for a batch file.
func descend(pid int) (line []entry) {
	all := snapshot()
	for range maxAncestors {
		youngest, latest := entry{}, born(pid)
		for _, p := range all {
			if p.parent != pid || p.name == "conhost" {
				continue
			}
			if at := born(p.pid); at >= latest {
				youngest, latest = p, at
			}
		}
		if youngest.pid == 0 {
			break
		}
		line = append(line, youngest)
		if youngest.name != "cmd" {
			break
		}
		pid = youngest.pid
	}
	return line
}

// foreground names the shell's youngest child, since a console has no foreground job.
// A cmd in between says less than what it is running.
func foreground(_ string, pid int) Front {
	line := descend(pid)
	if len(line) == 0 {
		return Front{}
	}
	return Front{Child: line[len(line)-1].name}
}

func ancestry(first int) (line []Ancestor) {
	parents := map[int]int{}
	for _, p := range snapshot() {
		parents[p.pid] = p.parent
	}
	for pid := first; len(line) < maxAncestors; pid = parents[pid] {
		line = append(line, Ancestor{PID: pid})
		if at := born(parents[pid]); at == 0 || at > born(pid) {
			break
		}
	}
	return line
}
