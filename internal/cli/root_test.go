//go:build unix

package cli_test

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"termbridge/internal/sys/tty"
	"termbridge/internal/test/testenv"
)

func TestServerStartedByHand(t *testing.T) {
	t.Parallel()
	cmd := testenv.NewHome(t).Command()
	cmd.Env = append(cmd.Env, "TERM=xterm")
	terminal, slave, err := tty.OpenPTY()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = terminal.Close() }()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := errors.Join(cmd.Start(), slave.Close()); err != nil {
		t.Fatal(err)
	}
	// A query to the terminal would swallow the Ctrl-D, and leave the server running.
	defer time.AfterFunc(testenv.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	if _, err := io.WriteString(terminal, "\x04"); err != nil {
		t.Fatal(err)
	}
	shown, _ := io.ReadAll(terminal) // Linux ends a pty with an error
	if err := cmd.Wait(); err != nil || !strings.Contains(string(shown), "termbridge install") || strings.Contains(string(shown), "\x1b") {
		t.Errorf("%v; want a hint and no query to the terminal, got %q", err, shown)
	}
}

func TestVersionNeedsNoValidSettings(t *testing.T) {
	t.Parallel()
	cmd := testenv.NewHome(t).Command("version")
	cmd.Env = append(cmd.Env, "TERMBRIDGE_BACKEND=nonsense")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(string(out), "termbridge ") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestAMistypedCommandGetsASuggestion(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	for line, want := range map[string]string{
		"instal": "did you mean termbridge install", "instal cursor": "did you mean termbridge install", "instal --print": "did you mean termbridge install",
		"docter": "did you mean termbridge doctor?", "./missing": "see termbridge --help", "install --prnt": "unknown flag", "--max-wait 0s": "1s or more",
	} {
		if out, err := h.Command(strings.Fields(line)...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v: %s", line, err, out)
		}
	}
}
