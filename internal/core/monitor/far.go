package monitor

import (
	"context"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/prefix"
	"termbridge/internal/text/transcript"
)

// followFar brings the ledger up to date with what no report tells of the agent's far command: that its
// connection has ended, that it has left its shell, or how far it has come inside a far tmux.
func (m *Monitor) followFar(ctx context.Context, o decide.Observation) (ledger.Ledger, error) {
	last := o.Ledger.Last
	if !last.Remote || !last.Open() {
		return o.Ledger, nil
	}
	update := func(change func(*ledger.Record)) (ledger.Ledger, error) {
		return m.Book.UpdateOpen(o.Shell, last.Token, change)
	}
	if o.PID() != last.Shell && (o.AtPrompt() || o.Occupant == decide.Remote) {
		return update(func(r *ledger.Record) {
			r.Phase, r.Disconnected, r.Untimed, r.Exit = shell.Ended, true, true, nil
			if o.Occupant == decide.Hooked {
				r.Exit = o.Shell.Exit
			}
		})
	}
	mayBeDeclined := last.FarApproval && last.Marked && last.AwaitsApproval()
	needsScreen := last.ScreenOnly || last.Leaves || mayBeDeclined
	if screenUnknown := terminal.IsRecordedOnly(ctx) && !o.Terminal.OwnsPTY; !needsScreen || screenUnknown {
		return o.Ledger, nil
	}
	screen, err := m.Screen(ctx)
	if err != nil {
		return o.Ledger, err
	}
	switch {
	case mayBeDeclined && shell.NoteIn(screen.Rows, last.Token, shell.NoteNotRun):
		return update(func(r *ledger.Record) { r.Phase = shell.Dropped })
	case last.Leaves && hasLeft(o, screen):
		return update(func(r *ledger.Record) {
			r.Phase, r.Exit, r.Untimed, r.Length = shell.Ended, r.LeavesWith, true, new(int64)
		})
	case !last.ScreenOnly:
		return o.Ledger, nil
	}
	d, err := m.findCommand(ctx, screen, last.Token)
	// A flood takes the start mark away before any look, and the command's line with it.
	flooded := last.Mode == shell.ModeRun && o.At.Sub(last.Offered) > decide.EchoLimit && !decide.ShowsShellPrompt(screen)
	if err != nil || !d.ShowsMark && last.Started.IsZero() && !flooded {
		return o.Ledger, err
	}
	if !d.ShowsMark && !last.OpensShell && o.Ledger.Far.Keys && decide.ShowsShellPrompt(screen) {
		return o.Ledger, nil // its own prompt would follow its end mark, so this is another window
	}
	var keepErr error
	l, err := update(func(r *ledger.Record) {
		keepErr = m.keepShown(r.ID, d) // under the ledger's lock, since other servers look too
		if r.Started.IsZero() {
			r.Phase, r.Started = shell.Running, time.Now()
		}
		if d.End != nil {
			r.Phase, r.Exit, r.FarEnd.Cwd, r.Untimed = shell.Ended, d.End.Exit, d.End.Cwd, true
		}
	})
	if err != nil {
		return l, err
	}
	return l, m.Book.DiskError(keepErr)
}

// CollectFarCommands adds the user's far commands to the history, where their hook's reports do not reach us
// and it leaves them in a variable. It reports whether the history then has those of the far shell in front.
func (m *Monitor) CollectFarCommands(ctx context.Context, o decide.Observation) bool {
	far, inFront := o.FarShell()
	last := o.Ledger.Far
	variables, ok := m.View.(terminal.VariableReader)
	// Once a local command has run, they would be listed out of order.
	recent := inFront || o.Occupant == decide.Remote || o.Shell.Prompts <= last.Prompts+1
	if !ok || !last.Keys || far.Streamed || !inFront && last.Streamed || !recent {
		return far.Reports()
	}
	value, _ := variables.Variable(ctx, shell.FarVariable) // without it, the screen is shown
	id, err := m.Book.KeepFarVariable(o.Shell, value)
	return err == nil && inFront && id == far.ID
}

// hasLeft reports whether a plain exit command has led to the prompt of another far shell. The one that it ended prints no mark.
func hasLeft(o decide.Observation, screen terminal.Screen) bool {
	last := o.Ledger.Last
	since := last.Started
	if last.ScreenOnly && last.Mode == shell.ModeRun {
		since = last.Offered.Add(o.Ledger.Far.RoundTrip) // its pane closes, marks and all
	}
	// The wait lets a hook's report come first, or ssh leave the front if that was the last shell.
	return !since.IsZero() && o.At.Sub(since) >= decide.ReactionTime && decide.ShowsShellPrompt(screen)
}

// findCommand finds a command on the screen. The terminal's own lines serve where they can: their wraps are joined, and they reach further.
func (m *Monitor) findCommand(ctx context.Context, screen terminal.Screen, token string) (decide.ShownCommand, error) {
	const reach = 10_000
	d := decide.CommandOnScreen(screen, token)
	if d.Split || d.End == nil && (screen.Alternate || d.FromStart) {
		return d, nil
	}
	lines, err := m.Tail(ctx, reach)
	if joined := decide.CommandInLines(lines, token); joined.FromStart && (joined.End != nil || d.End == nil) {
		joined.MayLack = d.MayLack && screen.Alternate
		d = joined
	}
	return d, err
}

// keepShown appends what is showing of a command to what earlier reads have stored.
func (m *Monitor) keepShown(id int, d decide.ShownCommand) error {
	dir, lines := m.Info().Dir, d.Lines
	if d.MayLack {
		if err := transcript.MarkLost(dir, id); err != nil {
			return err
		}
	}
	if !d.FromStart {
		kept, err := transcript.Open(dir, id)
		if err != nil {
			return err
		}
		old := strings.Split(kept.Slice(0, kept.Size()), "\n")
		kept.Close()
		old = old[:len(old)-1] // its last line was not finished
		overlap := -1
		for at, run := range slices.Backward(prefix.Runs(lines, old)) {
			if at+run == len(old) {
				overlap = at
			}
		}
		switch {
		case overlap >= 0:
			old = old[:overlap]
		case d.End == nil && len(old) > 0:
			return nil // the user may be looking at another window
		}
		lines = append(old, lines...)
	}
	return transcript.Replace(dir, id, strings.Join(lines, "\n"))
}
