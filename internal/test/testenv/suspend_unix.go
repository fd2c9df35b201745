//go:build unix

package testenv

import (
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

// Suspend stops a process. It waits, since a signal takes a moment to reach every thread.
func Suspend(t testing.TB, pid int) {
	t.Helper()
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	WaitFor(t, func() string {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		return string(state)
	}, "T")
}
