//go:build unix

package ptyproc

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// hangUpGrace lets a shell save its history, and a job clean up, before either is killed.
	hangUpGrace = time.Second
	// exitPoll is how often we look for jobs: they are not our children, so nothing tells us.
	exitPoll = 10 * time.Millisecond
)

// A process is one that has not exited.
type process struct{ pid, parent int }

// members returns the processes in a session.
func members(session int) []process {
	return processes(func(pid int) bool {
		return SessionOf(pid) == session
	})
}

// SessionOf returns the id of a process's session, or 0 if it has ended.
func SessionOf(pid int) int {
	session, err := unix.Getsid(pid)
	if err != nil {
		return 0
	}
	return session
}

func (c *unixConsole) HasJobs() bool {
	return slices.ContainsFunc(members(c.pid), func(p process) bool { return p.parent == c.pid })
}

func (c *unixConsole) HangUp() {
	select {
	case <-c.exited:
		return // its pid may be another's by now
	default:
	}
	c.undoCtrlS()
	// The shell passes it on to its jobs, and the kernel to the foreground job when the shell exits.
	send(c.pid, unix.SIGHUP, unix.SIGCONT)
	select {
	case <-c.exited:
	case <-time.After(hangUpGrace):
		send(c.pid, unix.SIGKILL)
	}
}

func (c *unixConsole) Kill() {
	c.undoCtrlS()
	EndSession(c.pid)
	c.HangUp() // in case processes cannot be listed
}

// undoCtrlS lets output flow again. On macOS a shell that exits waits for its output to drain, and not even SIGKILL frees it.
func (c *unixConsole) undoCtrlS() {
	c.control(func(int) { resumeOutput(int(c.slave.Fd())) })
}

// EndSession hangs up on a session's processes, kills those that stay, and reports whether all have ended.
func EndSession(session int) bool {
	for _, p := range members(session) {
		send(p.pid, unix.SIGHUP, unix.SIGCONT)
	}
	// A process in an uninterruptible sleep outlasts even SIGKILL, so the wait is bounded.
	for start := time.Now(); time.Since(start) < 2*hangUpGrace; time.Sleep(exitPoll) {
		left := members(session)
		if len(left) == 0 {
			return true
		}
		if time.Since(start) > hangUpGrace {
			for _, p := range left {
				send(p.pid, unix.SIGKILL)
			}
		}
	}
	return false
}

func send(pid int, signals ...unix.Signal) {
	for _, signal := range signals {
		_ = unix.Kill(pid, signal) // it has just exited, or is root's
	}
}
