package session

import (
	"context"
	"fmt"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/keyboard"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file words what the agent is to do next.

// confinedHint stands in for advice that names a tool which a confined server lacks.
const confinedHint = "This server can only wait or interrupt; for anything else, ask the user to act in the terminal."

// withAllTools returns a hint that names a tool of the terminal group.
func (m *Manager) withAllTools(format string, args ...any) string {
	if m.confined() {
		return confinedHint
	}
	return fmt.Sprintf(format, args...)
}

// advice is for a job that goes on.
func (m *Manager) advice(v decide.Verdict) string {
	switch {
	case v.Need == decide.Password:
		return "Ask the user to type the password in the terminal, by wait_for_terminal with ask_user."
	case v.Need == decide.Approval:
		return "Ask the user to press Enter in the terminal, or Ctrl-C to decline, then use wait_for_terminal."
	case v.FarShell:
		return m.withAllTools(farPromptHint)
	case v.InnerShell:
		return m.withAllTools("A shell prompt is showing; run_command works there.")
	case v.Need != "":
		return m.withAllTools("Answer with send_keys.")
	case v.Guess:
		return "It has fallen silent, and its last line may be a prompt. " + m.withAllTools("Answer with send_keys, or use wait_for_terminal.")
	case v.Matched:
		return ""
	}
	return "It goes on; use wait_for_terminal."
}

// refused says why the keyboard would not type.
func (c *call) refused(ctx context.Context, refusal *keyboard.Refusal) (Result, error) {
	o, m := refusal.Seen, c.m
	r := Result{State: Busy, Reason: ReasonRunning, Program: o.Front.Program()}
	r.locate(c.location(ctx, o))
	withScreen := false
	switch refusal.Cause {
	case keyboard.Paused:
		r.Reason, r.Hint = ReasonPaused, "The user has paused you. Ask them to run: termbridge resume"
	case keyboard.InMode:
		r.Reason, r.Hint = ReasonTyping, m.withAllTools("%s", refusal.Mode)
	case keyboard.TurnTaken:
		r.Hint = m.withAllTools("Another call has this session. Try again, or use open_session.")
	case keyboard.UnresponsiveHook:
		r.Hint = m.withAllTools("The shell did not take the command, and it will not run. Look with read_screen, then try again.")
	case keyboard.FullScreen:
		r.Hint = m.withAllTools("A full-screen program is showing, or a tmux whose prompt cannot be found. Use send_keys and read_screen.")
	case keyboard.FarProgram:
		r.Hint = c.farProgramHint(o)
	case keyboard.Moved:
		r.Reason, r.Hint = ReasonMoved, movedHint(refusal)
		if r.Host != "" && !strings.HasSuffix(refusal.To, "@"+r.Host) { // the new shell has not been greeted
			r.Host, r.Cwd = "", ""
		}
	case keyboard.NoPrompt:
		if r.Hint, withScreen = c.noPromptHint(o, false); c.showsFarPrompt(ctx, o) {
			r.Hint = m.withAllTools("The shell in front is on another machine or in a container. To run it there, call again with remote=true.")
		}
	case keyboard.NotRemote:
		r = Result{State: Rejected, Cwd: o.Cwd(), Hint: "Nothing ran: the shell in front is local, so any ssh or container has ended. Connect again, or leave out remote."}
	case keyboard.Typing:
		r.Reason, r.Hint = ReasonTyping, "There may be unfinished text on the line. "+m.withAllTools("If it is the user's, try later; open_session always works.")
		if o.Occupant == decide.Remote && !m.confined() {
			r.hint("If read_screen shows that it is only stray output, use send_control_character C.")
		}
	case keyboard.OwnText:
		r.Reason, r.Hint = ReasonTyping, "Text that is not the user's is on the line. Clear it with send_control_character C."
	case keyboard.Approval:
		r.Reason = ReasonTyping
		r.hint("Command %d is on the line, and only the user can approve it. Use wait_for_terminal, or withdraw it with send_control_character C.", o.Ledger.Last.ID)
	case keyboard.NotShown:
		r.Hint, withScreen = "The user has started or typed in this program, so nothing was typed. Its screen follows; call again only if your text is meant for it.", true
	case keyboard.Password:
		r.Hint = "The user's program is asking for a password, which only they may type. Use wait_for_terminal or open_session."
	case keyboard.NotReading:
		r.Hint = "The program is not reading input, and the shell would get it. Use wait_for_terminal, or open_session."
	case keyboard.Withdrawn:
		r.Hint = "The program did not read the text, so it was taken back before the shell could. Use wait_for_terminal, or open_session."
	case keyboard.JobEnded:
		return c.reportEnded(ctx)
	}
	if r.Reason != ReasonRunning {
		r.Program = ""
	}
	if refusal.Lines > 0 {
		r.hint("It had taken the first %d lines.", refusal.Lines)
	}
	if !withScreen {
		return r, nil
	}
	if screen, err := c.monitor.Screen(ctx); err == nil { // the refusal stands without it
		c.showSelection(&r, o, screen)
		c.showScreen(&r, screen)
		c.shown(o, screen)
	}
	return r, nil
}

// noPromptHint says why a command cannot go to what is in front.
func (c *call) noPromptHint(o decide.Observation, saidRemote bool) (hint string, withScreen bool) {
	last := o.Ledger.Last
	shellInFront := len(o.Front.Job) > 0 && shell.Interactive(o.Front.Job[0].Args) != ""
	switch {
	case o.Occupant == decide.Multiplexer:
		return c.multiplexerHint(o), false
	case shell.Foreign(o.Front.Program()) && o.Raw() && !last.Open():
		return fmt.Sprintf("termbridge cannot drive the user's shell, %s. ", o.Front.Program()) + c.m.withAllTools("Use open_session, which starts one that it can."), false
	case o.KnownRemote() && (!o.InFarCommand() || last.OpensShell && !saidRemote):
		return c.m.withAllTools("What is behind this cannot be seen. If read_screen shows a shell prompt, call again with remote=true."), false
	case last.Open():
		return fmt.Sprintf("Your command %d has not ended. ", last.ID) +
			c.m.withAllTools("Use wait_for_terminal, send_keys, send_control_character C, or open_session."), false
	case o.Shell.Seq == 0 && (shellInFront || !c.Born.IsZero()):
		return "No prompt has appeared yet. " + c.m.withAllTools("If this is a question, answer with send_keys; otherwise try again."), true
	}
	return "The user's job is in front. " + c.m.withAllTools("Leave it alone: use wait_for_terminal or open_session."), false
}

// multiplexerHint is for a screen or a zellij, and for a tmux that was not followed.
func (c *call) multiplexerHint(o decide.Observation) string {
	hint := fmt.Sprintf("%s redraws the terminal, so output and status cannot be exact. ", o.Front.Program())
	const share = "the user to run `termbridge shell` inside it, then pass session=active."
	switch {
	case o.Ledger.Last.Open():
		return hint + c.m.withAllTools("Use open_session, or send_keys and read_screen.")
	case c.ForAgent || c.m.confined(): // the startup files began it, and would again
		return hint + "Ask " + share
	}
	return hint + "Use open_session, or ask " + share
}

// hintWatching tells the agent how the user can join a session that nobody sees: once, and whenever it needs them.
func (s *session) hintWatching(r *Result, st terminal.Status) {
	r.unwatched = st.Unwatched
	s.remember(func(t *knowledge) {
		first := !t.toldHowToWatch && s.Born.After(s.m.started)
		if st.Unwatched && !st.Closed && (first || r.Reason == ReasonPassword || r.Reason == ReasonApproval) {
			r.hint("Nobody is watching; the user can run `termbridge attach %s` or `termbridge watch`.", s.ID)
			t.toldHowToWatch = true
		}
	})
}

// hintLoss says what a command's output lacks, if anything.
func (s *session) hintLoss(r *Result, o output) {
	switch {
	case o.Lost && o.command.Remote && (o.command.ScreenOnly || !s.OwnsPTY):
		r.hint("%s", farLossHint(o.command))
	case o.Unwritten:
		r.hint("The end of the output is missing: it could not be written to disk. Free some space.")
	case o.Lost:
		r.hint("Some output may be missing: it could not be recorded, and the pane no longer shows it in place. For all of it, redirect to a file, or run it in a session from open_session.")
	case o.Bypassed:
		r.hint("Text that it wrote to /dev/tty may be missing; read_terminal_output has what the pane still holds, and a session from open_session keeps all.")
	}
}
