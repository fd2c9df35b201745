package session

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"termbridge/internal/audit"
	"termbridge/internal/keys"
	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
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

// A stroke is one call's worth of typing.
type stroke struct {
	tool  string
	text  string   // typed as it is
	keys  []string // then these, each a key's bytes
	names string   // of the keys, for the log
}

func (k stroke) onlyInterrupts() bool {
	return k.text == "" && slices.Equal(k.keys, []string{interrupt})
}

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

// strike types, unless that would touch what is the user's.
func (s *session) strike(ctx context.Context, t seat, k stroke) error {
	if err := s.checkStroke(t, k); err != nil {
		return err
	}
	if t.free() && !s.awaitsApproval(t) && t.ledger.Keyed != t.line() && (!k.onlyInterrupts() || !s.agentsLine(ctx, t)) {
		if err := s.claimLine(ctx, t); err != nil {
			return s.explainTyping(ctx, t, err)
		}
	}
	all := k.text + strings.Join(k.keys, "")
	leavesText := t.free() && strings.TrimRight(all, "\r\n\f\x15"+interrupt) == all // not Enter, or Ctrl-L, U or C
	s.noteSpare(t, all)
	_, err := s.update(t.Status, func(l *ledger) {
		l.Touched, l.Last.Noticed = true, ""
		if l.Keyed = (line{}); leavesText {
			l.Keyed = t.line()
		}
		l.Last.Interrupted = l.Last.Interrupted || l.Last.open() && slices.Contains(k.keys, interrupt)
	})
	if err != nil && !k.onlyInterrupts() { // a full disk must not stand in the way of Ctrl-C
		return err
	}
	s.mu.Lock()
	s.mine.Noticed, s.noticed = "", ""
	s.mu.Unlock()

	parts := k.keys
	if k.text != "" {
		parts = append([]string{k.text}, parts...)
	}
	for i, part := range parts {
		if i > 0 && (i == 1 && k.text != "" || parts[i-1] == "\x1b" || parts[i-1] == interrupt) {
			if err := sleep(ctx, keyGap); err != nil {
				return err
			}
		}
		if err := s.write(ctx, part); err != nil {
			return err
		}
	}
	s.logStroke(ctx, t, k)
	return nil
}

func (s *session) checkStroke(t seat, k stroke) error {
	if s.awaitsApproval(t) && !k.onlyInterrupts() {
		return errApproval(t.ledger.Last)
	}
	if s.m.opts.Confirm && !k.onlyInterrupts() {
		if t.free() {
			return errors.New("with --confirm, a shell only takes run_command, which the user then approves")
		}
		// Even in a program: what it does not read is left for the shell.
		if strings.ContainsFunc(k.text, unicode.IsControl) || slices.ContainsFunc(k.keys, mayAccept) {
			return errors.New("with --confirm, only the user can press Enter, Escape or a control key; type the text alone, and ask them")
		}
	}
	if modes := t.front.Modes; modes != nil && modes.Canonical {
		for line := range strings.FieldsFuncSeq(k.text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if len(line) > canonicalLimit() {
				return fmt.Errorf("this program reads plain lines, which the terminal cuts at %d bytes; give it a file instead", canonicalLimit())
			}
		}
	}
	// Text that the user's job does not read would run in their shell once it ends.
	if t.occupant == program && !t.ledger.Last.open() && t.front.Input == tty.Working && !raw(t) &&
		(k.text != "" || slices.Contains(k.keys, enter)) {
		return busy(ReasonRunning, t.front.Program(), "The user's job is in front, and is not reading input. Use wait_for_terminal or open_session.")
	}
	return nil
}

// mayAccept reports whether some line editor's binding of a key could run a line.
func mayAccept(key string) bool {
	harmless := []string{"\t", backspace, interrupt, "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1bOA", "\x1bOB", "\x1bOC", "\x1bOD"}
	return strings.ContainsFunc(key, unicode.IsControl) && !slices.Contains(harmless, key)
}

func canonicalLimit() int {
	if runtime.GOOS == "darwin" {
		return 1023
	}
	return 4095
}

// claimLine makes sure that a prompt's line is empty. A hook then follows
// whatever is run from it, as it would any command of the agent's.
func (s *session) claimLine(ctx context.Context, t seat) (err error) {
	if t.occupant == hooked {
		_, _, err = s.offerToHook(ctx, t, Run{}, record{Mode: shell.ModeKeys}, "")
	} else {
		_, err = s.emptyLine(ctx, t)
	}
	return err
}

// logStroke leaves out text that the terminal did not show, which may be a password.
func (s *session) logStroke(ctx context.Context, t seat, k stroke) {
	text, names := k.text, k.names
	if modes := t.front.Modes; !t.atPrompt() && (modes == nil || !modes.Echo) {
		shown := false
		if text != "" && (modes == nil || !modes.Password()) {
			shown, _ = s.watchScreen(ctx, keyGap, func(screen terminal.Screen) bool {
				return strings.Contains(strings.Join(screen.Rows, ""), strings.TrimSpace(text))
			})
		}
		if text != "" && !shown {
			text = "(text that was not echoed)"
		}
		if slices.ContainsFunc(k.keys, func(key string) bool { return !strings.ContainsFunc(key, unicode.IsControl) }) {
			names = "keys that were not echoed"
		}
	}
	if names != "" {
		text = strings.TrimSpace(text + " <" + names + ">")
	}
	s.note(audit.Entry{Cwd: s.place(t).Cwd, Tool: k.tool, Text: text, State: "sent"})
}
