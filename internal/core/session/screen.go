package session

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
)

// ReadScreen returns what a person sees, and what the session is doing.
func (m *Manager) ReadScreen(ctx context.Context, name string) (Result, error) {
	return m.read(ctx, name, toRead, func(ctx context.Context, c *call) (Result, error) {
		r, _, err := c.snapshot(ctx)
		return r, err
	})
}

// ReadTail returns the last n lines as the result's Text.
func (m *Manager) ReadTail(ctx context.Context, name string, n int) (Result, error) {
	if n < 0 {
		return Result{}, fmt.Errorf("linesOfOutput is %d; give 1 or more", n)
	}
	return m.read(ctx, name, toRead, func(ctx context.Context, c *call) (Result, error) {
		if n == 0 {
			return Result{}, nil
		}
		o, lookErr := c.monitor.Look(ctx)
		c.learnEnvironment(o)
		// A few more lines than were asked for show whether the first ones are part of a private key.
		const above = 100
		lines, err := c.monitor.Tail(ctx, min(n, 1<<20)+above)
		if err == nil && lookErr == nil {
			last := strings.Join(lines[max(len(lines)-1, 0):], "")
			c.shown(o, terminal.Screen{LastLine: last})
			c.keyboard.Shown(o, o.AtFarPrompt(terminal.Screen{LastLine: last + " "})) // the lines have lost a prompt's last space
		}
		return Result{Text: c.fitRows(lines, n, ResultLimit-hintRoom).Text}, err
	})
}

// awaitFirstPrompt keeps the first read of a new session from being blank.
func (s *session) awaitFirstPrompt(ctx context.Context) error {
	if time.Since(s.Born) > decide.SettleLimit {
		return nil
	}
	_, _, err := s.monitor.AwaitScreen(ctx, decide.SettleLimit, func(screen terminal.Screen) bool { return len(screen.Rows) > 0 })
	return err
}

// snapshot takes one look at the session and its screen, for the agent.
func (s *session) snapshot(ctx context.Context) (Result, monitor.Inspection, error) {
	now, err := s.monitor.Inspect(ctx)
	if err != nil {
		return Result{}, now, err
	}
	return s.present(now), now, nil
}

// present puts a look into a result.
func (s *session) present(now monitor.Inspection) Result {
	o, screen := now.Seen, now.Screen
	s.learnEnvironment(o)
	r := Result{State: now.State, Reason: Reason(now.Need), Program: now.Program}
	r.locate(o.Location(screen))
	if r.Reason == ReasonPassword || r.Reason == ReasonApproval {
		r.Hint = s.m.advice(decide.Verdict{Activity: now.Activity})
	}
	if r.Host == "" && o.AtFarPrompt(screen) && !s.m.opts.ReadOnly {
		r.Hint = farPromptHint
	}
	if last := o.Ledger.Last; last.Open() && r.State != Idle {
		r.CommandID = last.ID
	}
	if r.Reason == ReasonApproval {
		r.Rule = o.Ledger.Last.Rule
	}
	if c := screen.Cursor; c != nil {
		r.Cursor = fmt.Sprintf("%d,%d", c.Row+1, c.Column+1)
	}
	var rows []string
	for _, row := range screen.Highlighted {
		rows = append(rows, strconv.Itoa(row+1))
	}
	r.Highlighted = strings.Join(rows, ",")
	s.showSelection(&r, o, screen)
	s.showScreen(&r, screen)
	s.shown(o, screen)
	return r
}
