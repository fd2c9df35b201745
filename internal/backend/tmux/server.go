package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"termbridge/internal/core/terminal"
)

// lingerTime is how long the control client stays after a request. While it does, tmux shows its session as attached.
const lingerTime = 30 * time.Second

// A server is the connection to the tmux server on one socket, whichever is running there.
type server struct {
	Address

	turn    chan struct{} // held for a request; guards the rest
	control *control
	linger  *time.Timer
}

func newServer(at Address) *server { return &server{Address: at, turn: make(chan struct{}, 1)} }

// errNoServer is a terminal.ErrNotFound. noServer adds what to do about it.
var errNoServer = fmt.Errorf("%w: no tmux server is running", terminal.ErrNotFound)

func (s *server) noServer() error {
	return fmt.Errorf("%w on %s; ask the user to start tmux and try again, or to give this server "+
		"--backend auto, or TMUX if their tmux uses another socket", errNoServer, s.Socket)
}

// ask runs commands that may safely run twice, and returns the lines of each.
func (s *server) ask(ctx context.Context, commands ...command) ([][]string, error) {
	replies, err := s.askOnce(ctx, commands...)
	if errors.Is(err, errDetached) { // the user has ended our session, or detached us
		return s.askOnce(ctx, commands...)
	}
	return replies, err
}

// askOnce runs commands that must not run twice. It starts the control client if there is none.
func (s *server) askOnce(ctx context.Context, commands ...command) (_ [][]string, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.control == nil {
		if s.control, err = s.attach(ctx); err != nil {
			return nil, err
		}
		s.linger = time.AfterFunc(lingerTime, s.close)
	}
	s.linger.Reset(lingerTime)
	replies, err := s.control.ask(ctx, commands)
	if _, refused := errors.AsType[refusal](err); err != nil && !refused {
		s.detach()
	}
	return replies, err
}

// attach joins the session that was last used. tmux's own choice would be
// one that nobody is in, and joining that would make it the last used.
func (s *server) attach(ctx context.Context) (*control, error) {
	out, err := s.run(ctx, "", "list-sessions", "-F", "#{session_activity} #{session_id} #{version}")
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(latest(strings.Split(strings.TrimSpace(out), "\n")))
	if len(fields) < 2 {
		return nil, s.noServer()
	}
	if version := strings.Join(fields[2:], ""); olderThan(version, 3, 2) {
		return nil, fmt.Errorf("this is tmux %s, and termbridge needs 3.2 or later; ask the user to upgrade it, or to use --backend auto and run `termbridge shell` in their pane", version)
	}
	// Without -E and ignore-size, our environment and size would become the session's.
	return startControl(s.command(context.Background(), "-N", "-C", "attach-session", "-E", "-f", "ignore-size,no-output", "-t", fields[1]))
}

// latest returns the last of the lines that start with the latest time.
func latest(lines []string) (last string) {
	for _, line := range lines {
		if firstWord(line) >= firstWord(last) { // Unix times all have ten digits, so they compare as text
			last = line
		}
	}
	return last
}

func firstWord(line string) string {
	word, _, _ := strings.Cut(line, " ")
	return word
}

// olderThan is false for a version that has no number, such as a build of the main branch.
func olderThan(version string, major, minor int) bool {
	var haveMajor, haveMinor int
	_, err := fmt.Sscanf(version, "%d.%d", &haveMajor, &haveMinor)
	return err == nil && (haveMajor < major || haveMajor == major && haveMinor < minor)
}

// command has -u because a client outside a UTF-8 locale gets underscores for all but ASCII.
func (s *server) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Program, append([]string{"-u", "-S", s.Socket}, args...)...)
	cmd.Env = append(os.Environ(), "TMUX=", "TMUX_PANE=") // or tmux would take us for a client inside itself
	cmd.WaitDelay = exitTimeout
	return cmd
}

// run starts tmux for one request.
func (s *server) run(ctx context.Context, stdin string, args ...string) (string, error) {
	if _, err := os.Stat(s.Socket); err != nil {
		return "", s.noServer()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, errSlow)
	defer cancel()
	var stderr bytes.Buffer
	cmd := s.command(ctx, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	message := strings.TrimSpace(stderr.String())
	switch {
	case err == nil:
		return string(out), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case strings.HasPrefix(message, "no server running"), strings.HasPrefix(message, "server exited"):
		return "", s.noServer()
	case message != "":
		return "", refusal(message)
	}
	return "", fmt.Errorf("cannot run tmux: %w; see that it is on this server's PATH", err)
}

func (s *server) close() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.detach()
}

// detach ends the control client. The caller holds s.turn.
func (s *server) detach() {
	if s.control != nil {
		s.linger.Stop()
		s.control.close()
		s.control = nil
	}
}
