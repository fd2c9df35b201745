package session

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"termbridge/internal/audit"
	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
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

	if t.free() && k.onlyInterrupts() {
		// A shell that is still handling the hook's key would spend the signal on that.
		if err := sleep(ctx, keyGap); err != nil {
			return err
		}
	}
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
		if err := s.write(ctx, part); i > 0 && errors.Is(err, terminal.ErrClosed) {
			break // the keys before it were typed, and may be what ended the session
		} else if err != nil {
			return err
		}
	}
	s.logStroke(ctx, t, k)
	return s.awaitLineEnd(ctx, t, all)
}

// awaitLineEnd waits for a shell to act on keys that end its line. Until then its line editor would
// drop the next call's keys after Ctrl-C, and the session would look idle after Enter.
func (s *session) awaitLineEnd(ctx context.Context, t seat, keys string) (err error) {
	prompted := func(st terminal.Status) bool { return st.Shell.Prompts != t.Shell.Prompts }
	switch {
	case !t.free():
	case t.occupant == hooked && strings.ContainsAny(keys, "\r\n"+interrupt):
		_, err = s.awaitAnswer(ctx, t, promptDelay, func(st terminal.Status) bool { return prompted(st) || !st.Shell.AtPrompt })
	case strings.Contains(keys, interrupt):
		_, err = s.awaitStatus(ctx, t.Status, promptDelay, prompted)
	}
	return err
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
