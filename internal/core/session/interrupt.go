package session

import (
	"context"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/shell"
)

// In a shell without the hook, Ctrl-C drops the rest of the typed line, and the end mark with it.
// Getting the exit status then takes typing, so only a call that holds a Turn asks for it.

// followInterrupt is for the call that has interrupted such a command. It waits a moment for the prompt,
// and asks for the status. If that fails, the status stays unknown.
func (c *call) followInterrupt(ctx context.Context) {
	command := c.turn.Seen.Ledger.Last
	if !command.Marked || !command.Open() || command.Started.IsZero() {
		return
	}
	w := waiter{call: c, command: command}
	watch := decide.Watch{Began: time.Now(), Deadline: time.Now().Add(decide.EchoLimit)}
	st, err := c.monitor.Now(ctx)
	for err == nil && !st.Closed {
		if w.refresh(st); !w.command.Open() || w.command.Length != nil {
			return
		}
		var verdict decide.Verdict
		if watch, verdict, err = w.step(ctx, watch, st); err != nil || verdict.Action != decide.LookAgain {
			return
		}
		st, err = c.monitor.Status(ctx, st.Shell.Seq, verdict.After)
	}
}

// endInterrupted ends a command whose shell is back at its prompt with no end mark. The shell is asked for
// the status if nothing has run since and its line is empty. Otherwise the status stays unknown.
func (w *waiter) endInterrupted(ctx context.Context) error {
	if w.promptAt.IsZero() {
		w.promptAt = time.Now()
	}
	if w.turn == nil && w.command.Interrupted && time.Since(w.promptAt) < decide.EchoLimit {
		return nil // the call that interrupted may be about to ask
	}
	o, err := w.output(ctx, w.command, w.seen.Status)
	if err != nil {
		return err
	}
	length, onlyPrompt := o.beforePrompt(w.seen.KnownPrompt())
	o.Close()
	first := false // among the calls that are waiting for it
	_, err = w.book.UpdateOpen(w.seen.Shell, w.command.Token, func(r *ledger.Record) {
		if r.Length == nil {
			r.Length, first = &length, true
		}
	})
	if err != nil || !first {
		return err
	}
	if onlyPrompt && w.turn != nil && w.turn.AskStatus(ctx, w.seen, w.command) {
		return nil
	}
	_, err = w.book.UpdateOpen(w.seen.Shell, w.command.Token, func(r *ledger.Record) {
		r.Phase, r.Exit, r.Took = shell.Ended, nil, time.Since(r.Started)
	})
	return err
}
