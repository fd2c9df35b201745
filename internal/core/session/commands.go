package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/history"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/text/excerpt"
	"termbridge/internal/text/transcript"
)

// shownText is the most characters of a command's text that a list shows.
const shownText = 300

// Commands lists a session's last commands, the user's and the agent's, or only those that failed.
func (m *Manager) Commands(ctx context.Context, name string, limit int, failed bool) (Result, error) {
	if limit < 0 {
		return Result{}, fmt.Errorf("limit is %d; give 1 or more", limit)
	}
	r, err := m.read(ctx, name, toFollow, func(ctx context.Context, c *call) (Result, error) {
		o, err := c.monitor.Look(ctx)
		if err != nil {
			return Result{}, err
		}
		farRecorded := c.monitor.CollectFarCommands(ctx, o)
		h, err := c.readHistory(ctx, limit, failed)
		if err != nil {
			return Result{}, err
		}
		r, err := c.activity(ctx, o)
		if err != nil {
			return Result{}, err
		}
		if n := len(h.Commands); farRecorded && n > 0 && opensFarShell(h.Commands[n-1]) {
			farRecorded = false
		}
		unseenFar := o.KnownRemote() && !farRecorded
		recorded := h.Recording && o.Occupant != decide.Unhooked && !unseenFar || farRecorded
		room := r.room()
		if !recorded {
			room /= 2
		}
		commands := slices.Clone(h.Commands)
		if n := len(commands); n > 0 && commands[n-1].By == history.User && commands[n-1].State == Running && o.Occupant == decide.Unhooked {
			commands[n-1].State = Idle // it has started a shell, or removed the hook
		}
		if failed {
			commands = slices.DeleteFunc(commands, func(c history.Command) bool { return !c.Failed() || unseenFar && c.Host == "" })
		}
		r.showCommands(commands[max(len(commands)-limit, 0):], room)
		byUser := slices.ContainsFunc(h.Commands, func(c history.Command) bool { return c.By == history.User })
		switch {
		case !recorded:
			return r, c.showLastOnScreen(ctx, &r, h, o)
		case len(commands) == 0 && failed:
			r.hint("No command has failed.")
		case len(commands) == 0:
			r.hint("No command has run.")
		case usersFailure(commands[len(commands)-1]):
			c.showFailure(ctx, &r, h, commands[len(commands)-1])
		}
		if farRecorded {
			r.hint("Lines without host are local. What the user ran in the far shell before your first command there is not listed; read_terminal_output shows it.")
		} else if !byUser && c.Born.IsZero() {
			r.hint("What the user ran before the hook was loaded is not listed; read_terminal_output shows it.")
		}
		return r, nil
	})
	if errors.Is(err, terminal.ErrNotFound) {
		err = fmt.Errorf("there are no commands to list: %w", err)
	}
	return r, err
}

// usersFailure reports whether a command is one that the user may be asking about. Ctrl-C needs no explaining.
func usersFailure(c history.Command) bool {
	const interrupted = 130
	return c.By == history.User && c.Failed() && *c.Exit != interrupted
}

// showFailure adds a command's output below a list, which spares the call that would ask for it.
// If the output cannot be had whole, that call says why.
func (s *session) showFailure(ctx context.Context, r *Result, h *history.History, command history.Command) {
	const leastRoom = 500 // less would show too little to be of use
	room := r.room() - excerpt.Length(r.Text)
	if room < leastRoom {
		return
	}
	o, err := h.Output(ctx, command.ID)
	if err != nil {
		return
	}
	defer o.Close()
	if o.Gone || o.Lost || o.Size() == 0 {
		return
	}
	e := s.m.Excerpt(ctx, o.Text, 0, Extent{Room: room, command: command.Text})
	r.Text += "\n" + e.Text
	r.Masked += e.Masked
	r.hint("The last one's output follows.")
	if e.Gaps > 0 {
		r.hint("read_command_output pages and searches all of it.")
	}
}

// readHistory reads no further back than a list of limit commands needs.
func (s *session) readHistory(ctx context.Context, limit int, failed bool) (*history.History, error) {
	const spare = 10 // for ids that skip
	if !failed {
		if h, err := history.ReadLast(ctx, s.monitor, s.m.secrets, min(limit, ledger.Kept)+spare); err != nil || len(h.Commands) >= limit {
			return h, err
		}
	}
	return history.Read(ctx, s.monitor, s.m.secrets)
}

// activity returns a status line without text. It spares a pane at its prompt the read of its screen.
func (s *session) activity(ctx context.Context, o decide.Observation) (Result, error) {
	var screen terminal.Screen
	var err error
	if !o.Free() {
		screen, err = s.monitor.Screen(ctx)
	}
	activity := decide.ActivityOf(o, screen)
	if !o.Ledger.Last.Open() && o.AtFarPrompt(screen) { // ssh is running, but there is nothing to wait for
		activity = decide.Activity{State: Idle}
	}
	r := Result{State: activity.State, Reason: Reason(activity.Need)}
	r.locate(o.Location(screen))
	return r, err
}

// showCommands puts as many of the last commands into r as fit.
func (r *Result) showCommands(commands []history.Command, room int) {
	var lines []string
	for _, c := range slices.Backward(commands) {
		line := commandLine(c)
		room -= excerpt.Length(line) + 1
		if room < 0 {
			break
		}
		lines = append(lines, line)
		r.Masked += c.Masked
	}
	slices.Reverse(lines)
	r.Text, r.Omitted = strings.Join(lines, "\n"), len(commands)-len(lines)
}

func commandLine(c history.Command) string {
	var state State
	var exit, seconds string
	if c.Exit != nil {
		exit = strconv.Itoa(*c.Exit)
	} else {
		state = c.State
	}
	if c.Took > 0 {
		seconds = strconv.FormatFloat(c.Took.Seconds(), 'f', 2, 64)
	}
	text := c.Text
	if runes := []rune(text); len(runes) > shownText {
		text = string(runes[:shownText]) + "…"
	}
	return logfmtLine("command_id", c.ID, "by", c.By, "state", state, "exit", exit, "seconds", seconds,
		"host", c.Host, "cwd", c.Cwd, "command", text, "ago", ago(c.Started))
}

// ago says how long it is since a command started, unless that was within the last minutes.
func ago(started time.Time) string {
	const recent, day = 5 * time.Minute, 24 * time.Hour
	switch age := time.Since(started); {
	case started.IsZero() || age < recent:
		return ""
	case age < 2*time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/day)
	}
}

// showLastOnScreen adds what the terminal shows of the last command, in a shell that does not record the user's.
func (s *session) showLastOnScreen(ctx context.Context, r *Result, h *history.History, o decide.Observation) error {
	text, found, err := h.LastOnScreen(ctx, o.AtPrompt() || o.KnownRemote())
	if err != nil {
		return err
	}
	switch far, greeted := o.FarShell(); {
	case o.KnownRemote() && (!greeted || far.Reports() || len(h.Commands) > 0 && opensFarShell(h.Commands[len(h.Commands)-1])):
		r.hint("The user is in a far shell that has no hook yet, so their commands there are not listed; run_command with remote: true loads one.")
	case o.KnownRemote():
		r.hint("The user is in a far shell whose commands cannot be recorded, so they are not listed.")
	case o.Occupant != decide.Unhooked && o.Shell.Hook != "":
		r.hint("This shell's hook does not record the user's commands.")
		if o.Shell.AtPrompt && o.Shell.Exit != nil {
			r.hint("Its last status was %d.", *o.Shell.Exit)
		}
	case o.Kind == "" || o.Kind.Hookable():
		r.hint("This shell has no hook yet, so the user's commands and their status are not known; the first run_command loads one.")
	default:
		r.hint("This shell has no hook, so the user's commands and their status are not known.")
	}
	if found {
		r.hint("The screen from the last command on follows.")
	} else {
		r.hint("The screen follows.")
	}
	e := s.m.Excerpt(ctx, transcript.Of(text), 0, Extent{Room: r.room() - excerpt.Length(r.Text)})
	if e.Gaps > 0 {
		r.hint("read_terminal_output shows more of it.")
	}
	listed := r.Text
	r.show(e)
	r.Text = strings.TrimPrefix(listed+"\n"+r.Text, "\n")
	return nil
}

// describeUsersEnd says how a job of the user's ended. Its id is only in the hint, so that it cannot pass for the agent's.
func (s *session) describeUsersEnd(ctx context.Context, r *Result, state shell.State) {
	r.State, r.Exit, r.Took = Finished, state.Exit, state.Took
	r.Hint = "That command was not yours; read_terminal_output shows it."
	h, err := history.Read(ctx, s.monitor, s.m.secrets)
	if err == nil && h.Recording {
		if c, ok := h.JustEnded(state); ok {
			r.Took = c.Took
			r.Hint = fmt.Sprintf("That command was not yours; read_command_output with command_id=%d shows it.", c.ID)
		}
	}
	r.untimed = r.Took == 0
}

// withUserOutput opens the output of one of the user's commands, and hands it to use.
func (c *call) withUserOutput(ctx context.Context, id int, use func(*session, *Result, output) error) (Result, error) {
	h, err := history.Read(ctx, c.monitor, c.m.secrets)
	if err != nil {
		return Result{}, err
	}
	command, found := h.Find(id)
	if !found {
		last := 0
		if n := len(h.Commands); n > 0 {
			last = h.Commands[n-1].ID
		}
		return Result{}, fmt.Errorf("session %s has no command_id %d; its last is %d, and it keeps %d", c.label(), id, last, ledger.Kept)
	} else if c.m.confined() {
		return Result{}, errNotOurs
	}
	o, err := h.Output(ctx, id)
	if err != nil {
		return Result{}, err
	}
	defer o.Close()
	r := Result{State: command.State, Exit: command.Exit, Took: command.Took, CommandID: id, Host: command.Host, Cwd: command.Cwd, untimed: command.Took == 0}
	if o.Gone {
		r.hint("The terminal no longer shows its output; run it again, if that is safe.")
	} else if o.Lost {
		r.hint("Part of its output has left the terminal.")
		o.Lost = false // the advice for the agent's own commands does not apply
	}
	err = use(c.session, &r, output{line: command.Text, Text: o.Text})
	return r, err
}
