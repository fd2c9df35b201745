//go:build unix

package console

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

// members returns the processes in the program's session.
func (c *unixConsole) members() []process {
	return processes(func(pid int) bool {
		session, err := unix.Getsid(pid)
		return err == nil && session == c.pid
	})
}

func (c *unixConsole) HasJobs() bool {
	return slices.ContainsFunc(c.members(), func(p process) bool { return p.parent == c.pid })
}

func (c *unixConsole) HangUp() {
	select {
	case <-c.exited:
		return // its pid may be another's by now
	default:
	}
	// The shell passes it on to its jobs, and the kernel to the foreground job when the shell exits.
	send(c.pid, unix.SIGHUP, unix.SIGCONT)
	select {
	case <-c.exited:
	case <-time.After(hangUpGrace):
		send(c.pid, unix.SIGKILL)
	}
}

func (c *unixConsole) Kill() {
	for _, p := range c.members() {
		send(p.pid, unix.SIGHUP, unix.SIGCONT)
	}
	// A process in an uninterruptible sleep outlasts even SIGKILL, so the wait is bounded.
	for start := time.Now(); time.Since(start) < 2*hangUpGrace; time.Sleep(exitPoll) {
		left := c.members()
		if len(left) == 0 {
			break
		}
		if time.Since(start) > hangUpGrace {
			for _, p := range left {
				send(p.pid, unix.SIGKILL)
			}
		}
	}
	c.HangUp() // in case processes cannot be listed
}

func send(pid int, signals ...unix.Signal) {
	for _, signal := range signals {
		_ = unix.Kill(pid, signal) // it has just exited, or is root's
	}
}
