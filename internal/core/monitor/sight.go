package monitor

import (
	"context"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/audit"
)

// Onlooker returns a Monitor for a program that is no server. It writes to the log
// all the same, since whoever first sees a command's end must note it there.
func Onlooker(view terminal.View, dirs home.Dirs) *Monitor {
	return &Monitor{View: view, Book: ledger.Open(view.Info(), ledger.Options{Dirs: dirs, Log: audit.Open(dirs.Log())}), System: OS{}}
}

// A Sight is what a session is doing, as read_screen, termbridge list and the watch page all tell it.
type Sight struct {
	decide.Activity
	// Program is in front. It is empty at a prompt.
	Program string
	Seen    decide.Observation
	Screen  terminal.Screen
}

// SightOf judges one look at a session and its screen.
func SightOf(o decide.Observation, screen terminal.Screen) Sight {
	s := Sight{Activity: decide.ActivityOf(o, screen), Seen: o, Screen: screen}
	if s.State != ledger.Idle && s.Need != decide.Approval {
		s.Program = o.Front.Program()
	}
	return s
}

// Sight looks at the session and reads its screen.
func (m *Monitor) Sight(ctx context.Context) (Sight, error) {
	o, err := m.Look(ctx)
	if err != nil {
		return Sight{Seen: o}, err
	}
	screen, err := m.Screen(ctx)
	return SightOf(o, screen), err
}
