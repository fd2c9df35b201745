package session

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
)

// streamGap is how often a long command's output is passed on. Lines that it redraws later are not.
const streamGap = 2 * time.Second

// Stream runs a command for a person, however long it takes: its whole output goes to out, advice to
// notes, and each signal to the command as Ctrl-C. If the command wants input and nobody is
// there to give it, the command is ended.
func (m *Manager) Stream(ctx context.Context, run Run, out, notes io.Writer, interrupts <-chan os.Signal) (Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	started := make(chan string, 1)
	run.Tail = new(0) // the text is copied from the transcript
	run.started = func(c *call) {
		c.deadline = time.Now().Add(streamGap)
		started <- c.ID
	}
	go m.forward(ctx, cancel, started, interrupts)

	r, err := m.Run(ctx, run)
	name, id, line, advised := r.Session, r.CommandID, 0, ""
	for err == nil && id != 0 {
		over := r.State != Running && r.State != Waiting || r.State == Waiting && r.unwatched
		buffered := bufio.NewWriter(out)
		if line, err = m.copyOutput(ctx, buffered, name, id, line, over); err != nil && r.State != Closed {
			return r, err
		}
		err = buffered.Flush()
		if over && r.State == Waiting {
			r.Hint = "It wanted input, and nobody is in the session to give it, so it was stopped."
			err = errors.Join(err, m.stop(ctx, name))
		}
		if err != nil || over {
			return r, err
		}
		if r.State == Waiting && advised != string(r.Reason) {
			advised = string(r.Reason)
			_, _ = fmt.Fprintf(notes, "termbridge: waiting for you in session %s (%s)\n", name, r.Reason) // only advice
		}
		r, err = m.Await(ctx, name, Wait{Timeout: new(streamGap), Extent: run.Extent})
	}
	return r, err
}

// stop ends this server's command: by Ctrl-C, and if that is not enough, as for an editor, by hanging up on its job.
func (m *Manager) stop(ctx context.Context, name string) error {
	if _, err := m.Control(ctx, name, "c"); err != nil {
		return err
	}
	_, err := m.do(ctx, name, toFollow, Wait{}, func(ctx context.Context, c *call) (Result, error) {
		ended := func(st terminal.Status) bool { return st.Shell.Command.Phase.Done() }
		st, err := c.monitor.AwaitStatus(ctx, terminal.Status{}, time.Second, ended)
		if err != nil {
			return Result{}, err
		}
		o, err := c.monitor.LookAt(ctx, st)
		last := o.Ledger.Last
		if err == nil && last.Open() && last.Server == m.id && o.PID() != last.Shell {
			for _, member := range o.Front.Job {
				if process, err := os.FindProcess(member.PID); err == nil {
					_ = process.Signal(syscall.SIGHUP) // it may have just ended
				}
			}
			_, err = c.monitor.AwaitStatus(ctx, st, decide.AnswerLimit, ended)
		}
		return Result{}, err
	})
	return err
}

// forward turns signals into Ctrl-C once the command has been typed, and before that gives up.
func (m *Manager) forward(ctx context.Context, giveUp func(), started <-chan string, interrupts <-chan os.Signal) {
	for name := ""; ; {
		select {
		case <-ctx.Done():
			return
		case name = <-started:
		case <-interrupts:
			if name == "" {
				giveUp()
			} else if r, err := m.Control(ctx, name, "c"); err != nil || r.IsError() {
				giveUp()
			}
		}
	}
}

// copyOutput writes a command's output from line from (from 0) on, however long it is, and returns
// the number of the next line. An unfinished last line is left until the command has ended.
func (m *Manager) copyOutput(ctx context.Context, w io.Writer, name string, id, from int, ended bool) (next int, err error) {
	next = from
	_, err = m.withOutput(ctx, name, &id, func(s *session, _ *Result, o output) error {
		whole := o.LineAt(o.Size())
		for piece := range m.secrets.Masker().OutputOf(s.commandText(o)).Lines(o.Text) {
			if piece.Line >= whole && !ended {
				break
			} else if piece.Line < from {
				continue
			}
			text, _ := piece.Masked()
			if !piece.More {
				text, next = text+"\n", piece.Line+1
			}
			if _, err := io.WriteString(w, text); err != nil {
				return err
			}
		}
		return nil
	})
	return next, err
}
