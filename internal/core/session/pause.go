package session

import (
	"context"
	"path/filepath"

	"termbridge/internal/core/ledger"
)

// Pause takes the keyboard from the agent in one session, or everywhere when name is empty.
func (m *Manager) Pause(ctx context.Context, name string) error { return m.setPause(ctx, name, true) }

// Resume gives it back.
func (m *Manager) Resume(ctx context.Context, name string) error { return m.setPause(ctx, name, false) }

func (m *Manager) setPause(ctx context.Context, name string, paused bool) error {
	if name == "" {
		return ledger.SetPause(m.opts.Dirs, "", paused)
	}
	// By its folder we also find the session that the user is typing this in, which no back end would return.
	for _, dir := range ledger.Folders(m.opts.Dirs) {
		if filepath.Base(dir) == name {
			return ledger.SetPause(m.opts.Dirs, dir, paused)
		}
	}
	s, err := m.named(ctx, name)
	if err != nil {
		return err
	}
	return ledger.SetPause(m.opts.Dirs, s.Dir, paused)
}
