package ptyproc

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// discardInput empties both places where input waits: the master's queue, then the line discipline.
func discardInput(master, slave int) {
	_ = unix.IoctlSetInt(master, unix.TCFLSH, unix.TCOFLUSH) // on failure the input stays, as it would have
	_ = unix.IoctlSetInt(slave, unix.TCFLSH, unix.TCIFLUSH)
}

// resumeOutput suspends it first, since TCOON undoes only TCOOFF.
func resumeOutput(slave int) {
	_ = unix.IoctlSetInt(slave, unix.TCXONC, unix.TCOOFF) // these fail only once the terminal is gone
	_ = unix.IoctlSetInt(slave, unix.TCXONC, unix.TCOON)
}

// flowsOn waits up to a millisecond for more output, unseen by Go's scheduler. A flood comes in small
// pieces, and parking the reader between them wakes threads that take time from the writer.
func flowsOn(master int) bool {
	runtime.Gosched() // nothing else runs in a holder during the wait
	fd, limit := unix.PollFd{Fd: int32(master), Events: unix.POLLIN}, unix.NsecToTimespec(int64(time.Millisecond))
	ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&fd)), 1, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
	return errno == 0 && ready > 0
}

func processes(wanted func(pid int) bool) (found []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || !wanted(pid) {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The name, in parentheses, may hold anything. The state and the parent follow it.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 1 && fields[0] != "Z" {
			parent, _ := strconv.Atoi(fields[1])
			found = append(found, process{pid, parent})
		}
	}
	return found
}

// recordedShell asks getent, which knows LDAP users too, and /etc/passwd where there is no getent.
func recordedShell() string {
	uid := strconv.Itoa(os.Getuid())
	table, err := exec.Command("/usr/bin/getent", "passwd", uid).Output()
	if err != nil {
		table, _ = os.ReadFile("/etc/passwd")
	}
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 7 && fields[2] == uid {
			return fields[6]
		}
	}
	return ""
}
