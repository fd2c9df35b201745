package session

import (
	"context"
	"path/filepath"
)

// SetPause takes the keyboard from the agent or gives it back: in one session, or everywhere when name is empty.
func (m *Manager) SetPause(ctx context.Context, name string, paused bool) error {
	if name == "" {
		return m.opts.Dirs.SetPause("", paused)
	}
	// By its folder we also find the session that the user is typing this in, which no back end would return.
	for _, dir := range m.opts.Dirs.SessionFolders() {
		if filepath.Base(dir) == name {
			return m.opts.Dirs.SetPause(dir, paused)
		}
	}
	s, err := m.named(ctx, name)
	if err != nil {
		return err
	}
	return m.opts.Dirs.SetPause(s.Dir, paused)
}
