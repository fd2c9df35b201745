//go:build unix

package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/test/testenv"
)

// once returns a command that notes each of its starts in "ran", prints "before", blocks until open, and prints "after".
func (r *rig) once() (command string, open func()) {
	gate, open := r.gate("go")
	return "echo before; echo once >>ran; " + gate + "; echo after", open
}

func (r *rig) ranOnce() {
	r.t.Helper()
	if ran := r.read("ran"); ran != "once\n" {
		r.t.Fatalf("the command's starts: %q", ran)
	}
}

func kill(t *testing.T, pid int) {
	t.Helper()
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
}

func TestServerKilledMidCommand(t *testing.T) {
	underLoad(t, func(t *testing.T, r *rig) {
		r.ok("echo kept", "kept")
		command, open := r.once()
		later(t.Context(), r.Client, "run_command", args{"command": command, "timeout_seconds": 50})
		r.awaitFile("ran")
		kill(t, r.Cmd.Process.Pid)
		r.Client = r.serve()
		r.Run("echo too soon").Want(t, "state=busy reason=running")
		open()
		r.wait().Want(t, "state=finished exit=0").WantText(t, "before\nafter")
		r.Call("read_command_output", args{"command_id": 1}).WantText(t, "kept")
		r.ranOnce()
		has(t, r.cli("log"), "echo kept", "echo before")
	})
}

func TestHolderKilledMidCommand(t *testing.T) {
	r := onPty(t)
	session := r.ok("echo kept", "kept").Status["session"]
	command, _ := r.once()
	result := r.runLater(command)
	r.awaitFile("ran")
	kill(t, r.holderPID(session))
	result().Want(t, "state=closed exit=")
	r.ok("echo next", "next") // past the stale socket
	r.ranOnce()
	has(t, r.cli("log"), "echo kept", "closed")
}

func TestShellKilledMidCommand(t *testing.T) {
	underLoad(t, func(t *testing.T, r *rig) {
		shell, _ := strconv.Atoi(r.Run("echo $$").Text)
		command, open := r.once()
		defer open()
		result := r.runLater(command)
		r.awaitFile("ran")
		kill(t, shell)
		if closed := result().Want(t, "state=closed"); r.backend == "pty" {
			closed.Want(t, "exit=137").WantText(t, "before")
		}
		r.ok("echo next", "next")
		r.ranOnce()
	})
}

func TestExitClosesAndTheNextCallStartsAfresh(t *testing.T) {
	underLoad(t, func(t *testing.T, r *rig) {
		r.ok("OLD=1", "")
		r.Run("exit 3").Want(t, "state=closed")
		r.ok("echo \"[$OLD]\"", "[]")
	})
}

func TestKeysThatEndTheSessionAreNotCalledUntyped(t *testing.T) {
	r := onPty(t)
	r.ok("true", "")
	lacks(t, r.Call("send_keys", args{"text": "exit 3\n", "keys": []string{"escape", "escape", "enter"}}).Want(t, "state=closed exit=3").Raw, "Nothing was typed")
}

func inPane(t *testing.T) *rig {
	t.Parallel()
	r := newRig(t, "iterm", "bash").checked()
	r.ok("true", "")
	return r
}

func TestOsascriptKilledMidCommand(t *testing.T) {
	r := inPane(t)
	command, open := r.once()
	result := r.runLater(command)
	r.awaitFile("ran")
	for _, pid := range r.app.OsascriptPIDs() {
		kill(t, pid)
	}
	open()
	res := result()
	if res.IsError { // it died under the very write
		has(t, res.Raw, "osascript")
		res = r.wait()
	}
	res.Want(t, "state=finished exit=0").WantText(t, "before\nafter")
	r.ok("echo next", "next")
	r.ranOnce()
}

func TestOsascriptHangs(t *testing.T) {
	r := inPane(t)
	command, open := r.once()
	r.Call("run_command", args{"command": command, "until": "^before"}).Want(t, "state=running")
	r.app.Hang(true)
	r.Call("read_screen", nil).WantError(t, "iTerm2")
	r.app.Hang(false)
	open()
	r.wait().Want(t, "state=finished exit=0").WantText(t, "after")
	r.ok("echo next", "next")
	r.ranOnce()
}

func TestPaneGoesMidCommand(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig){
		"closed": func(r *rig) { r.app.NewTab(); r.pane.Close() },
		"quit":   func(r *rig) { r.app.Quit() },
	} {
		t.Run(name, func(t *testing.T) {
			r := inPane(t)
			command, _ := r.once()
			result := r.runLater(command)
			r.awaitFile("ran")
			end(r)
			result().Want(t, "state=closed session="+r.pane.ID[:8])
			lacks(t, r.ok("echo next", "next").Raw, r.pane.ID[:8])
			r.ranOnce()
		})
	}
}

func TestAutomationRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "bash").checked()
	r.app.Fail(-1743)
	r.Run("touch ran").WantError(t, "Automation")
	r.app.Fail(0)
	r.ok("ls", "")
}

func TestStdinClosesMidCommand(t *testing.T) {
	underLoad(t, func(t *testing.T, r *rig) {
		command, open := r.once()
		later(t.Context(), r.Client, "run_command", args{"command": command, "timeout_seconds": 50})
		r.awaitFile("ran")
		r.Stop() // fails the test if the server sits out its wait
		if !r.Cmd.ProcessState.Success() {
			t.Errorf("the server ended with %v", r.Cmd.ProcessState)
		}
		if r.app != nil {
			testenv.Eventually(t, "no osascript", func() (string, bool) {
				pids := r.app.OsascriptPIDs()
				return fmt.Sprint(pids), len(pids) == 0
			})
		}
		open()
		r.Client = r.serve()
		r.wait().Want(t, "state=finished exit=0").WantText(t, "before\nafter")
	})
}

func TestShellThatDoesNotExist(t *testing.T) {
	t.Parallel()
	c := testenv.NewHome(t).Serve("--backend", "pty", "--shell", "/no/such/shell")
	for range 2 {
		c.Run("echo hi").WantError(t, "/no/such/shell")
	}
	if listed := c.Call("list_sessions", nil).Raw; strings.Contains(listed, "session=") {
		t.Fatal(listed)
	}
}
