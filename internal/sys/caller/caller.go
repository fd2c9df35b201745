// Package caller tells whether this process runs in a given terminal. A server must never type
// in the terminal of its MCP client, since the keys would answer the client.
package caller

import (
	"os"
	"slices"
	"sync"

	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// A Caller is this process and those above it. It is safe for concurrent use.
type Caller struct {
	ancestors func() []tty.Ancestor
	inspect   func(device string, pid int) tty.Front

	mu sync.Mutex
	// firstJob holds, by device, the pid of the program that was in front at the first look.
	firstJob map[string]int
}

// This returns this process as a Caller. It looks at nothing until it is asked.
func This() *Caller { return Of(os.Getpid()) }

// Of returns the process with this pid as a Caller.
func Of(pid int) *Caller {
	ancestors := sync.OnceValue(func() []tty.Ancestor { return tty.Ancestry(pid) })
	return &Caller{ancestors: ancestors, inspect: tty.Inspect, firstJob: map[string]int{}}
}

// A Terminal is one that the caller may run in.
type Terminal struct {
	Device string // empty where terminals have none
	PID    int    // its first process, or 0
	// Named is set if the caller's environment names it, as ITERM_SESSION_ID and TMUX_PANE do.
	Named bool
}

// In reports whether the caller is part of what has the terminal's keyboard.
//
// An editor that was started from a terminal inherits its variables, and perhaps its device,
// and then leaves it to the shell. So neither proves anything until the job in front agrees.
func (c *Caller) In(t Terminal) bool {
	if t.Device == "" {
		return t.Named || c.Below(t.PID)
	}
	onDevice := slices.ContainsFunc(c.ancestors(), func(a tty.Ancestor) bool { return a.TTY == t.Device })
	if !onDevice && !t.Named && !c.Below(t.PID) {
		return false
	}
	job := c.inspect(t.Device, t.PID).Job
	if len(job) == 0 {
		return onDevice
	}
	program := job[0].PID
	if len(job) == 1 && shell.Interactive(job[0].Args) != "" {
		program = 0
	}
	if program != 0 && slices.ContainsFunc(job, func(p tty.Process) bool { return c.Below(p.PID) }) {
		return true
	}
	// A client that starts its servers through a daemon is not above them. It was in front before we began.
	return t.Named && c.wasFirst(t.Device, program) && program != 0 && !slices.ContainsFunc(job, showsAnother)
}

// showsAnother spots the programs whose own terminals inherit the variables of the one they are in.
func showsAnother(p tty.Process) bool { return p.Name() == "tmux" || p.Name() == "termbridge" }

func (c *Caller) wasFirst(device string, program int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, seen := c.firstJob[device]; !seen {
		c.firstJob[device] = program
	}
	return c.firstJob[device] == program
}

// Below reports whether pid is this process or one above it.
func (c *Caller) Below(pid int) bool {
	return slices.ContainsFunc(c.ancestors(), func(a tty.Ancestor) bool { return a.PID == pid })
}

// Device returns the path of this process's controlling terminal, or "".
func (c *Caller) Device() string {
	if line := c.ancestors(); len(line) > 0 {
		return line[0].TTY
	}
	return ""
}
