package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termbridge/internal/keys"
)

const (
	interrupt = "\x03"
	enter     = "\r"

	// keyGap separates keys that a program would take for one if they came together:
	// text and Enter for a paste, Escape and a letter for Alt.
	keyGap = 60 * time.Millisecond
	// keyLimit keeps a call's pauses well inside its time.
	keyLimit = 500
)

// Control sends one control character. It needs no turn, so it gets past calls that are waiting.
func (m *Manager) Control(ctx context.Context, name, letter string) (Result, error) {
	key, err := keys.Control(letter)
	if err != nil {
		return Result{}, err
	}
	k := stroke{tool: "send_control_character", keys: []string{key}, names: "ctrl+" + strings.ToLower(letter)}
	in := toType
	if len(m.opts.OnlyFrom) > 0 {
		if in = toFollow; !k.onlyInterrupts() {
			return Result{}, errors.New("this server can only interrupt its own commands; use the letter C")
		}
	}
	return m.call(ctx, name, in, func(s *session) (Result, error) {
		t, release, err := s.reach(ctx)
		if err != nil {
			return Result{}, err
		}
		defer release()
		if last := t.ledger.Last; len(m.opts.OnlyFrom) > 0 && (!last.open() || !m.allows(last)) {
			return Result{}, errors.New("no command of this server's is running, so nothing was sent")
		}
		return Result{}, s.strike(ctx, t, k)
	})
}

// SendKeys types text and named keys, and returns the screen once it has settled.
func (m *Manager) SendKeys(ctx context.Context, name, text string, names []string) (Result, error) {
	if text == "" && len(names) == 0 {
		return Result{}, errors.New("give text, keys or both")
	} else if len(names) > keyLimit {
		return Result{}, fmt.Errorf("%d keys are past the limit of %d; put plain characters in text", len(names), keyLimit)
	}
	encoded, err := keys.Encode(names, false)
	if err := errors.Join(err, checkText(text)); err != nil {
		return Result{}, err
	}
	return m.call(ctx, name, toType, func(s *session) (Result, error) {
		t, release, err := s.reach(ctx)
		if err != nil {
			return Result{}, err
		}
		defer release()
		k := stroke{tool: "send_keys", text: text, keys: encoded, names: strings.Join(names, " ")}
		if other, _ := keys.Encode(names, true); !slices.Equal(other, encoded) && s.wantsAppCursor(ctx, t) {
			k.keys = other
		}
		if err := s.strike(ctx, t, k); err != nil {
			return Result{}, err
		}
		return s.afterKeys(ctx, t, k)
	})
}

// wantsAppCursor says which of an arrow's two codes to send. iTerm2 does not tell, but
// programs that use the alternate screen nearly always ask for the second.
func (s *session) wantsAppCursor(ctx context.Context, t seat) bool {
	screen, err := s.term.Screen(ctx)
	return err == nil && (screen.AppCursor || screen.Cursor == nil && screen.Alternate && !t.atPrompt())
}

// reach finds out where keys would go. A prompt needs the turn. A program does not, and
// must not wait for it: the call that holds the turn may be waiting for that very program.
func (s *session) reach(ctx context.Context) (t seat, release func(), err error) {
	if err := s.guard(ctx); err != nil {
		return t, nil, err
	}
	for deadline := time.Now().Add(DefaultWait); ; {
		t, err = s.look(ctx)
		if err != nil || !t.atPrompt() && t.occupant != settling || t.running() {
			return t, func() {}, err
		}
		release, err = s.takeTurn(ctx, time.Now().Add(5*lockRetry))
		if _, taken := asRefusal(err); taken && time.Now().Before(deadline) {
			continue
		} else if err != nil {
			return t, nil, err
		}
		if t, err = s.settle(ctx, time.Time{}); err != nil {
			release()
		}
		return t, release, err
	}
}

// running reports whether the shell in front is in the middle of the agent's marked command.
func (t seat) running() bool {
	last := t.ledger.Last
	return last.Marked && last.open() && !last.Started.IsZero() && last.Shell == t.pid()
}

// free reports whether a shell is at its prompt with no command of anyone's under way.
func (t seat) free() bool {
	return t.occupant == hooked && t.Shell.AtPrompt || t.occupant == bare && !t.running()
}
