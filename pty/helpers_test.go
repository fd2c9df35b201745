//go:build unix

package pty_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
	"termbridge/internal/text/transcript"
	"termbridge/pty"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server returns a back end as a server in h would have it. Its shell is dash, which starts at once and has no
// line editor. Apple's sh is bash, but macOS has dash too.
func server(t testing.TB, h *testenv.Home, changes ...func(*pty.Config)) terminal.Backend {
	config := pty.Config{Dirs: h.Dirs, Shell: testenv.Need(t, "dash"), Executable: testenv.Variant{Checked: true}.Binary(t), Env: h.Env, Cwd: h.Dir}
	for _, change := range changes {
		change(&config)
	}
	b := pty.New(config)
	t.Cleanup(func() { check(t, b.Close()) })
	return b
}

// unchecked is for a test of sizes, which the race detector would slow past the holder's timeouts.
func unchecked(t testing.TB) func(*pty.Config) {
	return func(c *pty.Config) { c.Executable = testenv.Binary(t) }
}

func withShell(name string) func(*pty.Config) { return func(c *pty.Config) { c.Shell = name } }

// active starts a new home's own session.
func active(t testing.TB, changes ...func(*pty.Config)) (*testenv.Home, terminal.Backend, terminal.Terminal) {
	t.Helper()
	h := testenv.NewHome(t)
	b := server(t, h, changes...)
	return h, b, must(b.Active(t.Context(), true))(t)
}

func tail(t testing.TB, term terminal.Terminal) func() string {
	return func() string { return strings.Join(must(term.Tail(t.Context(), 100))(t), "\n") }
}

func await(t testing.TB, term terminal.Terminal, what string, ok func(terminal.Status) bool) terminal.Status {
	t.Helper()
	status := must(term.Status(t.Context(), 0, 0))(t)
	for deadline := time.Now().Add(testenv.Patience); !ok(status); {
		if status.Closed || time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s: %+v", what, status)
		}
		status = must(term.Status(t.Context(), status.Shell.Seq, time.Second))(t)
	}
	return status
}

func awaitClosed(t testing.TB, term terminal.Terminal) terminal.Status {
	t.Helper()
	return await(t, term, "the end", func(s terminal.Status) bool { return s.Closed })
}

func awaitProgram(t testing.TB, term terminal.Terminal, program string) {
	t.Helper()
	testenv.Eventually(t, program, func() (string, bool) {
		front := must(term.Front(t.Context()))(t).Program()
		return front, front == program
	})
}

var commands atomic.Int32

// submit types line between the marks that any shell can print.
func submit(t testing.TB, term terminal.Terminal, line string) shell.Command {
	t.Helper()
	id := int(commands.Add(1))
	cmd := shell.Command{ID: id, Token: fmt.Sprintf("%04x", id), Marked: true}
	keys := fmt.Sprintf(`printf '\033]133;T;begin;%s\a'; %s; printf '\033]133;T;end;%[1]s;%%s;\a' $?`+"\r", cmd.Token, line)
	check(t, term.Submit(t.Context(), cmd, keys))
	return cmd
}

func output(t testing.TB, term terminal.Terminal, cmd shell.Command) string {
	t.Helper()
	text := must(transcript.Open(term.Info().Dir, cmd.ID))(t)
	defer text.Close()
	return text.Slice(0, text.Size())
}

// run returns what line printed, without the last newline.
func run(t testing.TB, term terminal.Terminal, line string) string {
	t.Helper()
	cmd := submit(t, term, line)
	await(t, term, line, func(s terminal.Status) bool { return s.Shell.Command.Phase.Done() })
	return strings.TrimSuffix(output(t, term, cmd), "\n")
}

func holderOf(t testing.TB, h *testenv.Home, term terminal.Terminal) int {
	t.Helper()
	return must(holder.Describe(t.Context(), h.Dirs, term.Info().ID))(t).Holder
}

func pidIn(t testing.TB, text string) int {
	t.Helper()
	fields := strings.Fields(text)
	return must(strconv.Atoi(fields[len(fields)-1]))(t)
}

// alive counts a zombie as dead, since a container may have nobody to reap it.
func alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func awaitDeath(t testing.TB, pid int) {
	t.Helper()
	testenv.Eventually(t, "the process to exit", func() (string, bool) { return strconv.Itoa(pid), !alive(pid) })
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
