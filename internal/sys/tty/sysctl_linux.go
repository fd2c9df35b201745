package tty

import (
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// This file answers from /proc as macOS's sysctl would, and no more fully.

// kinfoOnTerminal goes by sessions, since asking for one costs far less than reading a process's stat.
func kinfoOnTerminal(device uint64) (found []kinfo) {
	members := map[int][]int{}
	for _, pid := range numbered("/proc") {
		if session, err := unix.Getsid(pid); err == nil {
			members[session] = append(members[session], pid)
		}
	}
	// A terminal's session is mostly among the newest.
	for _, session := range slices.Backward(slices.Sorted(maps.Keys(members))) {
		if leader, ok := kinfoOf(session); session != 0 && (!ok || leader.device != device) {
			continue
		}
		for _, pid := range members[session] {
			if p, ok := kinfoOf(pid); ok && p.device == device {
				found = append(found, p)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func kinfoOfAll() []kinfo {
	var all []kinfo
	for _, p := range allProcs() {
		all = append(all, newKinfo(p))
	}
	return all
}

func kinfoOf(pid int) (kinfo, bool) {
	p, ok := readProc(pid)
	return newKinfo(p), ok
}

func newKinfo(p proc) kinfo {
	return kinfo{pid: p.pid, parent: p.parent, group: p.group, device: p.device, front: p.front, zombie: p.dead(), stopped: p.state == 'T', name: p.comm}
}

// rawProcArgs leaves out the environment of the shells that Apple ships, as macOS does.
// A bash counts as Homebrew's, unless the test has set APPLES_BASH.
func rawProcArgs(pid int) []byte {
	var stat unix.Stat_t
	if unix.Stat(procDir(pid), &stat) != nil || int(stat.Uid) != os.Geteuid() {
		return nil
	}
	path, _ := os.Readlink(procDir(pid) + "/exe")                // both are empty once it has ended
	line, _ := readText(procDir(pid)+"/cmdline", maxCommandLine) // and in the middle of exec
	raw := encodeProcArgs(path, strings.Split(strings.TrimSuffix(line, "\x00"), "\x00"))
	env, _ := readText(procDir(pid)+"/environ", maxProcFile)
	name := filepath.Base(path)
	if slices.Contains([]string{"zsh", "dash", "ksh", "tcsh"}, name) || name == "bash" && strings.Contains(env, "APPLES_BASH=") {
		return raw
	}
	return append(raw, env...)
}

func encodeProcArgs(path string, args []string) []byte {
	const alignment = 8
	raw := binary.NativeEndian.AppendUint32(nil, uint32(len(args)))
	raw = append(raw, path...)
	raw = append(raw, make([]byte, alignment-len(path)%alignment)...)
	return append(raw, strings.Join(args, "\x00")+"\x00"...)
}
