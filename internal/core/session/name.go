package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/lazy"
)

// uuid matches the ids of iTerm2's panes, and shortUUID the start that stands for one.
var (
	uuid      = lazy.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
	shortUUID = lazy.MustCompile(`^[[:xdigit:]]{8}$`)
)

// label is what results call a session: its name, or else its id, cut short if that is a UUID.
func label(id, name string) string {
	if uuid.MatchString(id) {
		id, _, _ = strings.Cut(id, "-")
	}
	return cmp.Or(name, id)
}

func (s *session) label() string { return label(s.ID, s.Name) }

// named returns the session that has this name, id or short id.
func (m *Manager) named(ctx context.Context, name string) (*session, error) {
	known := m.known(name)
	id := name
	if known != nil && known.Name != name {
		id = known.ID // a name may have passed to another session, but an id has not
	}
	t, err := m.backend.Find(ctx, id)
	if errors.Is(err, terminal.ErrNotFound) && known == nil && shortUUID.MatchString(name) {
		t, err = m.findShort(ctx, name)
	}
	switch {
	case err == nil:
		return m.adopt(t), nil
	case !errors.Is(err, terminal.ErrNotFound):
		return nil, err
	case known != nil:
		return known, nil // it closed since the last call, and this one says so
	}
	return nil, fmt.Errorf("there is no session %.80q; list_sessions shows the open ones", name)
}

// known returns a session that this server has met, unless the agent has heard of its end.
func (m *Manager) known(name string) *session {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if (s.ID == name || s.label() == name) && !s.agentKnows().toldEnd {
			return s
		}
	}
	return nil
}

func (m *Manager) findShort(ctx context.Context, short string) (terminal.Terminal, error) {
	listings, err := m.backend.List(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, l := range listings {
		if strings.EqualFold(label(l.ID, ""), short) {
			ids = append(ids, l.ID)
		}
	}
	switch len(ids) {
	case 0:
		return nil, terminal.ErrNotFound
	case 1:
		return m.backend.Find(ctx, ids[0])
	}
	return nil, fmt.Errorf("%s is the start of more than one session's id; give one of %s", short, strings.Join(ids, ", "))
}
