package session

import (
	"context"
	"strings"
	"time"
	"unicode"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/history"
	"termbridge/internal/core/keyboard"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file words what is particular to work behind ssh or in a container.

const (
	farPromptHint   = "A far shell's prompt is showing; use run_command with remote: true."
	otherWindowHint = "Another shell's prompt is showing. If the user has left this command's tmux or screen window, its result comes once they are back: use wait_for_terminal."
)

// locate gives a result its folder and, for a far one, the host that has it.
func (r *Result) locate(at shell.Location) { r.Host, r.Cwd = at.Host, at.Cwd }

// location returns the host and folder of the shell in front. It reads the screen only if that could tell.
func (s *session) location(ctx context.Context, o decide.Observation) shell.Location {
	var screen terminal.Screen
	if far, ok := o.FarShell(); ok && !far.Reports() {
		screen, _ = s.monitor.Screen(ctx) // without it, the last shell that was greeted is assumed
	}
	return o.Location(screen)
}

// describeFar says how a far command stands, where its state alone would mislead.
func describeFar(r *Result, command ledger.Record) {
	switch {
	case command.Disconnected && !command.Leaves:
		r.Hint = "The connection to " + command.Host + " ended first, so the command may not have run to its end, and any exit is the connection's. The shell in front is local."
	case command.Disconnected:
		r.Hint = "The connection has ended, and the shell in front is local."
	case command.Leaves && r.State == Finished && command.Length != nil:
		r.Hint = "It left that shell, and another's prompt is showing."
	case command.Phase == shell.Sent && command.Mode == shell.ModeRun && !command.Marked && r.State == Running:
		r.Hint = "The far shell has not answered yet, and may still run it."
	}
}

// movedHint names both places.
func movedHint(refusal *keyboard.Refusal) string {
	to := refusal.To
	if to == refusal.From {
		to = "another machine or container, also called " + to
	}
	return "You were working on " + refusal.From + ", but this shell is on " + to + ". Nothing of yours ran; call again only if it is meant to run there."
}

// farProgramHint is for a far line that is not a shell's.
func (c *call) farProgramHint(o decide.Observation) string {
	if o.InFarCommand() {
		hint, _ := c.noPromptHint(o, true)
		return hint
	}
	return "A program, not a shell, has the far terminal. " + c.m.withAllTools("Look with read_screen; use wait_for_terminal or open_session.")
}

// farLossHint gives a way to the whole output of a far command that was read off the screen.
func farLossHint(command ledger.Record) string {
	const byFile = "If it is safe to run again, add > FILE and read that in parts with sed -n"
	if command.ScreenOnly {
		return "Some output may be missing: it scrolled off the far tmux or screen. " + byFile + "."
	}
	return "Some output may be missing: behind the user's own ssh, only the pane's scrollback is seen. " + byFile + ", or connect from open_session, which keeps all."
}

// opensFarShell reports whether a far command is under way that may have led to a shell without the hook.
func opensFarShell(c history.Command) bool {
	return c.Host != "" && c.State == Running && shell.OpensShell(c.Text)
}

// atFarPrompt reports whether text for write_to_terminal would go to a shell, behind a connection
// in a session where the agent has run far commands.
func (c *call) atFarPrompt(ctx context.Context) bool {
	return c.turn.Seen.Ledger.Far.ID != "" && !c.missedEnd() && c.showsFarPrompt(ctx, c.turn.Seen)
}

// isFarCommand reports whether a line for send_keys is a whole command that needs no approval,
// at the empty prompt of a far shell that has the hook.
func (c *call) isFarCommand(ctx context.Context, text string) bool {
	const longest = 500
	far, _ := c.turn.Seen.FarShell()
	plainLine := strings.TrimSpace(text) != "" && len(text) <= longest && !strings.ContainsFunc(text, unicode.IsControl)
	return far.Keys && plainLine && !shell.Unfinished(text) && c.keyboard.MayEnter(far.Kind, text) && c.atFarPrompt(ctx)
}

// runTyped runs such a line as the agent's command, since the hook would take mere keys for the user's.
func (c *call) runTyped(ctx context.Context, text string, wait Wait) (Result, error) {
	const briefWait = time.Second // send_keys does not wait for a program unless asked to
	c.turn.Release()
	if err := c.acquire(ctx, false); err != nil {
		return Result{}, err
	}
	if soon := time.Now().Add(briefWait); wait.Timeout == nil && wait.Until == nil && soon.Before(c.deadline) {
		c.deadline, c.longWait = soon, false
	}
	return c.run(ctx, Run{Wait: wait, Command: text, Tool: "send_keys", Remote: true, asTyped: true})
}

func (s *session) showsFarPrompt(ctx context.Context, o decide.Observation) bool {
	if o.Occupant != decide.Remote {
		return false
	}
	screen, err := s.monitor.Screen(ctx)
	return err == nil && o.AtFarPrompt(screen)
}

// reportConnectionEnd tells, once, how the agent's own ssh has just ended, if far commands have followed it.
func (w *waiter) reportConnectionEnd(st terminal.Status) (r Result, ok bool) {
	c := w.seen.Ledger.Connection
	if !c.Ended || c.EndReturned || w.seen.Shell.Prompts != c.Prompts+1 {
		return r, false
	}
	// If this is not stored, the worst is that it is told again.
	_, _ = w.book.Update(st.Shell, func(l *ledger.Ledger) { l.Connection.EndReturned = l.Connection.ID == c.ID })
	command, ok := w.book.LookUp(w.seen.Ledger, c.ID)
	r = w.describe(command, w.seen.Status)
	r.hint("The connection has ended, and the shell in front is local.")
	return r, ok
}
