package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
)

// anySession is the session name that waits on all of them.
const anySession = "any"

// errorGap is the time between two searches of a running command's output for errors, while a call waits on all sessions.
const errorGap = 40 * time.Millisecond

// meansAny reports whether a name stands for all sessions. An earlier release may have given it to one.
func (m *Manager) meansAny(ctx context.Context, name string) bool {
	if name != anySession || m.known(name) != nil {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, m.waitLimit(ctx))
	defer cancel()
	_, err := m.backend.Find(ctx, name)
	return err != nil
}

// An anyOutcome is how the wait on one of several sessions ended.
type anyOutcome struct {
	*waiter
	status  terminal.Status
	verdict decide.Verdict
	err     error
	// event is set if the session has something to say, and errors if that is new error lines.
	event, errors bool
}

// awaitAny waits on every session that this server has used, and reports on the first that has something to say.
func (m *Manager) awaitAny(ctx context.Context, wait Wait) (Result, error) {
	none := func(context.Context) (*session, error) { return nil, nil }
	return m.doIn(ctx, none, toFollow, wait, func(ctx context.Context, c *call) (Result, error) {
		sessions, err := m.candidates(ctx)
		if err != nil {
			return Result{}, err
		}
		racing, stop := context.WithDeadline(ctx, c.deadline.Add(newsWait))
		defer stop()
		outcomes := make(chan anyOutcome, len(sessions))
		for _, s := range sessions {
			own := *c
			own.session = s
			go func() { outcomes <- own.awaitEvent(racing, wait) }()
		}
		var quiet []anyOutcome
		for range sessions {
			e := <-outcomes
			if e.event {
				stop()
				c.session = e.session
				return e.conclude(ctx)
			}
			quiet = append(quiet, e)
		}
		return nothingHappened(quiet), ctx.Err()
	})
}

// candidates returns the sessions that this server has used. A server that has just started takes those of every server.
func (m *Manager) candidates(ctx context.Context) ([]*session, error) {
	sessions := m.used()
	if len(sessions) > 0 {
		return sessions, nil
	}
	listings, err := m.backend.List(ctx)
	for _, l := range listings {
		if s := m.listed(ctx, l); s != nil {
			s.acknowledge(ctx, Result{})
			sessions = append(sessions, s)
		}
	}
	return sessions, err
}

// awaitEvent follows one session until it has something to say, the call's time is up, or nothing runs there.
func (c *call) awaitEvent(ctx context.Context, wait Wait) (e anyOutcome) {
	if e.waiter, e.status, e.err = c.resume(ctx, wait); e.waiter == nil {
		e.waiter, e.verdict.State = &waiter{call: c}, Idle
		if errors.Is(e.err, errNotOurs) {
			e.err = nil
		}
		return e
	}
	e.skipEndedByKeys()
	following, stop := context.WithCancel(ctx)
	defer stop()
	if wait.Until == nil {
		go c.watchForErrors(following, stop)
	}
	for {
		lastQuestion := e.lastQuestion()
		e.status, e.verdict, e.err = e.follow(following, e.status)
		asks := e.verdict.Question != "" && e.verdict.Question != lastQuestion
		theirs := e.command.ID == 0 && !c.agentKnows().inProgram // the user's editor or shell waits for them, not for the agent
		asksAgent := asks && !theirs
		switch {
		case e.verdict.Matched, e.err == nil && (e.over(e.status) || asksAgent):
			e.event = true
		case e.verdict.State == Idle:
			e.event = e.sawJob && e.seen.Occupant != decide.Remote // where the job is only the connection
		case wait.Until == nil && c.agentKnows().news.unreadErrors:
			e.event, e.errors, e.err = true, true, nil
		case e.err == nil && !c.timeUp():
			e.skipQuestion(e.verdict)
			continue
		}
		return e
	}
}

// watchForErrors calls found once the session's job has printed errors that the agent has not read.
func (s *session) watchForErrors(ctx context.Context, found func()) {
	for gap := time.Duration(0); monitor.Sleep(ctx, gap) == nil; gap = errorGap {
		st, err := s.monitor.Now(ctx)
		if h := s.agentKnows().news; err == nil && !h.unreadErrors && !st.PrintedAt.Equal(h.errors.printed) {
			s.gatherNews(context.WithoutCancel(ctx)) // a search that is cut short would skip lines
		}
		if s.agentKnows().news.unreadErrors {
			found()
			return
		}
	}
}

// conclude makes the result of the session that had something to say.
func (e anyOutcome) conclude(ctx context.Context) (Result, error) {
	if !e.errors {
		return e.report(ctx, e.status, e.verdict)
	}
	e.deadline, e.longWait = time.Now(), false
	st, err := e.monitor.Now(ctx)
	if err == nil {
		st, e.verdict, err = e.follow(ctx, st)
	}
	if err != nil {
		return Result{}, err
	}
	r, err := e.report(ctx, st, e.verdict)
	if r.State == Running {
		r.Hint = "It has printed errors, and goes on."
		if e.command.ID == 0 {
			r.Hint = "The user's command has printed errors; read_terminal_output shows them."
		}
	}
	return r, err
}

// nothingHappened is the result when no session had anything to say.
func nothingHappened(outcomes []anyOutcome) Result {
	r := Result{State: Idle}
	var running []string
	for _, e := range outcomes {
		switch {
		case e.err != nil:
			r.hint("Session %s could not be watched; wait for it by name to see why.", e.label())
		case e.verdict.State == Waiting:
			running = append(running, fmt.Sprintf("%s (waiting: %s)", e.label(), e.verdict.Need))
		case e.verdict.State != Idle:
			running = append(running, e.label())
		}
	}
	if len(running) == 0 {
		r.hint("Nothing is running in the sessions that you have used.")
		return r
	}
	r.State = Running
	r.hint("Nothing new in %.300s.", strings.Join(running, ", "))
	return r
}
