package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

// An occupant is what would receive a keystroke.
type occupant int

const (
	program     occupant = iota
	hooked               // a shell at its prompt, whose hook can load a command
	bare                 // a local shell at its prompt, without such a hook
	relay                // ssh or the like, with who knows what behind it
	multiplexer          // tmux or screen
	settling             // a shell on its way to a prompt
)

// A seat is one look at who has the keyboard.
type seat struct {
	terminal.Status
	front    tty.Front
	ledger   ledger
	occupant occupant
	kind     shell.Kind // of a hooked or bare shell
}

func (t seat) pid() int {
	if len(t.front.Job) == 0 {
		return t.Shell.PID()
	}
	return t.front.Job[0].PID
}

func (t seat) atPrompt() bool { return t.occupant == hooked || t.occupant == bare }

// look finds out who has the keyboard.
func (s *session) look(ctx context.Context) (seat, error) {
	st, err := s.status(ctx)
	if err != nil {
		return seat{}, err
	}
	return s.lookAt(ctx, st)
}

func (s *session) lookAt(ctx context.Context, st terminal.Status) (t seat, err error) {
	if t.Status = st; st.Closed {
		return t, &refusal{Result{State: Closed, Exit: st.Exit, NotTyped: true}}
	}
	if t.ledger, err = s.update(st, nil); err != nil {
		return t, err
	}
	if t.front, err = s.front(ctx, t); err != nil {
		return t, err
	}
	t.occupant, t.kind = s.classify(t)
	if t.occupant == bare && st.Shell.Seq == 0 {
		// ps is slow, and meanwhile the hook may have reported the first prompt.
		if st, err := s.status(ctx); err == nil && st.Shell.Seq != 0 {
			return s.lookAt(ctx, st)
		}
	}
	if t.occupant == bare {
		s.noteCwd(t.front.Cwd)
		if t.kind == shell.Cmd {
			t.occupant, err = s.checkCmd(ctx, t)
		}
	}
	return t, err
}

// startLimit is how long after its birth a shell that has shown no prompt counts as starting.
const startLimit = time.Minute

func (s *session) starting(t seat) bool {
	return t.Shell.Seq == 0 && !t.ledger.Touched && t.Typed == 0 && time.Since(s.Born) < startLimit
}

func (s *session) classify(t seat) (occupant, shell.Kind) {
	state, front := t.Shell, t.front
	// PowerShell cannot be used without its hook, so one that missed a key is asked again.
	listening := state.Keys && (state.Hook != t.ledger.Deaf || state.Kind.IsPowerShell())
	if len(front.Job) == 0 { // no tty to look at: the hook is all we have
		switch {
		case listening && state.AtPrompt:
			return hooked, state.Kind
		case state.Kind == shell.Cmd && state.AtPrompt:
			return bare, state.Kind
		case s.starting(t), front.Modes != nil: // a tty has no job for an instant after each one ends
			return settling, ""
		case state.Hook != "" && s.Hook.Nonce != "":
			return program, ""
		}
		return relay, ""
	}
	leader := front.Job[0]
	if listening && state.AtPrompt && leader.PID == state.PID() {
		if !front.Editing() {
			return settling, state.Kind
		}
		return hooked, state.Kind
	}
	kind := shell.Interactive(leader.Args)
	if kind == "" && s.Hook.Launched(leader) && shell.KindOf(leader.Args[0]) == state.Kind {
		kind = state.Kind // ps split the path of our startup file, and the rest looked like a script
	}
	switch {
	case kind == "" && slices.Contains([]string{"tmux", "tmux:", "screen", "zellij"}, leader.Name()):
		return multiplexer, ""
	case kind == "" && relays(front):
		return relay, ""
	case kind == "" && (listening && state.AtPrompt || s.starting(t)):
		return settling, "" // part of a theme, or of the startup files
	case kind == "":
		return program, ""
	case listening && s.Hook.Reporter(state, leader):
		// The shell itself is running a builtin. If a line editor is on, either that is "read -e", or
		// the user's last command removed the hook. The hook's key is safe in both, and tells which.
		// PowerShell leaves the tty that way all the time.
		if front.Editing() && !t.ledger.Last.open() && !kind.IsPowerShell() {
			return hooked, kind
		}
		return program, ""
	case state.PID() != leader.PID && s.Hook.Launched(leader), len(front.Job) > 1 && !front.Editing(), !prompting(t, kind):
		return settling, kind
	}
	return bare, kind
}

// prompting reports whether an interactive shell's tty is set as it is at a prompt.
func prompting(t seat, kind shell.Kind) bool {
	front := t.front
	if front.Editing() {
		return true
	}
	plain := kind == shell.POSIX || slices.Contains(front.Job[0].Args, "--noediting") ||
		t.Shell.AtPrompt && !t.Shell.Keys && t.Shell.PID() == t.pid() && front.Input == tty.Reading
	return plain && front.Modes.Canonical && front.Modes.Echo && front.Input != tty.Working && tty.ReadsTerminal(front.Job[0])
}

// relays reports whether the job passes keys on to something we cannot see.
func relays(front tty.Front) bool {
	if front.Modes != nil && front.Modes.Relaying() {
		return true
	}
	names := []string{"ssh", "mosh-client", "telnet", "docker", "podman", "kubectl"}
	return slices.ContainsFunc(front.Job, func(p tty.Process) bool { return slices.Contains(names, p.Name()) })
}

// behindText reports whether the cursor seems to stand behind text, as it does at a question.
func behindText(screen terminal.Screen) bool {
	if c := screen.Cursor; c != nil {
		return c.Column > 0 && c.Row < len(screen.Rows)
	}
	row := lastRow(screen)
	return row != "" && slices.Contains([]byte(":?>])"), row[len(row)-1])
}

// lastRow returns the row of the cursor, or where that is unknown the last one with text.
func lastRow(screen terminal.Screen) string {
	row := len(screen.Rows) - 1
	if screen.Cursor != nil {
		row = screen.Cursor.Row
	}
	if row < 0 || row >= len(screen.Rows) {
		return ""
	}
	return screen.Rows[row]
}

var errNoLineEditor = errors.New("PowerShell takes commands only through termbridge's hook, which needs the PSReadLine module " +
	"and the full language mode; ask the user to import PSReadLine in their profile, or to name another shell with --shell")

// refuse says why a command cannot go to this seat.
func (s *session) refuse(ctx context.Context, t seat) error {
	name := t.front.Program()
	switch {
	case t.occupant == multiplexer:
		return busy(ReasonRunning, name, "%s redraws the pane, so output and status cannot be exact. Use open_session, or send_keys and read_screen.", name)
	case t.occupant == relay && !t.ledger.Last.Marked, t.occupant == relay && !t.ledger.Last.open():
		return busy(ReasonRunning, name, "What is behind this cannot be seen. If read_screen shows a shell prompt, call again with remote=true.")
	case t.ledger.Last.open():
		return busy(ReasonRunning, name, "Your command %d has not ended. Use wait_for_terminal, send_keys, send_control_character C, or open_session.", t.ledger.Last.ID)
	case t.Shell.Kind.IsPowerShell() && !t.Shell.Keys && t.Shell.AtPrompt:
		return errNoLineEditor
	case t.Shell.Seq == 0 && !s.Born.IsZero():
		r := busy(ReasonRunning, name, "No prompt has appeared yet. If this is a question, answer with send_keys; otherwise try again.")
		if screen, err := s.term.Screen(ctx); err == nil {
			s.showScreen(&r.Result, screen)
		}
		return r
	}
	return busy(ReasonRunning, name, "The user's job is in front. Leave it alone: use wait_for_terminal or open_session.")
}
