package monitor

import (
	"context"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// This file spares two questions to the terminal, each a tenth of a quick call. That is safe only
// where the user's keys are counted, since ours are then not typed if one of theirs has come.

// justNow is how old a status may be, and still serve. A call reads one to choose its session.
const justNow = time.Millisecond

type timedStatus struct {
	terminal.Status
	at time.Time
}

// lookAgain is Look by a status that has just been read, if that shows a prompt and no call has typed since.
func (m *Monitor) lookAgain(ctx context.Context) (o decide.Observation, ok bool) {
	last := m.latest.Load()
	if last == nil || time.Since(last.at) > justNow || !last.Shell.AtPrompt || !m.Info().CountsKeys {
		return o, false
	}
	o, err := m.LookAt(ctx, last.Status)
	nothingOffered := o.Ledger.Next.ID == 0 && o.Ledger.Last.Token == o.Shell.Command.Token && !o.Ledger.Last.Open()
	return o, err == nil && o.Occupant == decide.Hooked && nothingOffered && o.Untouched()
}

// A promptingShell is how a hooked shell looks from outside while it is at its prompt.
type promptingShell struct {
	hook  string
	front tty.Front
}

// front returns the foreground job. The last look serves while the same shell is editing a line, and the user has pressed no key.
func (m *Monitor) front(ctx context.Context, o decide.Observation) (tty.Front, error) {
	prompting := o.HookAtPrompt() && o.Editing && o.Terminal.CountsKeys && o.Untouched()
	if last := m.prompting.Load(); prompting && last != nil && last.hook == o.Shell.Hook {
		return last.front, nil
	}
	front, err := m.Front(ctx)
	if prompting && err == nil && len(front.Job) == 1 && front.Job[0].PID == o.Shell.PID() && front.Editing() {
		m.prompting.Store(&promptingShell{o.Shell.Hook, front})
	}
	return front, err
}
