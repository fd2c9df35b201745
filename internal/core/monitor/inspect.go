package monitor

import (
	"context"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
)

// An Inspection is what a session is doing, as read_screen, termbridge list and the watch page all tell it.
type Inspection struct {
	decide.Activity
	// Program is in front. It is empty at a prompt.
	Program string
	Seen    decide.Observation
	Screen  terminal.Screen
}

// InspectionOf says what a session is doing, from an Observation and its screen.
func InspectionOf(o decide.Observation, screen terminal.Screen) Inspection {
	s := Inspection{Activity: decide.ActivityOf(o, screen), Seen: o, Screen: screen}
	if s.State != ledger.Idle && s.Need != decide.Approval {
		s.Program = o.Front.Program()
	}
	return s
}

// Inspect looks at the session and reads its screen.
func (m *Monitor) Inspect(ctx context.Context) (Inspection, error) {
	o, err := m.Look(ctx)
	if err != nil {
		return Inspection{Seen: o}, err
	}
	screen, err := m.Screen(ctx)
	return InspectionOf(o, screen), err
}
