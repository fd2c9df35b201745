package session

import (
	"cmp"
	"context"
	"errors"
	"os"

	"termbridge/internal/home"
	"termbridge/internal/shell"
	"termbridge/internal/terminal"
)

// A Place is where a command would run.
type Place struct {
	Kind shell.Kind // empty when no shell is at its prompt yet
	Cwd  string
	Dir  string // an owner-only folder for files that a command writes for us; empty without a session
}

var errRemote = errors.New("this session is behind ssh or a container, where the project's files cannot be seen; use run_command with remote=true, or open_session")

// Locate says where a command would run. It opens no terminal, and refuses a session on another machine.
func (m *Manager) Locate(ctx context.Context, name string) (Place, error) {
	s, err := m.choose(ctx, name, toLocate)
	defer m.leave()
	var place Place
	if err == nil {
		place, err = s.locate(ctx)
	}
	if _, closed := asRefusal(err); closed || errors.Is(err, terminal.ErrNotFound) {
		err = nil
	}
	place.Cwd = cmp.Or(place.Cwd, startDir())
	return place, err
}

func (s *session) locate(ctx context.Context) (Place, error) {
	t, err := s.look(ctx)
	if err != nil {
		return Place{}, err
	}
	if t.occupant == relay && raw(t) && (!t.ledger.Last.open() || t.ledger.Last.Group == "") {
		return Place{}, errRemote
	}
	place := s.place(t)
	if place.Cwd == "" { // a pane without the hook, on a system that does not show a process's folder
		listings, _ := s.m.backend.List(ctx)
		for _, l := range listings {
			if l.ID == s.ID {
				place.Cwd = l.Cwd
			}
		}
	}
	return place, nil
}

func (s *session) place(t seat) Place {
	cwd := cmp.Or(t.Shell.Cwd, t.front.Cwd)
	if t.occupant == bare {
		cwd = cmp.Or(t.front.Cwd, cwd)
	}
	return Place{Kind: cmp.Or(t.kind, t.Shell.Kind), Cwd: cwd, Dir: s.Dir}
}

// startDir is where a new session would start.
func startDir() string {
	dir, err := os.Getwd()
	if err != nil || home.Nowhere(dir) {
		dir, _ = os.UserHomeDir() // with neither, the folder is unknown
	}
	return dir
}
