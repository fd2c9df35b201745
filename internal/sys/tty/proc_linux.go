package tty

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Limits on how much of a file in /proc is read.
const (
	maxCommandLine = 64 << 10
	maxProcFile    = 8 << 20 // more than an environment can hold
)

// A proc is what /proc/PID/stat says.
type proc struct {
	pid, parent, group, session int
	comm                        string
	state                       byte
	device                      uint64 // its controlling terminal
	front                       int    // that terminal's foreground group
	threads                     int
}

func procDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

// readText does without os.Open, whose dealings with the poller double the cost of so small a file.
func readText(path string, limit int) (string, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer closeFD(fd)
	text := make([]byte, 0, 512)
	for len(text) < limit {
		text = slices.Grow(text, 1)
		n, err := unix.Read(fd, text[len(text):cap(text)])
		if err != nil {
			return "", err
		}
		if n == 0 {
			break
		}
		text = text[:len(text)+n]
	}
	return string(text), nil
}

func readProc(pid int) (proc, bool) {
	text, err := readText(procDir(pid)+"/stat", maxProcFile)
	// The name may itself hold spaces and parentheses.
	start, end := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')
	if err != nil || start < 0 || end < start {
		return proc{}, false
	}
	f := strings.Fields(text[end+1:])
	if len(f) < 18 {
		return proc{}, false
	}
	return proc{
		pid: pid, comm: text[start+1 : end], state: f[0][0], parent: number(f[1]), group: number(f[2]),
		session: number(f[3]), device: uint64(uint32(number(f[4]))), front: number(f[5]), threads: number(f[17]),
	}, true
}

func allProcs() []proc {
	var all []proc
	for _, pid := range numbered("/proc") {
		if p, ok := readProc(pid); ok {
			all = append(all, p)
		}
	}
	return all
}

// number returns 0, which is no pid, for what is not a number.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}

// numbered lists the entries of a folder that are numbers: processes or threads.
func numbered(dir string) []int {
	entries, _ := os.ReadDir(dir) // a process that has gone has none
	var ids []int
	for _, entry := range entries {
		if id := number(entry.Name()); id > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// dead is false for a process whose first thread has ended while others go on, though that shows as a zombie too.
func (p proc) dead() bool { return (p.state == 'Z' || p.state == 'X') && p.threads <= 1 }

// tasks returns the folder of each thread.
func (p proc) tasks() []string {
	base, ids := procDir(p.pid)+"/task/", []int{p.pid}
	if p.threads > 1 {
		ids = numbered(base)
	}
	dirs := make([]string, len(ids))
	for i, id := range ids {
		dirs[i] = base + strconv.Itoa(id)
	}
	return dirs
}

// children is not ok on a kernel that was built without the list.
func (p proc) children() (children []proc, ok bool) {
	for _, task := range p.tasks() {
		text, err := readText(task+"/children", maxProcFile)
		ok = ok || err == nil
		for id := range strings.FieldsSeq(text) {
			if child, alive := readProc(number(id)); alive {
				children = append(children, child)
			}
		}
	}
	return children, ok
}

func (p proc) process() Process {
	text, _ := readText(procDir(p.pid)+"/cmdline", maxCommandLine) // empty too in the middle of exec
	if text = strings.TrimRight(text, "\x00"); text == "" {
		text = p.comm
	}
	return newProcess(p.pid, strings.SplitN(text, "\x00", maxArgs+1))
}

// devicePath names a pty or a virtual console, by the kernel's Documentation/admin-guide/devices.txt.
func devicePath(device uint64) string {
	const ptyMajor, consoleMajor, consoles = 136, 4, 64
	switch major, minor := unix.Major(device), int(unix.Minor(device)); {
	case major == ptyMajor:
		return "/dev/pts/" + strconv.Itoa(minor)
	case major == consoleMajor && minor < consoles:
		return "/dev/tty" + strconv.Itoa(minor)
	}
	return ""
}
