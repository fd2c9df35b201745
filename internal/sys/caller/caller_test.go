package caller

import (
	"testing"

	"termbridge/internal/sys/tty"
)

func TestIn(t *testing.T) {
	const device = "/dev/ttys001"
	var (
		prompt = tty.Process{PID: 10, Args: []string{"-zsh"}}
		client = tty.Process{PID: 20, Args: []string{"claude"}}
		other  = tty.Process{PID: 40, Args: []string{"npm", "start"}}

		inPane   = []tty.Ancestor{{PID: 30, TTY: device}, {PID: 20, TTY: device}, {PID: 10, TTY: device}}
		ownPty   = []tty.Ancestor{{PID: 30, TTY: "/dev/ttys002"}, {PID: 20, TTY: device}, {PID: 10, TTY: device}}
		detached = []tty.Ancestor{{PID: 30}, {PID: 25}, {PID: 1}}
	)
	for name, c := range map[string]struct {
		ancestors []tty.Ancestor
		named     bool
		fronts    []tty.Process // one for each look
		want      []bool
	}{
		"a client that strips the environment":   {inPane, false, []tty.Process{client}, []bool{true}},
		"a client behind a pty of its own":       {ownPty, false, []tty.Process{client}, []bool{true}},
		"a client that uses a daemon":            {detached, true, []tty.Process{client, client}, []bool{true, true}},
		"an editor that inherited the variable":  {detached, true, []tty.Process{prompt, other}, []bool{false, false}},
		"an editor in the background":            {inPane, true, []tty.Process{prompt, other}, []bool{false, false}},
		"an editor, and a job that came earlier": {detached, true, []tty.Process{other, prompt}, []bool{true, false}},
		"a desktop client":                       {detached, false, []tty.Process{client}, []bool{false}},
	} {
		caller := This()
		caller.ancestors = func() []tty.Ancestor { return c.ancestors }
		for i, front := range c.fronts {
			caller.inspect = func(string, int) tty.Front { return tty.Front{Job: []tty.Process{front}} }
			if got := caller.In(Terminal{Device: device, PID: 10, Named: c.named}); got != c.want[i] {
				t.Errorf("%s, with %s in front: got %v", name, front.Args[0], got)
			}
		}
	}
}
