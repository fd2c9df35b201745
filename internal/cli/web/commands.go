package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"termbridge/internal/core/history"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
)

var errNotKept = errors.New("this output is no longer kept")

// interruptExits are the statuses of a program that Ctrl-C ended: on Unix, and on Windows with and without a sign.
var interruptExits = []int64{130, 0xC000013A, 0xC000013A - 1<<32}

// suspendExits are the statuses of a job that Ctrl-Z suspended, on macOS and on Linux.
var suspendExits = []int{146, 148}

// A command is one row of a session's list.
type command struct {
	ID      int            `json:"id"`
	By      history.Author `json:"by"`
	Text    string         `json:"text"`
	Host    string         `json:"host,omitempty"`
	Cwd     string         `json:"cwd,omitempty"`
	Started time.Time      `json:"started,omitzero"`
	Seconds float64        `json:"seconds,omitempty"`
	// Open is set while it may still print.
	Open bool `json:"open,omitempty"`
	status
}

func commandOf(c history.Command) command {
	row := command{ID: c.ID, By: c.By, Text: cmp.Or(c.Text, "(its text was not kept)"), Host: c.Host, Cwd: c.Cwd, Started: c.Started, Seconds: c.Took.Seconds()}
	row.State = c.State
	switch {
	case c.Failed() && slices.Contains(interruptExits, int64(*c.Exit)), c.Interrupted && c.State == ledger.Finished && c.Exit == nil:
		row.State, row.Label = stopped, "Stopped"
	case c.Failed() && slices.Contains(suspendExits, *c.Exit):
		row.State, row.Label = stopped, "Suspended"
	case c.Failed() && c.Interrupted:
		row.State, row.Label = stopped, fmt.Sprintf("Stopped, exit %d", *c.Exit)
	case c.Failed():
		row.status = failure(*c.Exit)
	case c.State == ledger.Finished && c.Exit == nil:
		row.State, row.Label = unknown, "Ended, status unknown"
	case c.State == ledger.Finished:
		row.Label = "Exit 0"
	case c.State == ledger.Rejected:
		row.Label = "Never ran"
	case c.State == ledger.Idle:
		row.Label = "Started a shell"
	case c.State == ledger.Closed:
		row.status = cutShort
	case c.State == ledger.Waiting:
		row.Open, row.Label = true, awaitingApproval
	default:
		row.Open, row.Label = true, "Running"
	}
	return row
}

func (s *session) readCommands(ctx context.Context, m *monitor.Monitor) (commands []command, err error) {
	h, err := history.Read(ctx, m, s.board.secrets)
	if err != nil {
		return nil, err
	}
	masker := s.board.secrets.Masker()
	s.noteUserStops(ctx, m, h)
	for _, c := range h.Commands {
		c.Interrupted = c.Interrupted || s.stoppedByUser[c.ID]
		c.Cwd, _ = masker.Text(folderOf(c))
		commands = append(commands, commandOf(c))
	}
	return commands, nil
}

// withActivity returns commands in which the one under way says what the session is waiting for.
func withActivity(commands []command, now status) []command {
	last := len(commands) - 1
	if last < 0 || !commands[last].Open || now.State != ledger.Waiting {
		return commands
	}
	commands = slices.Clone(commands)
	commands[last].status = status{State: now.State, Label: now.Label}
	return commands
}

func (s *session) writeOutput(ctx context.Context, id int, to io.Writer) error {
	var m *monitor.Monitor
	var final terminal.Status
	s.locked(func() { m, final = s.monitor, s.final })
	if m == nil {
		m = s.remains(final)
	}
	h, err := history.Read(ctx, m, s.board.secrets)
	if errors.Is(err, terminal.ErrClosed) {
		return errNotKept
	} else if err != nil {
		return err
	}
	if _, listed := h.Find(id); !listed {
		return errNotKept
	}
	return h.WriteOutput(ctx, id, to)
}
