package session

import (
	"context"
	"errors"
	"strings"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

// prepare returns a seat that a command can be submitted to: a hooked shell, or another with an empty line.
func (s *session) prepare(ctx context.Context, t seat, remote bool) (seat, error) {
	switch {
	case t.occupant == hooked:
		return t, nil
	case t.occupant != bare && (t.occupant != relay || !remote):
		return t, s.refuse(ctx, t)
	}
	if last := t.ledger.Last; last.Marked && last.open() && last.Shell == t.pid() {
		screen, err := s.term.Screen(ctx)
		if err != nil {
			return t, err
		}
		if !t.promptIsBack(screen) && !last.Started.IsZero() {
			return t, s.refuse(ctx, t)
		}
	}
	if t.ledger.Bare.PID == t.pid() && t.occupant == relay {
		t.kind = t.ledger.Bare.Kind
	}
	known, err := s.emptyLine(ctx, t)
	if err != nil {
		return t, err
	}
	if t.occupant == relay && t.kind == "" {
		if t.kind, err = s.askName(ctx, t); err != nil {
			return t, err
		}
	}
	if t.ledger, err = s.update(t.Status, func(l *ledger) {
		known.Kind = t.kind
		l.Touched, l.Bare = true, known
	}); err != nil {
		return t, err
	}
	if t.occupant == bare && t.kind.Hookable() {
		loaded := t.Shell.Hook != t.ledger.Deaf && s.Hook.Reporter(t.Shell, t.front.Job[0])
		if !loaded && t.ledger.Unhookable != t.pid() {
			return s.loadHook(ctx, t)
		}
	}
	if t.kind.IsPowerShell() {
		return t, errNoLineEditor
	}
	return t, nil
}

// promptIsBack reports whether the shell that took a marked command is showing its prompt again.
func (t seat) promptIsBack(screen terminal.Screen) bool {
	row, last := lastRow(screen), t.ledger.Last
	interrupted := last.Interrupted || strings.Contains(strings.Join(screen.Rows[max(len(screen.Rows)-3, 0):], ""), "^C")
	return t.pid() == last.Shell && !screen.Alternate &&
		(row == t.ledger.Bare.Prompt || t.atCmdPrompt(screen) || interrupted && shell.LooksLikePrompt(row))
}

// loadHook types the line that loads the hook. A shell that will not load it is used without.
func (s *session) loadHook(ctx context.Context, t seat) (seat, error) {
	line, err := s.Hook.SourceLine(t.kind)
	if err != nil {
		return t, s.diskError(err)
	}
	if err := s.write(ctx, line+"\r"); err != nil {
		return t, err
	}
	old := t.Shell.Hook
	st, err := s.awaitAnswer(ctx, t, answerLimit, func(st terminal.Status) bool { return st.Shell.Hook != old })
	if err == nil && st.Shell.Hook == old {
		_, err = s.update(st, func(l *ledger) { l.Unhookable = t.pid() })
	}
	if err != nil {
		return t, err
	}
	if t, err = s.settle(ctx, time.Time{}); err != nil {
		return t, err
	}
	return s.prepare(ctx, t, false)
}

// askName learns the syntax of a shell that we cannot see, and that it is a shell at all.
func (s *session) askName(ctx context.Context, t seat) (kind shell.Kind, err error) {
	var token string
	if _, err := s.update(t.Status, func(l *ledger) { token = l.newToken() }); err != nil {
		return "", err
	}
	if err := s.write(ctx, shell.NameLine(token)+"\r"); err != nil {
		return "", err
	}
	answered, err := s.watchScreen(ctx, answerLimit, func(screen terminal.Screen) (ok bool) {
		kind, ok = shell.NameIn(screen.Rows, token)
		return ok && lastRow(screen) != "" && !strings.HasPrefix(lastRow(screen), token)
	})
	if err == nil && !answered && kind == "" {
		err = errors.New("no Unix shell answered there, so the command was not typed; look with read_screen, and use send_keys")
	}
	return kind, err
}

// executable returns the shell's program, for a syntax check, or "" for one on another machine.
func (t seat) executable() string {
	if t.occupant == relay || len(t.front.Job) == 0 {
		return ""
	}
	return tty.Executable(t.front.Job[0])
}
