// Package history tells what ran in a session, whoever ran it, and what it printed. It cannot type, and needs
// no server: the agent's commands are in the ledger, and the user's in the file that the hook keeps.
package history

import (
	"context"
	"path"
	"slices"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/mask"
	"termbridge/internal/shell"
)

// An Author is who ran a command.
type Author string

// The authors.
const (
	Agent Author = "agent"
	User  Author = "user"
)

// A Command is one command line. What is not known is zero.
type Command struct {
	ID   int
	By   Author
	Text string
	// Masked counts the secrets that are hidden in Text.
	Masked int
	// State is Running, Finished, Waiting for approval, Rejected if it never ran, Idle if it
	// started a shell and has no status, or Closed if the session ended under it.
	State   ledger.State
	Exit    *int
	Started time.Time
	Took    time.Duration
	// Cwd is the folder that it started in, and Host the far machine that has that, if any.
	Cwd, Host string
	// Interrupted is set if the agent sent it Ctrl-C.
	Interrupted bool
}

// Failed reports whether the command ended with a status other than 0.
func (c Command) Failed() bool { return c.Exit != nil && *c.Exit != 0 }

// A History is a session's commands at one moment.
type History struct {
	// Commands are at most the last ledger.Kept, oldest first.
	Commands []Command
	// Recording is set if the shell that last showed a prompt records the user's commands.
	Recording bool

	monitor *monitor.Monitor
	secrets *mask.Store
	status  terminal.Status
	entries []ledger.Entry
}

// Read returns a session's history. It asks no more of the terminal than its Status.
func Read(ctx context.Context, m *monitor.Monitor, secrets *mask.Store) (*History, error) {
	return ReadLast(ctx, m, secrets, ledger.Kept)
}

// ReadLast reads only the commands with the last n ids. Ids can skip, so there may be fewer.
func ReadLast(ctx context.Context, m *monitor.Monitor, secrets *mask.Store, n int) (*History, error) {
	st, err := m.Now(ctx)
	if err != nil {
		return nil, err
	}
	l, err := m.Book.Update(st.Shell, nil)
	if err != nil {
		return nil, err
	}
	entries, hooks := m.Book.Sequence(l, n)
	h := &History{Recording: slices.Contains(hooks, st.Shell.Hook), monitor: m, secrets: secrets, status: st, entries: entries}
	masker := secrets.Masker()
	for _, e := range entries {
		// Keys that the agent sent to a prompt are a command only if they started one.
		onlyKeys := e.Agent != nil && e.Agent.Mode == shell.ModeKeys && e.Agent.Started.IsZero()
		if e.ID != 0 && !onlyKeys {
			c := h.describe(e)
			c.Text, c.Masked = masker.Command(c.Text)
			h.Commands = append(h.Commands, c)
		}
	}
	return h, nil
}

// Find returns the command with this id.
func (h *History) Find(id int) (Command, bool) {
	i := slices.IndexFunc(h.Commands, func(c Command) bool { return c.ID == id })
	if i < 0 {
		return Command{}, false
	}
	return h.Commands[i], true
}

// JustEnded returns the user's command that led to the prompt in state, unless that line was not kept or another has followed.
func (h *History) JustEnded(state shell.State) (Command, bool) {
	n := len(h.entries)
	if n == 0 || h.entries[n-1].User == nil || h.status.Shell.Seq != state.Seq {
		return Command{}, false
	}
	c, ok := h.Find(h.entries[n-1].ID)
	return c, ok && c.State == ledger.Finished
}

func (h *History) describe(e ledger.Entry) Command {
	c := Command{ID: e.ID, By: Agent, Text: e.Text}
	r := e.Agent
	if line := e.User; line != nil {
		c.By = User
		r = &ledger.Record{Progress: shell.Progress{Phase: line.Phase, Started: line.Started, Took: line.Took, Exit: line.Exit}, From: line.Cwd, Host: shell.FarHost(line.Hook)}
	}
	c.State, c.Started, c.Cwd, c.Host = r.State(), r.Started, r.From, r.Host
	c.Interrupted = r.Interrupted
	if r.Mode == shell.ModeRun && !r.Started.IsZero() && !r.Offered.IsZero() {
		c.Started = r.Offered // it ran at once, and a pane's report of that may have been read as late as its end
	}
	if r.Host != "" && !path.IsAbs(r.Dir) {
		c.Cwd = path.Join(r.From, r.Dir)
	} else if r.Dir != "" {
		c.Cwd = r.Dir
	}
	if c.Cwd == "" {
		c.Cwd = r.Cwd // an earlier release kept only where it ended
	}
	switch {
	case c.State == ledger.Finished:
		c.Exit, c.Took = r.Exit, r.Took
	case c.State == ledger.Running && h.status.Closed:
		c.State = ledger.Closed
	case r.AwaitsApproval():
		c.State = ledger.Waiting
	}
	return c
}
