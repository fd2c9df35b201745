package session

import (
	"context"
	"fmt"
)

// read runs a read-only call that shows a session. The agent may take that for what the user is looking at.
// If the call went to the held session and the user has moved on, the result says where they are.
func (m *Manager) read(ctx context.Context, name string, in intent, act func(context.Context, *call) (Result, error)) (Result, error) {
	held := name == "" && m.heldID() != ""
	return m.do(ctx, name, in, Wait{}, func(ctx context.Context, c *call) (Result, error) {
		if err := c.awaitFirstPrompt(ctx); err != nil {
			return Result{}, err
		}
		r, err := act(ctx, c)
		if err == nil && held {
			r.Elsewhere = c.elsewhere(ctx)
			r.hint("%s", r.Elsewhere)
		}
		return r, err
	})
}

// elsewhere says which other session the user is in, if they are known to be in one.
func (s *session) elsewhere(ctx context.Context) string {
	t, err := s.m.backend.Active(ctx, false)
	if err != nil || t.Info().ID == s.ID {
		return ""
	}
	other := s.m.adopt(t)
	o, err := other.monitor.Look(ctx)
	if err != nil || o.Unwatched {
		return ""
	}
	where := other.label()
	if cwd := o.Cwd(); cwd != "" {
		where += ", in " + cwd
	}
	return fmt.Sprintf("This is session %s, but the user is now in session %s. To read there, pass session=%s.", s.label(), where, active)
}
