package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/keyboard"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// CommandLimit is the longest command, or text to type, in bytes.
const CommandLimit = 2_000_000

// A Run is a command to run at a shell's prompt.
type Run struct {
	Wait
	Session string
	Command string
	// Compose, if set, gives the Command once the shell and its folder are known. Its error is returned as it is.
	Compose func(Place) (shell.Wrapped, error)
	// Cwd, if set, is the folder for this command alone.
	Cwd string
	// Remote is the caller's word that a shell prompt is showing behind ssh or the like.
	Remote bool
	// Tool is for the log, and Group for Options.OnlyFrom.
	Tool, Group string

	plumbing bool // ours, not the agent's, so it needs no approval
	asTyped  bool // see keyboard.Offer
	started  func(*call)
}

// Run types a command at the prompt, and waits for it.
func (m *Manager) Run(ctx context.Context, r Run) (Result, error) {
	if r.Compose == nil {
		if err := checkCommand(r.Command); err != nil {
			return Result{}, err
		}
	}
	return m.do(ctx, r.Session, toType, r.Wait, func(ctx context.Context, c *call) (Result, error) {
		if err := c.acquire(ctx, true); err != nil {
			return Result{}, err
		}
		return c.run(ctx, r)
	})
}

// acquire takes the turn, which lasts as long as the call. onlyCommand is as in Keyboard.Acquire.
func (c *call) acquire(ctx context.Context, onlyCommand bool) (err error) {
	if c.turn, err = c.keyboard.Acquire(ctx, c.deadline, onlyCommand); err != nil {
		return err
	}
	c.extendDeadline(c.turn.Began)
	c.noteCwd(c.turn.Seen.Cwd())
	return nil
}

// run needs the turn.
func (c *call) run(ctx context.Context, r Run) (Result, error) {
	start := time.Now()
	line, err := c.turn.EmptyLine(ctx, r.Remote)
	if err != nil {
		return Result{}, err
	}
	seen := c.turn.Seen
	var composed shell.Wrapped
	if r.Compose != nil {
		if composed, err = r.Compose(c.place(seen)); err != nil {
			return Result{}, err
		}
		r.Command = composed.Plain
		if err := checkCommand(r.Command); err != nil {
			return Result{}, err
		}
	}
	r.Command = shell.PlainLineEnds(line.Kind(), r.Command)
	err = shell.Check(ctx, line.Kind(), func() string { return executable(seen) }, r.Command)
	if errors.Is(err, shell.ErrNoCommand) {
		return Result{State: Finished, Exit: new(0), Hint: "It is only a comment, so nothing was typed."}, nil
	} else if err != nil {
		return Result{State: Rejected, Hint: "Nothing ran. Mend the syntax: " + c.m.Fit(err.Error(), hintRoom).Text}, nil
	}
	offer := keyboard.Offer{Command: r.Command, Tool: r.Tool, Group: r.Group, Plumbing: r.plumbing, AsTyped: r.asTyped}
	if composed.Line != composed.Plain {
		offer.Line = composed.Line
	}
	if r.Cwd != "" {
		if offer, err = inFolder(offer, r.Cwd, seen); err != nil {
			return Result{}, err
		}
	}
	submitted, err := c.turn.Submit(ctx, line, offer)
	if c.turn.Typed {
		c.submitted = submitted.Record.ID
		c.remember(func(t *knowledge) { t.begin(c.submitted) })
	}
	if err != nil {
		return Result{}, err
	}
	c.keyboard.Shown(seen, false) // the agent works behind this ssh, whoever started it
	c.expectJobs(seen, r.Command)
	c.extendDeadline(start)
	if r.started != nil {
		r.started(c)
	}
	r.command = r.Command
	w := waiter{call: c, command: submitted.Record, until: matcher(r.Until), extent: r.Extent}
	result, err := w.wait(ctx, submitted.Status)
	c.m.explainApproval(&result, submitted.Verdict)
	if submitted.Forgets && result.State != Rejected {
		result.hint("It ran in a subshell, to keep its exit, exec, set -e or trap from the user's shell; its cd and variables are not kept.")
	}
	return result, err
}

// executable returns the shell's program, for a syntax check, or "". A far shell's namesake here stands in for it.
func executable(o decide.Observation) string {
	if o.Occupant == decide.Remote {
		return string(o.Kind)
	} else if len(o.Front.Job) == 0 {
		return ""
	}
	return tty.Executable(o.Front.Job[0])
}

func checkCommand(command string) error {
	if err := checkText(command); err != nil {
		return err
	}
	if strings.TrimSpace(command) == "" {
		return errors.New("command is empty; to press Enter, use send_keys")
	}
	return nil
}

func checkText(text string) error {
	if len(text) > CommandLimit {
		return fmt.Errorf("the text is %d bytes and the limit is 2 MB; write it to a file in parts", len(text))
	}
	if strings.ContainsRune(text, 0) {
		return errors.New(`the text holds a NUL, which no shell can take; make it with printf '\0'`)
	}
	return nil
}
