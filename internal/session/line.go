package session

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"termbridge/internal/shell"
)

// This file decides whose the text on a prompt's line is.

// A line names one showing of a prompt, until a person types at it.
type line struct {
	PID     int    `json:"pid"`
	Prompts uint64 `json:"prompts"`
	Typed   uint64 `json:"typed"`
}

func (t seat) line() line { return line{t.pid(), t.Shell.Prompts, t.Typed} }

// spareKey is the last character that the agent sent to a program, which may have left it unread.
// It is kept in memory alone, as it may be part of a password.
type spareKey struct {
	prompts uint64 // shown before it was sent
	key     rune
}

func (s *session) noteSpare(t seat, keys string) {
	key, _ := utf8.DecodeLastRuneInString(keys)
	s.spare.Store(&spareKey{t.Shell.Prompts, key})
}

func typing() error {
	return busy(ReasonTyping, "", "There is unfinished text on the line. If it is the user's, try later or use open_session.")
}

// seesTyping reports whether Status.Typed counts a person's keys. It does on a pty, whose hook has a nonce.
func (s *session) seesTyping() bool { return s.Hook.Nonce != "" }

// agentsLine reports whether what is on the line is known not to be the user's: it is keys of the
// agent's, or the terminal's answer to a query in some output.
func (s *session) agentsLine(ctx context.Context, t seat) bool {
	spare := s.spare.Load()
	switch {
	case t.ledger.Keyed == t.line():
		return true
	case s.seesTyping() && t.Typed == t.ledger.Last.Typed:
		return t.kind != shell.Zsh || t.Typed == 0 || t.Unwatched // zsh's push-line brings back older text
	case spare == nil || spare.prompts+1 != t.Shell.Prompts:
		return false
	}
	screen, err := s.term.Screen(ctx)
	return err == nil && strings.HasSuffix(lastRow(screen), string(spare.key))
}

// explainTyping turns a refusal over the agent's own text into one that says how to clear it.
func (s *session) explainTyping(ctx context.Context, t seat, err error) error {
	if r, ok := asRefusal(err); !ok || r.Reason != ReasonTyping || s.awaitsApproval(t) {
		return err
	}
	if now, lookErr := s.look(ctx); lookErr == nil && s.agentsLine(ctx, now) {
		return busy(ReasonTyping, "", "Text that is not the user's is on the line. Clear it with send_control_character C.")
	}
	return err
}

// reactionTime is the least that a person needs to start something at a new prompt.
const reactionTime = time.Second

// searching reports whether the user is in a history search, which the hook's key would end.
// The look costs an Apple Event, so it is spared when they cannot have typed.
func (s *session) searching(ctx context.Context, t seat) bool {
	last := t.ledger.Last
	if s.seesTyping() && t.Typed == last.Typed || !s.seesTyping() && time.Since(last.Started) < last.Took+reactionTime {
		return false
	}
	screen, err := s.term.Screen(ctx)
	return err == nil && len(screen.Rows) > 0 && shell.Searching(screen.Rows[len(screen.Rows)-1])
}
