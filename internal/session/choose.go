package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"termbridge/internal/terminal"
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

// choose picks the session for a call, which must then leave.
func (m *Manager) choose(ctx context.Context, name string, in intent) (*session, error) {
	m.choosing.Lock()
	defer m.choosing.Unlock()
	if m.held != nil && !m.holding() {
		m.held.lapsed = true
	}
	m.mu.Lock()
	m.calls++
	m.mu.Unlock()

	if name != "" && name != active {
		return m.named(ctx, name)
	}
	if s := m.held; s != nil && name == "" {
		if t, ok := s.term.(terminal.Vouching); ok && in == toType && !s.lapsed && t.Alive() {
			return s, m.announce(ctx, s, in) // the call reads the status itself
		}
		st, err := s.status(ctx)
		switch {
		case err != nil && !s.lapsed:
			return s, err
		case err == nil && st.Closed && s.owesEnd(in):
			return s, nil
		case err == nil && !st.Closed && !s.lapsed:
			return s, m.announce(ctx, s, in)
		}
	}
	t, err := m.backend.Active(ctx, in <= toRead && !m.opts.ReadOnly)
	if err != nil {
		return nil, err
	}
	s := m.adopt(t)
	if in == toLocate {
		return s, nil
	}
	if name == active || m.opts.Hold == 0 || m.held == nil || m.held.ended() {
		m.announced = s.ID
	}
	m.held, s.lapsed = s, false
	return s, m.announce(ctx, s, in)
}

// holding reports whether the calls have come close enough together for work to stay where it is.
func (m *Manager) holding() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.opts.Hold > 0 && (m.calls > 0 || time.Since(m.lastCall) < m.opts.Hold)
}

func (m *Manager) leave() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls--
	m.lastCall = time.Now()
}

// announce refuses the first call that would type in a session the agent does not expect.
func (m *Manager) announce(ctx context.Context, s *session, in intent) error {
	if in != toType || m.announced == s.ID {
		return nil
	}
	r := busy(ReasonMoved, "", "The user is now in this session, so nothing was typed. Call again to type here, or pass session=%s.", m.announced)
	m.announced = s.ID
	if place, err := s.locate(ctx); err == nil {
		r.Cwd = place.Cwd
	}
	return r
}

func (m *Manager) named(ctx context.Context, name string) (*session, error) {
	t, err := m.backend.Find(ctx, name)
	if errors.Is(err, terminal.ErrNotFound) {
		m.mu.Lock()
		s := m.sessions[name]
		m.mu.Unlock()
		if s != nil && !s.ended() {
			return s, nil // it closed since the last call, and this one says so
		}
		return nil, fmt.Errorf("there is no session %.80q; list_sessions shows the open ones", name)
	} else if err != nil {
		return nil, err
	}
	return m.adopt(t), nil
}

func (m *Manager) adopt(t terminal.Terminal) *session {
	info := t.Info()
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sessions[info.ID]
	if s == nil || s.term != t {
		s = &session{m: m, term: t, Info: info, turn: make(chan struct{}, 1)}
		m.sessions[info.ID] = s
	}
	return s
}

func (s *session) ended() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.endReported
}

// owesEnd reports whether a call must hear that the held session closed, instead of going on in another.
// The agent's own session, still in the folder where it began, can be started afresh unannounced.
func (s *session) owesEnd(in intent) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	replaceable := s.Agents && s.Hook.Nonce != "" && s.cwd == s.firstCwd && (s.mine.ID == 0 || s.mine.Reported)
	return !s.endReported && in != toLocate && (in == toFollow || !replaceable && !s.lapsed)
}
