package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"termbridge/internal/core/keyboard"
	"termbridge/internal/core/terminal"
)

const (
	// DefaultWait is how long a call waits unless told otherwise.
	DefaultWait = 30 * time.Second
	// DefaultAwait is the same for a call that does nothing else. It is longer, so that a long build takes few calls.
	DefaultAwait = 50 * time.Second
	// DefaultMaxWait leaves a margin under the 60 s at which clients give up.
	DefaultMaxWait = 50 * time.Second
	// reportTime is what a call has, after the longest wait, to read the output and reply.
	reportTime = 5 * time.Second
)

// A Wait says when a call returns though its command has not ended, and with how much.
type Wait struct {
	Timeout *time.Duration // DefaultWait if nil
	Until   *regexp.Regexp
	Extent
}

// A call is one tool call in its session.
type call struct {
	*session
	// deadline ends the wait that the caller asked for. It is never after latest.
	deadline, latest time.Time
	// longWait is set unless the caller asked for a short wait, which is a way to look at the output.
	longWait bool
	// turn is set once a call that types has the keyboard.
	turn *keyboard.Turn
	// submitted is the id of the command that this call has given to the shell.
	submitted int
}

var errTooSlow = errors.New("the terminal did not answer within the call's limit; look with read_screen, or use open_session")

type callStartKey struct{}

// StartCall marks the start of a tool call, so that all the Manager's methods which it uses share one time limit.
func StartCall(ctx context.Context) context.Context {
	return context.WithValue(ctx, callStartKey{}, time.Now())
}

func callStart(ctx context.Context) time.Time {
	start, _ := ctx.Value(callStartKey{}).(time.Time)
	return cmp.Or(start, time.Now())
}

// waitLimit returns the time after which a call may wait no longer.
func (m *Manager) waitLimit(ctx context.Context) time.Time { return callStart(ctx).Add(m.opts.MaxWait) }

// do runs one tool call in the session that it is meant for, under one time limit for all that it does.
func (m *Manager) do(ctx context.Context, name string, in intent, wait Wait, act func(context.Context, *call) (Result, error)) (Result, error) {
	return m.doIn(ctx, func(ctx context.Context) (*session, error) { return m.choose(ctx, name, in) }, in, wait, act)
}

// doIn is do in the session that choose returns. If that is nil, act may name one.
func (m *Manager) doIn(ctx context.Context, choose func(context.Context) (*session, error), in intent, wait Wait,
	act func(context.Context, *call) (Result, error)) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	defer m.countCall()()
	timeout := DefaultWait
	if wait.Timeout != nil {
		timeout = *wait.Timeout
	}
	c := &call{latest: m.waitLimit(ctx)}
	c.deadline = time.Now().Add(min(timeout, time.Until(c.latest)))
	c.longWait = timeout >= min(DefaultWait, m.opts.MaxWait)
	limited, cancel := context.WithDeadline(ctx, c.latest.Add(reportTime))
	defer cancel()
	defer func() { c.turn.Release() }()

	var r Result
	var err error
	if c.session, err = choose(limited); err == nil {
		r, err = act(limited, c)
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = errTooSlow
	}
	if c.session == nil {
		if err == nil {
			m.mentionOthers(limited, nil, &r)
		}
		return r, err
	}
	if c.typed() {
		c.endHandover(limited)
	}
	if err != nil {
		if r, err = c.outcome(limited, in, err); err != nil {
			return Result{}, err
		}
	}
	c.mentionJobs(limited, &r)
	c.annotate(&r)
	c.acknowledge(limited, r)
	m.mentionOthers(limited, c.session, &r)
	c.noteKnownScreen(ctx, r)
	m.secrets.Shown(r.Masked)
	m.secrets.Save(c.Dir)
	if r.CommandID != 0 && (r.State == Running || r.State == Waiting) {
		c.keyboard.NotePassword(limited, r.CommandID, r.Reason == ReasonPassword)
	} else if r.CommandID != 0 && (r.State == Finished || r.State == Rejected) {
		c.keyboard.NoteEnded(limited, r.CommandID)
	}
	return r, nil
}

// extendDeadline adds the time that was spent getting to a prompt, so that a short timeout is all the command's.
func (c *call) extendDeadline(since time.Time) {
	c.deadline = c.deadline.Add(time.Since(since))
	if c.deadline.After(c.latest) {
		c.deadline = c.latest
	}
}

func (c *call) timeUp() bool { return !time.Now().Before(c.deadline) }

func (c *call) typed() bool { return c.turn != nil && c.turn.Typed }

// outcome turns what stopped a call into a Result where it is one. An error always says if something was typed.
func (c *call) outcome(ctx context.Context, in intent, err error) (Result, error) {
	refusal, refused := errors.AsType[*keyboard.Refusal](err)
	if refused && refusal.Final() {
		return c.refusedByRule(refusal), nil
	} else if refused {
		return c.refused(ctx, refusal)
	}
	if carried, ok := errors.AsType[resultError](err); ok {
		return carried.Result, nil
	}
	// The advice that follows a cause is mostly to try again, which would type it twice.
	cause, _, _ := strings.Cut(err.Error(), ";")
	switch {
	case errors.Is(err, terminal.ErrClosed):
		st, _ := c.monitor.Now(ctx) // only for the exit status
		return Result{State: Closed, Exit: st.Exit, CommandID: c.submitted, NotTyped: in == toType && !c.typed()}, nil
	case errors.Is(err, context.Canceled) || !c.typed():
		return Result{}, err
	case c.submitted != 0:
		return Result{}, fmt.Errorf("command %d ran, or is running, so do not repeat it; wait_for_terminal gets its result, which could not be read: %s", c.submitted, cause)
	}
	return Result{}, fmt.Errorf("keys were typed, so do not repeat them before a look with read_screen: %s", cause)
}

// annotate adds what every result says.
func (s *session) annotate(r *Result) {
	r.Session = s.label()
	if r.State == Closed {
		s.remember(func(t *knowledge) { t.toldEnd = true })
		if r.NotTyped {
			r.hint("Nothing was typed.")
		}
		r.hint("The session has ended; the next call without session goes to the active one or a new one.")
		r.Cwd = ""
		return
	}
	s.remember(func(t *knowledge) {
		if r.Host == "" {
			t.noteCwd(r.Cwd)
			r.Cwd = t.cwd
		}
		if r.State != "" && !t.toldNotice {
			r.hint("%s", s.Notice)
			t.toldNotice = true
		}
	})
}

// A resultError carries a Result up through functions that return errors.
type resultError struct{ Result }

func (r resultError) Error() string { return r.String() }
