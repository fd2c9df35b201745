package tmux

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/lazy"
)

// Each request starts tmux, as a script would. A client in control mode would be a few milliseconds
// quicker, but tmux counts it as attached, and sends it the user's popups and switch-client.

const (
	// replyTimeout is far more than tmux needs, unless it has been stopped.
	replyTimeout = 5 * time.Second
	// exitTimeout bounds the wait for a client's pipes to close. The server has them too, and may be stuck.
	exitTimeout = time.Second
)

var (
	// errNoServer is a terminal.ErrNotFound. noServer adds what to do about it.
	errNoServer = fmt.Errorf("%w: no tmux server is running", terminal.ErrNotFound)
	errSlow     = errors.New("tmux did not answer in time; see that its server is not stopped, and try again")
	errTooOld   = errors.New("termbridge needs tmux 3.2 or later; ask the user to upgrade it, or to use --backend auto and run `termbridge shell` in their pane")
)

// A refusal is tmux's own error for a command.
type refusal string

func (r refusal) Error() string { return "tmux: " + string(r) }

// A command is one of tmux's, with its arguments as they are to arrive.
type command []string

// quoted returns the command as the argument of another. None of its words may hold a single quote.
func (c command) quoted() string { return "'" + strings.Join(c, "' '") + "'" }

// literal keeps text as it is in an argument where tmux expands formats.
func literal(text string) string { return strings.ReplaceAll(text, "#", "##") }

// A request is commands that tmux runs back to back, with no output from any pane between them.
type request struct {
	commands []command
	stdin    string
	// startsPane keeps our PATH from the client, since tmux would give it to the pane in place of the user's.
	startsPane bool
}

func (r request) arguments() (args []string) {
	for i, c := range r.commands {
		if i > 0 {
			args = append(args, ";")
		}
		for _, arg := range c {
			if start, ok := strings.CutSuffix(arg, ";"); ok { // which would end the command
				arg = start + `\;`
			}
			args = append(args, arg)
		}
	}
	return args
}

func (a Address) noServer() error {
	return fmt.Errorf("%w on %s; ask the user to start tmux and try again, or to give this server "+
		"--backend auto, or TMUX if their tmux uses another socket", errNoServer, a.Socket)
}

// ask runs commands, and returns what they printed.
func (a Address) ask(ctx context.Context, commands ...command) (string, error) {
	return a.send(ctx, request{commands: commands})
}

func (a Address) send(ctx context.Context, r request) (string, error) {
	if _, err := os.Stat(a.Socket); err != nil {
		return "", a.noServer()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errSlow)
	defer cancel()
	// Without -u, a client outside a UTF-8 locale gets underscores for all but ASCII. -N never starts a server.
	cmd := exec.CommandContext(ctx, a.Program, append([]string{"-u", "-N", "-S", a.Socket}, r.arguments()...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "TMUX" || name == "TMUX_PANE" || (name == "PATH" && r.startsPane)
	})
	var stderr bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &stderr, exitTimeout
	if r.stdin != "" {
		cmd.Stdin = strings.NewReader(r.stdin)
	}
	out, err := cmd.Output()
	message := strings.TrimSpace(stderr.String())
	says := func(start string) bool { return strings.HasPrefix(message, start) }
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case says("no server running"), says("server exited"), says("no current target"): // the last, from a server with no session
		return "", a.noServer()
	case strings.Contains(message, "usage: tmux"): // -N came with 3.2
		return "", errTooOld
	case message != "":
		return "", refusal(message)
	}
	return "", fmt.Errorf("cannot run tmux: %w; see that it is on this server's PATH", err)
}

// fence goes round each expansion of a format. The user's tmux hooks can print between them,
// and a folder's name can hold a newline. No pane's text can guess it.
var fence = rand.Text()

// dollarProbe shows whether tmux has put a backslash before what looks like a variable, as 3.4 does.
const dollarProbe = "$_"

var escapedDollar = lazy.MustCompile(`\\(\$[A-Za-z_{])`)

// fenced returns a format whose expansions splitFenced can find.
func fenced(format string) string { return fence + dollarProbe + format + fence }

// splitFenced returns the expansions of fenced formats in out, and what was printed before, between and after them.
func splitFenced(out string) (expansions, around []string) {
	for i, part := range strings.Split(out, fence) {
		if i%2 == 0 {
			around = append(around, part)
			continue
		}
		if strings.HasPrefix(part, `\`) {
			part = escapedDollar.ReplaceAllString(part, "$1")
		}
		expansions = append(expansions, strings.TrimPrefix(part, dollarProbe))
	}
	return expansions, around
}

// list runs a command that takes -F, and returns the format's expansion for each item.
func (a Address) list(ctx context.Context, format string, c ...string) ([]string, error) {
	out, err := a.ask(ctx, append(c, "-F", fenced(format)))
	expansions, _ := splitFenced(out)
	return expansions, err
}

// display returns the command that expands a format for a target.
func display(target, format string) command {
	return command{"display-message", "-p", "-t", target, fenced(format)}
}

// expand returns a format's expansion for a target.
func (a Address) expand(ctx context.Context, target, format string) (string, error) {
	out, err := a.ask(ctx, display(target, format))
	return firstExpansion(out), err
}

func firstExpansion(out string) string {
	if expansions, _ := splitFenced(out); len(expansions) > 0 {
		return expansions[0]
	}
	return ""
}
