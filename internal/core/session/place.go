package session

import (
	"cmp"
	"context"
	"errors"
	"os"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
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
	defer m.countCall()()
	limited, cancel := context.WithDeadline(ctx, m.waitLimit(ctx))
	defer cancel()
	s, err := m.choose(limited, name, toLocate)
	var place Place
	if err == nil {
		place, err = s.locate(limited)
	}
	if errors.Is(err, terminal.ErrClosed) || errors.Is(err, terminal.ErrNotFound) {
		err = nil
	} else if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = errTooSlow
	}
	place.Cwd = cmp.Or(place.Cwd, startDir())
	return place, err
}

func (s *session) locate(ctx context.Context) (Place, error) {
	o, err := s.monitor.Look(ctx)
	if err != nil {
		return Place{}, err
	}
	if last := o.Ledger.Last; o.KnownRemote() && o.Raw() && (!last.Open() || last.Group == "") {
		return Place{}, errRemote
	}
	place := s.place(o)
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

func (s *session) place(o decide.Observation) Place {
	return Place{Kind: cmp.Or(o.Kind, o.Shell.Kind), Cwd: o.Cwd(), Dir: s.Dir}
}

// startDir is where a new session would start.
func startDir() string {
	dir, err := os.Getwd()
	if err != nil || home.Nowhere(dir) {
		dir, _ = os.UserHomeDir() // with neither, the folder is unknown
	}
	return dir
}
