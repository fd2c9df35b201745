package pty

import (
	"context"
	"fmt"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

const (
	// startupPatience covers slow startup files. One that asks a question keeps the first call waiting this long at most.
	startupPatience = 5 * time.Second
	startupPoll     = 20 * time.Millisecond
)

// startUsable starts a session. If the user's startup files hand it to a program
// that we cannot work through, it starts the session again without them.
func startUsable(ctx context.Context, spec holder.Spec) (*holder.Client, error) {
	c, err := holder.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	program, pid := awaitTakeover(ctx, c)
	if program == "" {
		return c, nil
	}
	if env := tty.Environ(pid); len(env) > 0 {
		spec.Env = env // with the PATH and the rest that those files had set by then
	}
	if err := c.Kill(ctx); err != nil {
		return nil, err
	}
	spec.Name, spec.Numbered, spec.NoStartupFiles = c.Session().Name, false, true
	spec.Notice = fmt.Sprintf("The user's startup files start %s, so this session runs without their aliases and functions.", program)
	return holder.Start(ctx, spec)
}

// awaitTakeover waits for the end of a new shell's startup, and names the program that has taken it over, if one has.
func awaitTakeover(ctx context.Context, c *holder.Client) (program string, pid int) {
	if c.Session().Device == "" {
		return "", 0 // there is no job to look at
	}
	for deadline := time.Now().Add(startupPatience); time.Now().Before(deadline); {
		status, err := c.Status(ctx, 0, startupPoll)
		if err != nil || status.Closed || status.Shell.Seq > 0 {
			break
		}
		front, err := c.Front(ctx)
		if err != nil || len(front.Job) == 0 || front.Modes == nil {
			continue
		}
		for _, p := range front.Job {
			name := tty.Front{Job: []tty.Process{p}}.Program()
			if (shell.Multiplexer(name) || shell.Foreign(name)) && !front.Modes.Canonical {
				return name, p.PID
			}
		}
		if awaitsKeys(front, c.Session()) {
			break
		}
	}
	return "", 0
}

// awaitsKeys reports whether a shell that has reported nothing is asking a question, or is one without the hook.
func awaitsKeys(front tty.Front, session holder.Info) bool {
	leader := front.Job[0]
	kind := shell.KindOf(leader.Args[0])
	switch {
	case front.Input == tty.Reading:
		return true
	case kind == "" || len(front.Job) > 1:
		return false
	case !kind.Hookable():
		return leader.PID == session.Shell && front.Input != tty.Working
	}
	return front.Modes.Editing() && !session.Hook.Launched(leader)
}
