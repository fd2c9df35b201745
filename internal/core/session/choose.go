package session

import (
	"context"
	"time"

	"termbridge/internal/core/terminal"
)

// active is the session name that moves work to the focus at once.
const active = "active"

// An intent is what a call will do with its session.
type intent int

const (
	toType   intent = iota
	toRead          // may open a terminal, as there is nothing else to read
	toFollow        // asks about a command, so never opens one
	toLocate        // changes nothing, not even the hold
)

// choose picks the session for a call: the named one, the held one, or the one with the user's attention.
func (m *Manager) choose(ctx context.Context, name string, in intent) (*session, error) {
	if name != "" && name != active {
		return m.named(ctx, name)
	}
	m.mu.Lock()
	held, lapsed := m.held, m.lapsed
	m.mu.Unlock()
	if held != nil && name == "" {
		st, err := held.monitor.Now(ctx)
		held.noteCwd(st.Shell.Cwd)
		stillHeld := err == nil && !st.Closed && !lapsed
		switch {
		case err != nil && !lapsed:
			return held, err
		case err == nil && st.Closed && held.mustReportEnd(in, lapsed):
			return held, nil
		case stillHeld && (st.Shell.AtPrompt || in == toFollow):
			return held, m.refuseIfMoved(ctx, held, in)
		case stillHeld:
			return m.innerSession(ctx, held, in)
		}
	}
	t, err := m.focused(ctx, in <= toRead && !m.opts.ReadOnly)
	if err != nil {
		return nil, err
	}
	s := m.adopt(t)
	if in == toLocate {
		return s, nil
	}
	expected := name == active || m.opts.Hold == 0 || held == nil || held.agentKnows().toldEnd
	m.mu.Lock()
	m.held, m.lapsed = s, false
	if expected {
		m.expected = s
	}
	m.mu.Unlock()
	return s, m.refuseIfMoved(ctx, s, in)
}

// focused asks the back end for one call at a time. A burst of first calls would otherwise
// crowd out the very session that they are all waiting for.
func (m *Manager) focused(ctx context.Context, open bool) (terminal.Terminal, error) {
	select {
	case m.focusLock <- struct{}{}:
		defer func() { <-m.focusLock }()
		return m.backend.Active(ctx, open)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// innerSession returns the held session or, once that only shows a tmux pane or a shared shell, the one that it shows.
func (m *Manager) innerSession(ctx context.Context, held *session, in intent) (*session, error) {
	front, err := held.monitor.Front(ctx)
	if err != nil || front.Modes == nil || !front.Modes.Relaying() {
		return held, m.refuseIfMoved(ctx, held, in)
	}
	t, err := m.backend.Find(ctx, held.ID)
	if err != nil || t == held.monitor.View {
		return held, m.refuseIfMoved(ctx, held, in)
	}
	s := m.adopt(t)
	if in == toLocate {
		return s, nil
	}
	place, err := s.locate(ctx)
	m.mu.Lock()
	m.held = s
	if err == nil && m.expected == held && sameFolder(place.Cwd, held.agentKnows().cwd) {
		m.expected = s // a command means there what it meant before
	}
	m.mu.Unlock()
	return s, m.refuseIfMoved(ctx, s, in)
}

// countCall counts a call as under way until it leaves. The hold lasts while calls come close enough together.
func (m *Manager) countCall() (leave func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lapsed = m.lapsed || !m.holding()
	m.calls++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.calls--
		m.lastCall = time.Now()
	}
}

// holding reports whether calls still stay in the last session. It needs m.mu.
func (m *Manager) holding() bool {
	return m.opts.Hold > 0 && (m.calls > 0 || time.Since(m.lastCall) < m.opts.Hold)
}

// heldID names the session that calls go to whatever has the focus, if there is one.
func (m *Manager) heldID() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.held == nil || m.lapsed || !m.holding() {
		return ""
	}
	return m.held.ID
}

// refuseIfMoved refuses the first call that would type in a session the agent does not expect,
// and any that the agent made before it could read that refusal.
func (m *Manager) refuseIfMoved(ctx context.Context, s *session, in intent) error {
	if in != toType {
		return nil
	}
	m.mu.Lock()
	expected := m.expected
	if m.expected = s; expected != nil && expected.ID != s.ID {
		m.movedFrom, m.movedAt = expected, time.Now()
	} else if callStart(ctx).Before(m.movedAt) {
		expected = m.movedFrom
	}
	m.mu.Unlock()
	if expected == nil || expected.ID == s.ID {
		return nil
	}
	r := busy(ReasonMoved, "The user is now in this session, so nothing was typed. Call again to type here, or pass session=%s.", expected.label())
	if place, err := s.locate(ctx); err == nil {
		r.Cwd = place.Cwd
	}
	return resultError{r}
}

// mustReportEnd reports whether a call must hear that the held session closed, instead of going on in another.
// The agent's own session, still in the folder where it began, can be started afresh unannounced.
func (s *session) mustReportEnd(in intent, lapsed bool) bool {
	t := s.agentKnows()
	replaceable := s.Restarts && t.cwd == t.firstCwd && (t.command == 0 || t.EndReturned)
	if t.toldEnd || in == toLocate {
		return false
	}
	return in == toFollow || !replaceable && !lapsed
}
