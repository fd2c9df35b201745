package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/mask"
	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

const (
	// stillTime is how long a screen must stay the same to have settled.
	stillTime = 150 * time.Millisecond
	// thinkTime is the same for a program that is not back at the keyboard.
	thinkTime = time.Second
	// redrawLimit ends the wait for a screen that never settles.
	redrawLimit = 3 * time.Second
)

// ReadScreen returns what a person sees, and what the session is doing.
func (m *Manager) ReadScreen(ctx context.Context, name string) (Result, error) {
	return m.call(ctx, name, toRead, func(s *session) (Result, error) {
		if err := s.awaitFirstPrompt(ctx); err != nil {
			return Result{}, err
		}
		r, _, err := s.snapshot(ctx)
		return r, err
	})
}

// ReadTail returns the last n lines as the result's Text.
func (m *Manager) ReadTail(ctx context.Context, name string, n int) (Result, error) {
	if n < 0 {
		return Result{}, fmt.Errorf("linesOfOutput is %d; give 1 or more", n)
	}
	return m.call(ctx, name, toRead, func(s *session) (Result, error) {
		if err := s.awaitFirstPrompt(ctx); err != nil || n == 0 {
			return Result{}, err
		}
		// A few more lines than were asked for show whether the first ones are part of a private key.
		const above = 100
		lines, err := s.term.Tail(ctx, min(n, 1<<20)+above)
		if !m.opts.NoMask {
			text, _ := mask.Secrets(strings.Join(lines, "\n"))
			lines = strings.Split(text, "\n")
		}
		return Result{Text: m.Fit(strings.Join(lines[max(len(lines)-n, 0):], "\n"), ResultLimit).Text}, err
	})
}

// awaitFirstPrompt keeps the first read of a new session from being blank.
func (s *session) awaitFirstPrompt(ctx context.Context) error {
	if time.Since(s.Born) > settleLimit {
		return nil
	}
	_, err := s.watchScreen(ctx, settleLimit, func(screen terminal.Screen) bool { return len(screen.Rows) > 0 })
	return err
}

// snapshot takes one look at the session and its screen.
func (s *session) snapshot(ctx context.Context) (Result, seat, error) {
	t, err := s.look(ctx)
	if r, closed := asRefusal(err); closed {
		r.NotTyped = false
		return r, t, nil
	} else if err != nil {
		return Result{}, t, err
	}
	screen, err := s.term.Screen(ctx)
	if err != nil {
		return Result{}, t, err
	}
	r := Result{State: Idle}
	w := waiter{s: s}
	w.view = view{behindText: behindText(screen), alternate: screen.Alternate, repainted: screen.Repainted}
	switch {
	case s.awaitsApproval(t):
		r = Result{State: Waiting, Reason: ReasonApproval}
	case t.free(), t.occupant == bare && t.promptIsBack(screen):
	case t.occupant == settling && t.Shell.AtPrompt:
	default:
		r = Result{State: Running, Program: t.front.Program(), Reason: w.reasonFor(t)}
		if r.Reason != "" {
			r.State = Waiting
		}
	}
	if r.Reason == ReasonPassword || r.Reason == ReasonApproval {
		r.Hint = advice(r)
	}
	if last := t.ledger.Last; last.open() && r.State != Idle {
		r.CommandID = last.ID
	}
	if c := screen.Cursor; c != nil {
		r.Cursor = fmt.Sprintf("%d,%d", c.Row+1, c.Column+1)
	}
	var rows []string
	for _, row := range screen.Highlighted {
		rows = append(rows, strconv.Itoa(row+1))
	}
	r.Highlighted = strings.Join(rows, ",")
	s.showScreen(&r, screen)
	return r, t, nil
}

// afterKeys returns the screen once it has settled, with the end of the command if the keys ended it.
func (s *session) afterKeys(ctx context.Context, before seat, k stroke) (Result, error) {
	var r Result
	var t seat
	start := time.Now()
	for still := start; ; {
		if err := sleep(ctx, max(s.Poll/2, stillTime/5)); err != nil {
			return r, err
		}
		previous := r
		var err error
		if r, t, err = s.snapshot(ctx); errors.Is(err, terminal.ErrClosed) {
			st, _ := s.status(ctx) // only for the exit status
			return Result{State: Closed, Exit: st.Exit}, nil
		} else if err != nil || r.State == Closed {
			return r, err
		}
		if r.Text != previous.Text || r.State != previous.State || r.Cursor != previous.Cursor || r.Highlighted != previous.Highlighted {
			still = time.Now()
		}
		need := stillTime
		if r.State == Running && t.front.Input == tty.Working {
			need = thinkTime
		} else if r.State == Running {
			need = 2 * stillTime
		}
		if time.Since(still) >= need || time.Since(start) >= redrawLimit {
			break
		}
	}
	last := t.ledger.Last
	switch {
	case last.Phase == shell.Ended && (last.ID > before.ledger.Last.ID || before.ledger.Last.open()):
		r.State, r.Exit, r.Took, r.CommandID = Finished, last.Exit, last.Took, last.ID
	case s.m.opts.Confirm && k.text != "" && !slices.Contains(k.keys, interrupt):
		r.State, r.Reason, r.Hint = Waiting, ReasonApproval, "The text is typed. Ask the user to press Enter in the terminal."
	}
	s.hintWatching(&r, t.Status)
	return r, nil
}
