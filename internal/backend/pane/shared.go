package pane

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// SharedCommand is the hidden command that a new pane runs in place of its shell. It takes the state folder.
const SharedCommand = "pane"

// sharedStartLimit is how long a new pane may take to start its holder, on a busy machine.
const sharedStartLimit = 20 * time.Second

// A sharedPane is one that termbridge opened as a shared shell. Its holder owns the shell's pty, and the
// pane only shows that. So it is a pty session in all but its id, and in that closing the pane ends it.
type sharedPane struct {
	*holder.Client
	pane *pane
}

// findShared learns whether the pane is a sharedPane. One that was just opened may still be starting its holder.
func (p *pane) findShared(ctx context.Context) error {
	if p.born.IsZero() || p.tty == "" {
		return nil
	}
	_, err := monitor.Poll(ctx, sharedStartLimit-time.Since(p.born), func() (bool, error) {
		return !p.folder.record().Shared || holder.PaneHeld(string(p.folder)) || p.ended(ctx) || p.runsPlainShell(), nil
	})
	if err != nil || !holder.PaneHeld(string(p.folder)) {
		return err
	}
	c, err := p.holder(ctx)
	if err == nil && c.OwnsPTY() {
		p.shared = &sharedPane{c, p}
	}
	return err
}

// runsPlainShell reports whether the pane's command has given way to a shell, as it does if it cannot start a holder.
func (p *pane) runsPlainShell() bool {
	job := tty.Inspect(p.tty, p.pid).Job
	return len(job) > 0 && shell.Interactive(job[0].Args) != ""
}

// runsSharedShell reports whether the pane's command is SharedCommand.
func (p *pane) runsSharedShell() bool {
	return slices.ContainsFunc(tty.Inspect(p.tty, p.pid).Job, func(process tty.Process) bool {
		return len(process.Args) > 2 && process.Args[1] == SharedCommand && process.Args[2] == filepath.Dir(p.backend.Root)
	})
}

// terminal returns what stands for the pane.
func (p *pane) terminal() terminal.Terminal {
	if p.shared != nil {
		return p.shared
	}
	return p
}

func (s *sharedPane) Info() terminal.Info {
	info, outer := s.Client.Info(), s.pane.Info()
	info.ID, info.Name, info.ForAgent = outer.ID, outer.Name, true
	return info
}

// Typeable asks the terminal program, since a closed pane's shell may live on for a while, out of sight.
func (s *sharedPane) Typeable(ctx context.Context, _ bool) error {
	guard, ok := s.pane.handle.(Guard)
	if !ok {
		return nil
	}
	err := guard.Typeable(ctx, func() Situation {
		return Situation{AtPrompt: true, Keyless: true, JustFocused: s.pane.justFocused.Swap(false)}
	})
	if errors.Is(s.pane.noteClosed(err), terminal.ErrClosed) {
		_ = s.Client.Kill(ctx) // it ends with the pane's processes in any case
	}
	return err
}

// LastTyped implements terminal.Attended.
func (s *sharedPane) LastTyped() time.Time {
	sum, _ := s.Summary(context.Background()) // it has a limit of its own, and then the time is not known
	return sum.TypedAt
}

func (s *sharedPane) Kill(ctx context.Context) error {
	// The holder comes first: once the pane has gone it only hangs up, which a job can ignore.
	return errors.Join(s.Client.Kill(ctx), s.pane.Kill(ctx))
}
