package tmux

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

const (
	// replyTimeout is far more than tmux needs, unless it has been stopped.
	replyTimeout = 5 * time.Second
	// exitTimeout bounds the wait for a client to end and for its pipes to close. A stuck server can hold up either.
	exitTimeout = time.Second
)

var (
	errDetached = errors.New("tmux closed the connection; try again")
	errSlow     = errors.New("tmux did not answer in time; see that its server is not stopped, and try again")
)

// A command is one of tmux's, with its arguments as they are to arrive.
type command []string

// A refusal is tmux's own error for a command.
type refusal string

func (r refusal) Error() string { return "tmux: " + string(r) }

// A control is a client in control mode (CONTROL MODE in tmux(1)). A request through it takes a tenth
// of the time that starting tmux does. It serves one request at a time.
type control struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   io.Closer
	lines *bufio.Reader
}

func startControl(cmd *exec.Cmd) (*control, error) {
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &control{cmd: cmd, in: in, out: out, lines: bufio.NewReader(out)}
	// The first block answers the command that attached. Requests that came before it would find no session.
	err := c.limit(context.Background(), func() error {
		_, _, err := readBlock(c.lines)
		return err
	})
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// ask runs commands back to back, with no output from any pane between them, and returns the lines
// of each. After any error but a refusal, the control is of no more use.
func (c *control) ask(ctx context.Context, commands []command) (replies [][]string, err error) {
	err = c.limit(ctx, func() error {
		if _, err := io.WriteString(c.in, commandLine(commands)); err != nil {
			return errDetached
		}
		for len(replies) < len(commands) {
			lines, asked, err := readBlock(c.lines)
			_, refused := errors.AsType[refusal](err)
			switch {
			case !asked && (err == nil || refused): // the output of a tmux hook that the user has set
			case err != nil:
				return err
			default:
				replies = append(replies, lines)
			}
		}
		return nil
	})
	return replies, err
}

// limit runs an exchange, and cuts the connection if that is cancelled or takes too long.
func (c *control) limit(ctx context.Context, exchange func() error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errSlow)
	defer cancel()
	// The server has the pipes too, so ending the client would not end a read.
	stop := context.AfterFunc(ctx, func() { _ = errors.Join(c.in.Close(), c.out.Close()) })
	err := exchange()
	if !stop() {
		return context.Cause(ctx)
	}
	return err
}

func (c *control) close() {
	// The client detaches at the end of its input, unless its server is stuck. Its errors no longer matter.
	_ = c.in.Close()
	stuck := time.AfterFunc(exitTimeout, func() { _ = c.cmd.Process.Kill() })
	defer stuck.Stop()
	_ = c.cmd.Wait()
}

// readBlock returns the output of the next command, and whether we sent that. It passes over notifications.
func readBlock(r *bufio.Reader) (lines []string, asked bool, err error) {
	var guard string // the time, the command's number and its flags, which no pane's text will repeat
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return nil, false, errDetached
		}
		line = strings.TrimSuffix(line, "\n")
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case guard == "" && word == "%exit":
			return nil, false, errDetached
		case guard == "" && word == "%begin":
			guard, asked = rest, strings.HasSuffix(rest, " 1")
		case guard == "":
		case word == "%end" && rest == guard:
			return lines, asked, nil
		case word == "%error" && rest == guard:
			return nil, asked, refusal(strings.Join(lines, " "))
		default:
			lines = append(lines, line)
		}
	}
}

func commandLine(commands []command) string {
	var words []string
	for _, c := range commands {
		for _, arg := range c {
			words = append(words, quote(arg))
		}
		words = append(words, ";")
	}
	return strings.Join(words[:len(words)-1], " ") + "\n"
}

// quote writes all that tmux's parser might act on in octal (PARSING SYNTAX in tmux(1)).
func quote(arg string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(arg) {
		if b < ' ' || b > '}' || strings.IndexByte(`"\$`, b) >= 0 {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}

// literal keeps text as it is in an argument where tmux expands formats.
func literal(text string) string { return strings.ReplaceAll(text, "#", "##") }
