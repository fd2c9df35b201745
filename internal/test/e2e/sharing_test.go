//go:build unix

package e2e

import (
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

var viKeys = map[string]string{"bash": "set -o vi", "zsh": "bindkey -v", "fish": "fish_vi_key_bindings"}

func TestHalfTypedLineIsKept(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{"emacs", "vi"} {
		t.Run(keys, func(t *testing.T) {
			each(t, hookedShells, func(t *testing.T, r *rig) {
				if keys == "vi" {
					r.rc(viKeys[r.shell])
				}
				r.start().atPrompt()
				for _, round := range []string{"first", "hooked"} { // in iTerm2 the first has no hook yet
					r.userTypes("cho " + round + strings.Repeat("\x1b[D", len(round)+4))
					r.shows("cho " + round)
					keepsOff(t, r) // with the cursor at the start
					r.userTypes("e" + strings.Repeat("\x1b[C", len(round)+4) + " half")
					r.shows("echo " + round + " half")
					keepsOff(t, r) // and at the end
					r.userTypes("!\r")
					r.shows("\n" + round + " half!\n")
					r.atPrompt()
					r.ok("echo mine", "mine")
				}
				if r.exists("agent") {
					t.Fatal("a refused command ran")
				}
			})
		})
	}
}

func TestUnfinishedCommandIsKept(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().atPrompt()
		for _, round := range []string{"first", "hooked"} {
			r.userTypes("echo '" + round + "\r")
			r.shows("echo '" + round)
			if r.shell != "fish" {
				testenv.Eventually(t, "a continuation prompt", func() (string, bool) { return r.text(), strings.HasSuffix(r.text(), ">") })
			}
			keepsOff(t, r)
			r.userTypes("rest'\r")
			r.shows("\n" + round + "\nrest\n")
			r.atPrompt()
			r.ok("echo mine", "mine")
		}
	})
}

func TestUsersJobIsLeftAlone(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.atPrompt()
		r.userTypes("echo by-$((6*7)); sleep 100\r")
		r.shows("by-42")
		testenv.Eventually(t, "the job's name", func() (string, bool) {
			got := r.Run("touch agent").Want(t, "state=busy reason=running")
			return got.Raw, got.Status["program"] == "sleep"
		})
		has(t, r.Call("read_terminal_output", nil).Raw, "by-42")
		r.Call("wait_for_terminal", args{"timeout_seconds": 0.1}).Want(t, "state=running program=sleep")
		r.Call("write_to_terminal", args{"command": "touch agent"}).Want(t, "state=busy reason=running")
		r.userTypes("\x03")
		r.wait()
		r.ok("ls | grep -c agent; true", "0")
	})
}

func TestPause(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		name := r.ok("true", "").Status["session"]
		paused := func() {
			t.Helper()
			for tool, call := range map[string]args{
				"run_command": {"command": "touch agent"}, "write_to_terminal": {"command": "touch agent"},
				"send_keys": {"text": "x"}, "send_control_character": {"letter": "C"},
			} {
				r.Call(tool, call).Want(t, "state=busy reason=paused")
			}
			r.Call("read_screen", nil).Want(t, "state=idle")
		}
		r.cli("pause", name)
		paused()
		r.cli("resume", name)
		r.ok("true", "")

		r.cli("pause")
		paused()
		fresh := r.Call("open_session", nil).Status["session"]
		r.Call("run_command", args{"command": "touch agent", "session": fresh}).Want(t, "reason=paused")
		r.cli("resume", name)
		r.ok("true", "")
		r.cli("pause")
		paused()
		r.cli("resume")
		r.ok("ls | grep -c agent; true", "0")
	})
}

func TestConfirm(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start("--confirm")
		r.offer("echo one >>ran\necho two").Want(t, "state=waiting reason=approval")
		r.shows("echo two")
		other := r.home.Serve(r.flags[:4]...) // without --confirm
		for _, server := range []*testenv.Client{r.Client, other} {
			for tool, call := range map[string]args{
				"run_command": {"command": "true"}, "write_to_terminal": {"command": ""},
				"send_keys": {"text": "\n"}, "send_control_character": {"letter": "M"},
			} {
				server.Call(tool, call).WantError(t, "")
			}
		}
		if r.exists("ran") {
			t.Fatal("it ran unapproved")
		}
		r.userTypes("\r")
		r.wait().Want(t, "state=finished exit=0 ran=").WantText(t, "two")

		r.offer("echo asked").Want(t, "reason=approval")
		r.userTypes(" and edited\r")
		if got := r.wait().WantText(t, "asked and edited"); got.Status["ran"] != "echo asked and edited" {
			t.Fatal(got.Raw)
		}
		has(t, r.cli("log"), "echo asked and edited")

		r.offer("touch declined").Want(t, "reason=approval")
		r.userTypes("\x03")
		r.wait().Want(t, "state=rejected").WantError(t, "declined")
		r.offer("touch declined").Want(t, "reason=approval")
		r.interrupt()
		r.wait().Want(t, "state=rejected").WantError(t, "withdrew")
		lacks(t, r.cli("log"), "rejected exit")
		r.Call("send_keys", args{"text": "touch declined", "keys": []string{"enter"}}).WantError(t, "--confirm")

		// What a program leaves unread would reach the shell.
		r.offer("sh -c 'echo started; exec sleep 100'")
		r.userTypes("\r")
		r.Call("wait_for_terminal", args{"until": "^started"}).Want(t, "matched=true")
		r.Call("write_to_terminal", args{"command": "touch declined\n"}).WantError(t, "--confirm")
		r.Call("send_control_character", args{"letter": "J"}).WantError(t, "--confirm")
		r.interrupt()
		r.wait().Want(t, "exit=130")
		if r.exists("declined") || r.read("ran") != "one\n" {
			t.Fatal("the wrong commands ran")
		}
	})
}

func TestConfirmWithoutAHook(t *testing.T) {
	each(t, []string{"dash"}, func(t *testing.T, r *rig) {
		r.start("--confirm").offer("echo one\necho two").Want(t, "state=waiting reason=approval")
		r.userTypes("\r")
		r.wait().Want(t, "state=finished exit=0").WantText(t, "one\ntwo")
		r.offer("touch declined").Want(t, "reason=approval")
		r.userTypes("\x03")
		r.wait().Want(t, "state=rejected")
		r.offer("true").Want(t, "reason=approval")
	})
}

func TestWorkStaysInItsPane(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "bash").start()
	r.ok("true", "").Want(t, "session="+r.pane.ID[:8])
	other := r.app.NewTab()
	r.ok("echo held", "held").Want(t, "session="+r.pane.ID[:8])
	lacks(t, other.Text(), "held")
	r.Call("run_command", args{"command": "true", "session": "active"}).Want(t, "state=finished session="+other.ID[:8])
	r.Call("close_session", args{"session": r.pane.ID}).WantError(t, "user's own")

	other.Close()
	r.Run("touch agent").Want(t, "state=closed").WantError(t, "")
	r.ok("ls | grep -c agent; true", "0").Want(t, "session="+r.pane.ID[:8])
}

func TestMoveIsAnnounced(t *testing.T) {
	t.Parallel()
	for hold, first := range map[string]string{"1ns": "state=busy reason=moved", "0": "state=finished"} {
		r := newRig(t, "iterm", "bash").start("--hold", hold)
		r.ok("true", "")
		r.ok("true", "")
		other := r.app.NewTab()
		r.Call("read_screen", nil)
		r.Run("echo x >>ran").Want(t, first+" session="+other.ID[:8]+" cwd="+r.home.Dir)
		r.ok("true", "").Want(t, "session="+other.ID[:8])
		if r.exists("ran") != (hold == "0") {
			t.Fatalf("with --hold %s, ran is %v", hold, r.exists("ran"))
		}
	}
}

func TestCallersPaneIsNeverTheTarget(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "bash").start()
	r.userTypes("sh -c 'echo cli\"\"ent; exec cat'\r")
	r.shows("client")
	r.home.Env = append(r.home.Env, "ITERM_SESSION_ID=w0t0p0:"+r.pane.ID)
	for _, server := range []*testenv.Client{r.serve(), r.serve()} {
		server.Run("echo beside").Want(t, "state=finished").WantText(t, "beside")
		server.Call("run_command", args{"command": "echo beside", "session": r.pane.ID}).WantError(t, "")
	}
	if lacks(t, r.text(), "beside"); len(r.app.Panes()) != 2 {
		t.Fatalf("%d panes", len(r.app.Panes()))
	}
}

func TestFirstResultSaysHowToWatch(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	has(t, r.ok("true", "").Status["hint"], "termbridge attach")
	r.ok("true", "").Want(t, "hint=")
}
