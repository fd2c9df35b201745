package ptyproc

import (
	"os/exec"
	"os/user"
	"strings"

	"golang.org/x/sys/unix"
)

const zombie = 5 // SZOMB in <sys/proc.h>

func discardInput(_, slave int) {
	_ = unix.IoctlSetPointerInt(slave, unix.TIOCFLUSH, unix.TCIFLUSH) // on failure the input stays, as it would have
}

func resumeOutput(slave int) {
	_ = unix.IoctlSetInt(slave, unix.TIOCSTART, 0) // this fails only once the terminal is gone
}

// flowsOn leaves all waiting to Go, since a raw wait has been tried on Linux alone.
func flowsOn(int) bool { return false }

func processes(wanted func(pid int) bool) (found []process) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		if p := &all[i]; p.Proc.P_pid > 0 && p.Proc.P_stat != zombie && wanted(int(p.Proc.P_pid)) {
			found = append(found, process{int(p.Proc.P_pid), int(p.Eproc.Ppid)})
		}
	}
	return found
}

// recordedShell asks Directory Services, since people are not in a Mac's /etc/passwd.
func recordedShell() string {
	me, err := user.Current()
	if err != nil {
		return ""
	}
	record, _ := exec.Command("/usr/bin/dscl", "/Search", "-read", "/Users/"+me.Username, "UserShell").Output()
	_, path, _ := strings.Cut(string(record), "UserShell:")
	path, _, _ = strings.Cut(strings.TrimSpace(path), "\n")
	return path
}
