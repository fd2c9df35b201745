// Package monitor looks at a terminal, and cannot type. It gathers what package decide decides from.
package monitor

import (
	"context"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/mask"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// A Monitor looks at one terminal. It is safe for concurrent use.
type Monitor struct {
	terminal.View
	Book   *ledger.Book
	System System
}

// System is what the operating system tells of, and does to, a terminal's processes and device. Tests replace it.
type System interface {
	// Describe says how a shell in front relates to the hook.
	Describe(hook shell.Hook, state shell.State, p tty.Process) decide.Process
	// Jobs lists a shell's background jobs.
	Jobs(device string, shell int) []tty.Job
	// Unread counts the typed bytes that no program has read. It is 0 where that cannot be known.
	Unread(device string) int
	// TakeUnread reads them.
	TakeUnread(device string) string
	// Withdraw discards them.
	Withdraw(device string) error
}

// OS is the real System.
type OS struct{}

// Describe implements System.
func (OS) Describe(hook shell.Hook, state shell.State, p tty.Process) decide.Process {
	return decide.Process{Launched: hook.Launched(p), Reporter: hook.Reporter(state, p), ReadsTTY: tty.ReadsTerminal(p)}
}

// Jobs implements System.
func (OS) Jobs(device string, shell int) []tty.Job { return tty.Jobs(device, shell) }

// Unread implements System.
func (OS) Unread(device string) int {
	n, _ := tty.Unread(device) // Windows has no such count, and a closed terminal is noticed elsewhere
	return n
}

// TakeUnread implements System.
func (OS) TakeUnread(device string) string { return string(tty.TakeUnread(device)) }

// Withdraw implements System.
func (OS) Withdraw(device string) error { return tty.Withdraw(device) }

// Now returns the terminal's status without waiting.
func (m *Monitor) Now(ctx context.Context) (terminal.Status, error) {
	return m.Status(ctx, 0, 0)
}

// Look finds out who has the keyboard. If the session has ended, it returns its status and terminal.ErrClosed.
func (m *Monitor) Look(ctx context.Context) (decide.Observation, error) {
	st, err := m.Now(ctx)
	if err != nil {
		return decide.Observation{}, err
	}
	return m.LookAt(ctx, st)
}

// LookAt finds out who has the keyboard, given a status that has just been read.
func (m *Monitor) LookAt(ctx context.Context, st terminal.Status) (o decide.Observation, err error) {
	o = decide.Observation{Status: st, Terminal: m.Info(), At: time.Now()}
	if st.Closed {
		return o, terminal.ErrClosed
	}
	if o.Ledger, err = m.Book.Update(st.Shell, nil); err != nil {
		return o, err
	}
	if o.Front, err = m.Front(ctx); err != nil {
		return o, err
	}
	if job := o.Front.Job; len(job) > 0 && !o.HookAtPrompt() && shell.Interactive(job[0].Args) != "" {
		o.Process = m.System.Describe(o.Terminal.Hook, st.Shell, job[0])
	}
	if o.NeedsScreen() {
		if o.Screen, err = m.Screen(ctx); err != nil {
			return o, err
		}
	}
	o.Occupant, o.Kind = decide.Classify(o)
	if o.Occupant == decide.Unhooked {
		// The job was seen after the status, and meanwhile a hook may have reported this very prompt.
		if later, err := m.Now(ctx); err == nil && later.Shell.Prompts != st.Shell.Prompts {
			return m.LookAt(ctx, later)
		}
	}
	o.Ledger, err = m.followFar(ctx, o)
	return o, err
}

// Settle looks until no shell is on its way to a prompt. A new session's start-up may take until the deadline.
func (m *Monitor) Settle(ctx context.Context, deadline time.Time) (decide.Observation, error) {
	settle := decide.Settle{Deadline: deadline}
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		o, err := m.Look(ctx)
		if err != nil || o.Occupant != decide.Settling {
			return o, err
		}
		var outcome decide.Settled
		settle, outcome = settle.Step(o)
		if outcome == decide.Overdue || outcome == decide.MayAsk && m.showsQuestion(ctx, o) {
			o.Occupant = decide.Program
			return o, nil
		}
		if _, err := m.Status(ctx, o.Shell.Seq, pause); err != nil {
			return o, err
		}
	}
}

// showsQuestion tells a question from a prompt whose report is still on its way, ahead of its text.
func (m *Monitor) showsQuestion(ctx context.Context, o decide.Observation) bool {
	if Sleep(ctx, o.Terminal.Poll) != nil {
		return false
	}
	screen, err := m.Screen(ctx)
	if err != nil || !decide.CursorAfterText(screen) {
		return false
	}
	st, err := m.Now(ctx) // the text may be a prompt that came since the last look
	return err == nil && st.Shell.Seq == o.Shell.Seq
}

// Open returns a Monitor for a program that is not a server, such as the watch page.
// It still writes to the log, since whoever first sees a command's end must note it there.
func Open(view terminal.View, dirs home.Dirs) *Monitor {
	opts := ledger.Options{Dirs: dirs, Log: audit.Open(dirs.Log()), Secrets: mask.Open(dirs, false)}
	return &Monitor{View: view, Book: ledger.Open(view.Info(), opts), System: OS{}}
}
