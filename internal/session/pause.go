package session

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"termbridge/internal/home"
)

// Pause takes the keyboard from the agent in one session, or everywhere when name is empty.
func (m *Manager) Pause(ctx context.Context, name string) error {
	return m.setPause(ctx, name, home.PausedFile, home.ResumedFile)
}

// Resume gives it back.
func (m *Manager) Resume(ctx context.Context, name string) error {
	return m.setPause(ctx, name, home.ResumedFile, home.PausedFile)
}

func (m *Manager) setPause(ctx context.Context, name, set, unset string) error {
	dirs := m.opts.Dirs
	dir := dirs.State
	stale := []string{filepath.Join(dir, unset)}
	if name != "" {
		var err error
		if dir, err = m.sessionDir(ctx, name); err != nil {
			return err
		}
		stale = []string{filepath.Join(dir, unset)}
	} else {
		for _, parent := range []string{dirs.Sessions(), dirs.Panes()} {
			entries, _ := os.ReadDir(parent) // there may be none yet
			for _, e := range entries {
				if e.IsDir() {
					stale = append(stale, filepath.Join(parent, e.Name(), set), filepath.Join(parent, e.Name(), unset))
				}
			}
		}
	}
	err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, set), nil, 0o600))
	for _, path := range stale {
		if removeErr := os.Remove(path); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return err
}

// sessionDir finds a session of either back end, and also the one that the user is typing this in.
func (m *Manager) sessionDir(ctx context.Context, name string) (string, error) {
	for _, parent := range []string{m.opts.Dirs.Sessions(), m.opts.Dirs.Panes()} {
		entries, _ := os.ReadDir(parent) // there may be none yet
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && e.Name() == name }) {
			return filepath.Join(parent, name), nil
		}
	}
	s, err := m.named(ctx, name)
	if err != nil {
		return "", err
	}
	return s.Dir, nil
}

// mayType is asked just before every write, so that a pause takes hold at once.
func (s *session) mayType(ctx context.Context) error {
	if s.m.opts.Dirs.Paused(s.Dir) {
		_, _ = s.status(ctx) // only for the refusal's cwd
		return busy(ReasonPaused, "", "The user has paused you. Ask them to run: termbridge resume")
	}
	return ctx.Err()
}

func (s *session) write(ctx context.Context, keys string) error {
	if err := s.mayType(ctx); err != nil {
		return err
	}
	return s.term.Write(ctx, keys)
}
