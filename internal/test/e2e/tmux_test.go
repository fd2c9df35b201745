//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
)

func TestTmuxLeavesTheUsersSetUpAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t, "tmux", "bash").start()
	x := r.tmux
	x.Do("split-window", "-d", ";", "set", "-w", "synchronize-panes", "on", ";", "set-buffer", "mine")
	x.Do("pipe-pane", "-t", "%0", "cat >>~/logged", ";", "set-hook", "-g", "after-capture-pane", "display-message -p hooked")
	setUp := func() string {
		return x.Do("show", "-g", ";", "show", "-s", ";", "show", "-gw", ";", "show", "-t", "%0", ";", "show", "-w", "-t", "%0", ";",
			"show-environment", "-t", "main", ";", "list-buffers", ";", "list-clients", "-F", "#{client_name}", ";", "display", "-p", "-t", "main:", "#{pane_id} #{window_layout}")
	}
	before := setUp()

	r.ok("echo one; seq 1 5000 | tail -1", "one\n5000")
	r.Run("read -rsp 'Password: ' p").Want(t, "state=waiting")
	r.answer("hunter2;")
	r.wait()
	r.ok(`echo "${#p}"`, "8")
	testenv.WaitFor(t, func() string { return r.read("logged") }, "one\r\n5000")
	lacks(t, x.Do("show-messages"), "hunter2")
	if text := x.Text("%1"); strings.Join(strings.Fields(text), " ") != "$ hooked" { // the hook prints after any capture
		t.Errorf("the synchronised pane shows:\n%s", text)
	}

	x.Do("copy-mode", "-t", "%0")
	r.Run("touch typed").Want(t, "state=busy").WantError(t, "copy mode")
	r.Call("send_keys", args{"text": "touch typed", "keys": []string{"enter"}}).Want(t, "state=busy").WantError(t, "copy mode")
	x.Do("send-keys", "-t", "%0", "-X", "cancel", ";", "select-pane", "-d", "-t", "%0")
	r.Run("touch typed").Want(t, "state=busy").WantError(t, "tmux select-pane -e -t %0")
	x.Do("select-pane", "-e", "-t", "%0")
	r.ok("test ! -e typed", "")
	has(t, r.Call("list_commands", nil).Raw, "command_id=4 by=agent state=rejected")

	folder := filepath.Join(r.home.Dir, "a #{pid} $HOME;")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	r.Call("open_session", args{"name": "api", "cwd": folder}).Want(t, "state=idle")
	has(t, r.Call("list_sessions", nil).Raw, filepath.Base(folder))
	r.Call("run_command", args{"session": "%2", "command": "pwd"}).WantText(t, folder)
	if after := setUp(); after != before {
		t.Errorf("tmux was set up as\n%s\nand is now\n%s", before, after)
	}
	x.Do("resize-pane", "-Z", "-t", "%0")
	r.Call("open_session", args{"placement": "split"}).Want(t, "state=idle")
	if focus := x.Do("display", "-p", "-t", "main:", "#{pane_id} #{window_panes} #{window_zoomed_flag}"); focus != "%0 3 1" {
		t.Errorf("after a split, the focus, panes and zoom are %s", focus)
	}
}

func TestTmuxFollowsThePersonAndAvoidsTheClient(t *testing.T) {
	t.Parallel()
	r := newRig(t, "tmux", "bash").start("--hold", "0")
	x, where := r.tmux, `echo "$TMUX_PANE"`
	r.ok(where, "%0")
	x.Do("new-session", "-d", "-s", "other")
	r.ok(where, "%0")
	r.desk.Press("\x02)") // the next session
	testenv.WaitFor(t, func() string { return x.Do("list-clients", "-F", "#{session_name}") }, "other")
	r.ok(where, "%1")
	x.Do("kill-session", "-t", "main")
	r.ok(where, "%1")
	x.Do("new-session", "-d", "-s", "third")
	r.ok("tmux switch-client -t third", "") // this goes to the latest client, which must be the person's
	r.ok(where, "%2")

	r.desk.Runs("env -u TMUX_PANE " + testenv.Binary(t) + ` run --backend tmux 'echo "beside $TMUX_PANE"'`)
	x.Sees("%2", "beside %3\n")
}

func TestTmuxPaneOfOursStartsWithTheHook(t *testing.T) {
	t.Parallel()
	for _, shell := range hookedShells {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "tmux", shell).start()
			r.Call("open_session", args{"name": "ours"}).Want(t, "state=idle")
			r.tmux.Do("send-keys", "-t", "%1", `echo "hooked<$TERMBRIDGE_HOOK"`, "Enter")
			testenv.Eventually(t, "the hook's variable", func() (string, bool) {
				text := r.tmux.Text("%1")
				return text, regexp.MustCompile(`hooked<\d`).MatchString(text)
			})
			r.Call("run_command", args{"session": "ours", "command": "echo hi"}).Want(t, "state=finished exit=0").WantText(t, "hi")
			lacks(t, r.tmux.Text("%1"), "source", "termbridge")
		})
	}
}

func TestTmuxWithoutAServer(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	desk.OwnSockets(t, h)
	c := h.Serve("--backend", "tmux")
	c.Run("true").WantError(t, "start tmux")
	c.Call("open_session", nil).WantError(t, "start tmux")

	x := desk.StartTmux(t, h, "bash")
	first := c.Run("echo up").WantText(t, "up").Status["session"]
	if out, err := h.Command("doctor", "--backend", "tmux").CombinedOutput(); err != nil || !strings.Contains(string(out), "ok    Shell in tmux") {
		t.Errorf("doctor: %v\n%s", err, out)
	}
	x.Do("set-environment", "-g", "PATH", "/the/users:/usr/bin:/bin", ";", "set", "-g", "default-command", "bash")
	opened := c.Call("open_session", nil).Status["session"]
	c.Call("run_command", args{"session": opened, "command": `echo "$PATH"`}).WantText(t, "/the/users:/usr/bin:/bin")
	x.Stop()
	desk.StartTmux(t, h, "bash")
	c.Call("run_command", args{"session": first, "command": "true"}).Want(t, "state=closed")
	lacks(t, c.Run("echo again").WantText(t, "again").Raw, first)
}

var deskSize = ptyproc.Size{Cols: 100, Rows: 24}
