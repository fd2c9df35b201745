//go:build unix

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"termbridge/internal/test/testenv"
)

func TestStartedAsClaudeDesktopDoes(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		serve := func() *testenv.Client {
			cmd := r.home.Command("--backend", r.backend)
			cmd.Dir, cmd.Env = "/", append(slices.Clone(cmd.Env), "PATH=/usr/bin:/bin")
			c := testenv.Connect(t, cmd)
			if _, err := c.ListTools(t.Context(), mcp.ListToolsRequest{}); err != nil {
				t.Fatal(err)
			}
			return c
		}
		first, second := serve(), serve()
		if _, err := os.Stat(r.home.Dirs.Sessions()); err == nil {
			t.Fatal("a session was started before the first call")
		}
		if r.app != nil && (r.app.Events() > 0 || len(r.app.OsascriptPIDs()) > 0) {
			t.Fatal("iTerm2 was touched before the first call")
		}
		session := first.Run("printf '%s\\n' é | wc -m | tr -d ' '").Want(t, "state=finished exit=0 cwd="+r.home.Dir).WantText(t, "2").Status["session"]
		second.Run("echo $TERM").Want(t, "session="+session).WantText(t, "xterm-256color")
	})
}

func TestRunPrintsOnlyTheOutput(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		run := func(command string) (stdout, stderr string, status int) {
			cmd := r.home.Command(append([]string{"run", command}, r.flags...)...)
			var out, notes strings.Builder
			cmd.Stdout, cmd.Stderr = &out, &notes
			if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
				t.Fatal(err)
			}
			return out.String(), notes.String(), cmd.ProcessState.ExitCode()
		}
		long := strings.Repeat(strings.Repeat("x", 70)+"\n", 600)
		for _, c := range []struct {
			command, stdout string
			status          int
		}{
			{"echo hello; KEPT=yes", "hello\n", 0},
			{"echo $KEPT >&2; (exit 7)", "yes\n", 7},
			{"true", "", 0},
			{"yes " + strings.Repeat("x", 70) + " | head -n 600", long, 0},
			{"echo 'open", "", 125},
		} {
			if stdout, stderr, status := run(c.command); stdout != c.stdout || status != c.status {
				t.Errorf("%s: got %.200q and %d; stderr: %s", c.command, stdout, status, stderr)
			}
		}
	})
}

func TestRunPassesOnAnInterrupt(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		cmd := r.home.Command(append([]string{"run", "sh -c 'echo 1 >started; exec sleep 100'"}, r.flags...)...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		r.awaitFile("started")
		testenv.WaitFor(t, func() string { return r.cli("log") }, "sleep 100")
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Fatalf("it ended with %v", err)
		}
	})
}

func TestOpeningEndsByTheCallsLimit(t *testing.T) {
	each(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		gate, open := r.gate("go")
		r.start("--max-wait", "2s").rc(gate)
		has(t, r.Call("open_session", args{"name": "slow"}).Want(t, "state=running session=slow").Status["hint"], "still starting")
		open()
		testenv.Eventually(t, "the session to start", func() (string, bool) {
			res := r.Call("read_screen", args{"session": "slow"})
			return res.Raw, res.Status["state"] == "idle"
		})
	})
}
