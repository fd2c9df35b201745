package session

import (
	"context"

	"termbridge/internal/tty"
)

// A promptingShell is how a hooked shell looks from outside while it is at its prompt.
type promptingShell struct {
	hook  string
	front tty.Front
}

// front returns the foreground job. Looking it up costs a good part of a quick command, and on a Mac
// runs ps. So while the tty itself says that the hooked shell is editing a line, the last look serves.
func (s *session) front(ctx context.Context, t seat) (tty.Front, error) {
	state := t.Shell
	prompting := state.Keys && state.Hook != t.ledger.Deaf && state.AtPrompt && t.Editing && t.Leader == state.PID()
	if last := s.prompting.Load(); prompting && last != nil && last.hook == state.Hook {
		return last.front, nil
	}
	front, err := s.term.Front(ctx)
	if prompting && err == nil && len(front.Job) == 1 && front.Job[0].PID == t.Leader && front.Editing() {
		s.prompting.Store(&promptingShell{state.Hook, front})
	}
	return front, err
}
