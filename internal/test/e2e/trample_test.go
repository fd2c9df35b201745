//go:build unix

package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/test/testenv"
)

// In these tests the person acts at the worst moment.

// userRuns enters a command as the person, and waits until its output shows. The same text further up does not count.
func (r *rig) userRuns(command, output string) {
	r.t.Helper()
	before := strings.Count(r.text(), output)
	r.userTypes(command + "\r")
	testenv.Eventually(r.t, "a new "+output, func() (string, bool) {
		text := r.text()
		return text, strings.Count(text, output) > before
	})
}

func TestFirstContactGivesBackWhatWasJustTyped(t *testing.T) {
	t.Parallel()
	for _, shell := range hookedShells {
		for _, keys := range []string{"emacs", "vi"} {
			t.Run(shell+"/"+keys, func(t *testing.T) {
				t.Parallel()
				r := newRig(t, "iterm", shell)
				if keys == "vi" {
					r.rc(viKeys[shell])
				}
				r.asOnAMac().atPrompt()
				r.pane.AroundNextWrite(`touch "mi\n`, `e'5`)
				r.Run("touch agent").Want(t, "state=busy reason=typing")
				r.shows(`touch "mi\ne'5`)
				if files := r.files("mi*", "agent"); files != "" {
					t.Fatalf("%s exists before their Enter", files)
				}
				r.userTypes("\"\r")
				r.awaitExists(`mi\ne'5`)
				r.atPrompt()
				r.ok("echo next", "next")
			})
		}
	}
}

func TestKeyJustAheadOfAMarkedCommandIsGivenBack(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"dash", "bash"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "iterm", shell)
			if shell == "bash" {
				r.useApplesBash()
			}
			r.asOnAMac().ok("true", "")
			r.pane.AroundNextWrite("touch mi", "")
			r.Run("touch agent").Want(t, "state=busy reason=typing")
			if files := r.files("mi*", "agent"); files != "" {
				t.Fatalf("%s exists before their Enter", files)
			}
			r.userTypes("ne\r")
			r.awaitExists("mine")
		})
	}
}

func TestFirstContactKeepsTheStatus(t *testing.T) {
	t.Parallel()
	for shell, status := range map[string]string{"bash": "$?", "zsh": "$?", "dash": "$?", "fish": "$status"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "iterm", shell).start()
			r.userRuns("sh -c 'echo ra''n; exit 7'", "ran\n")
			r.ok("echo "+status, "7")
		})
	}
}

func TestUsersJobIsLookedAtFirst(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		write := func(text string) testenv.Result { return r.Call("write_to_terminal", args{"command": text}) }
		r.asOnAMac().atPrompt()
		server := r.Client
		r.Client = r.serve() // this one only watches, so that the other is shown nothing
		watcher := r.Client
		userStarts := func(command, output string) {
			r.Client = watcher
			r.userRuns(command, output)
			r.Client = server
		}

		userStarts(`sh -c 'echo as''king; read a; echo "got $a"'`, "asking")
		has(t, write("first").Want(t, "state=busy reason=running").Text, "asking")
		write("second")
		r.shows("got second")

		userStarts(`sh -c 'echo sle''eping; exec sleep 100'`, "sleeping")
		for range 2 {
			write("touch agent").Want(t, "state=busy reason=running")
		}
		r.Call("send_keys", args{"text": "touch agent"}).WantError(t, "enter")
		r.userTypes("\x03")
		r.atPrompt()

		userStarts(`sh -c 'stty -echo; printf "Pass""word: "; read p; stty echo; echo "is [$p]"'`, "Password:")
		for range 2 {
			write("guess").Want(t, "state=busy").WantError(t, "password")
		}
		r.userRuns("secret", "is [secret]")
		r.atPrompt()
		r.ok("ls | grep -c agent; true", "0")
	})
}

func TestUnreadLinesNeverReachTheShell(t *testing.T) {
	for name, start := range map[string]func(*rig) *rig{"linux": (*rig).asOnLinux, "mac": (*rig).asOnAMac} {
		t.Run(name, func(t *testing.T) {
			each(t, bash, func(t *testing.T, r *rig) {
				gate, open := r.gate("go")
				start(r).leave(`echo started; read a; echo "got $a"; ` + gate)
				r.Call("write_to_terminal", args{"command": "one\ntouch agent"}).Want(t, "state=busy").WantError(t, "first 1 lines")
				open()
				has(t, r.wait().Want(t, "state=finished exit=0").Text, "got one")
				r.ok("ls | grep -c agent; true", "0")
			})
		})
	}
}

func TestWaitNeverTypesOnTheUsersLine(t *testing.T) {
	each(t, []string{"dash"}, func(t *testing.T, r *rig) {
		r.asOnAMac().leave(r.sleeper())
		r.userTypes("\x03")
		r.shows("^C\n")
		r.userTypes("touch X >")
		r.shows("touch X >")
		lacks(t, r.wait().Want(t, "state=finished exit=").Text, "touch")
		if r.exists("X") || !strings.HasSuffix(r.text(), "touch X >") {
			t.Fatalf("the line was changed:\n%s", r.text())
		}
		r.userTypes("Y\r")
		r.awaitExists("Y")
		r.ok("echo next", "next")
	})
}

func TestLateAnswerIsNotRun(t *testing.T) {
	each(t, []string{"bash", "dash"}, func(t *testing.T, r *rig) {
		gate, open := r.gate("go")
		r.asOnAMac().leave("echo started; " + gate + "; echo gave up; false")
		open()
		watcher := r.serve()
		testenv.Eventually(t, "the end", func() (string, bool) {
			seen := watcher.Call("read_screen", nil)
			return seen.Raw, seen.Status["state"] == "idle"
		})
		r.answer("touch agent").Want(t, "state=finished exit=1").WantText(t, "gave up").WantError(t, "Nothing was typed")
		r.ok("ls | grep -c agent; true", "0")
	})
}

func TestRemoteIsRefusedAtALocalShell(t *testing.T) {
	each(t, []string{"bash", "dash"}, func(t *testing.T, r *rig) {
		r.asOnAMac().Call("run_command", args{"command": "touch agent", "remote": true}).Want(t, "state=rejected").WantError(t, "local")
		r.ok("ls | grep -c agent; true", "0")
	})
}

func TestPasswordPromptGetsNoKeyOfOurs(t *testing.T) {
	t.Parallel()
	for _, shell := range hookedShells {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "iterm", shell).start()
			r.pane.IgnoreStatusQueries() // or zsh would be sent no key at all
			r.home.Write("ask", `stty -echo; printf 'Password: '; IFS= read -r p; stty echo; printf %s "$p" >got`)
			r.ok("true", "")
			r.userTypes("sh ask")
			r.shows("sh ask")
			r.pane.BeforeNextWrite(func() {
				r.userRuns("", "Password:")
				r.userTypes("hun")
			})
			r.Run("touch agent").Want(t, "state=busy")
			r.userTypes("ter2\r")
			r.atPrompt()
			r.ok("cat got; ls | grep agent; true", "hunter2")
		})
	}
}

func TestPendingKeyDoesNoHarm(t *testing.T) {
	each(t, []string{"bash", "zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		r.asOnAMac().ok("echo last-word", "last-word")
		for _, key := range []string{"escape", "ctrl+x"} {
			r.Call("send_keys", args{"keys": []string{key}})
			r.ok("echo after "+key, "after "+key)
		}
		if r.shell == "dash" {
			return // it takes these keys as text, which is the user's
		}
		for i, key := range map[bool][]string{false: {"\x1b", "\x18", "\x16"}, true: {"\x1b"}}[r.shell == "fish"] {
			name := fmt.Sprint("mine", i)
			r.userTypes("touch " + name + key)
			r.shows("touch " + name)
			r.Run("touch agent").Want(t, "state=busy reason=typing")
			if key == "\x1b" && r.shell != "fish" {
				r.userTypes("f") // their Esc is still waiting, and this makes it "forward a word"
			}
			if key == "\x18" && r.shell == "zsh" && r.pane != nil {
				r.userTypes("\x1e") // where no key was sent, their Ctrl-X is still waiting too; this one means nothing
			}
			r.userTypes("-done\r")
			r.awaitExists(name + "-done")
			r.atPrompt()
		}
	})
}

func TestOnlyABareExitEndsTheShell(t *testing.T) {
	each(t, []string{"bash", "zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		fails := func(command, status, text string) testenv.Result {
			t.Helper()
			return r.Run(command).Want(t, "state=finished exit="+status).WantText(t, text)
		}
		pid := map[bool]string{false: "echo $$", true: "echo $fish_pid"}[r.shell == "fish"]
		shell := r.asOnAMac().Run(pid).Text
		lacks(t, fails("echo why; test -f x && exit 0; exit 1", "1", "why").Raw, "subshell")
		fails("exec sh -c 'exit 6'", "6", "")
		if r.shell != "fish" {
			r.ok("set -eu", "")
			fails("grep x /dev/null", "1", "")
			has(t, fails("set -e; cd /; echo one; false; echo two", "1", "one").Want(t, "cwd="+r.home.Dir).Status["hint"], "subshell", "cd")
		}
		if r.shell == "bash" || r.shell == "zsh" {
			r.home.Write("strict", "set -euo pipefail; KEPT=yes")
			r.home.Write("failing", "set -e; f() { false; echo no; }; echo one; f; echo no")
			r.ok("source ./strict", "")
			fails("echo $KEPT$UNSET; false | true && false", "1", "yes")
			fails("source ./failing; echo no", "1", "one")
			r.ok("die() { echo \"$1\"; exit 4; }", "")
			fails("die why; echo no", "4", "why")
			r.userRuns("set -e; echo st''rict", "strict")
			r.atPrompt()
			fails("false", "1", "")
		}
		r.ok(pid, shell)
		if ended := r.Run("exit 3"); r.shell != "fish" { // fish reports the line's end before its own
			ended.Want(t, "state=closed")
		}
	})
}

func TestHookIsTriedOnce(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		if exec.Command("unshare", "-Urpf", "true").Run() != nil {
			t.Skip("this system makes no pid namespaces")
		}
		r.Call("run_command", args{"command": "unshare -Urpf bash", "until": `\$ *$`})
		r.ok("echo hi $$", "hi 1")
		r.ok("echo again", "again")
		if sourced := strings.Count(r.text(), "has joined"); sourced > map[string]int{"pty": 1, "iterm": 2}[r.backend] {
			t.Fatalf("the screen:\n%s", r.text())
		}
		r.Run("exit 0").Want(t, "exit=0") // as a namespace's first process, it would outlive the pane
	})
}

func TestFailedReadSaysThatTheCommandRan(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "dash").start()
	r.ok("true", "")
	command, open := r.once()
	result := r.runLater(command)
	r.awaitFile("ran")
	r.app.Fail(-1712)
	open()
	lacks(t, result().WantError(t, "do not repeat it; wait_for_terminal").Raw, "try again")
	r.app.Fail(0)
	r.wait().Want(t, "state=finished exit=0").WantText(t, "before\nafter")
	r.ranOnce()
}

func TestStoppedHolderDelaysNoOtherSession(t *testing.T) {
	r := onPty(t)
	holder := r.holderPID(r.ok("true", "").Status["session"])
	other := r.Call("open_session", nil).Status["session"]
	r.Call("run_command", args{"session": other, "command": r.sleeper(), "until": "^started"}).Want(t, "state=running")
	testenv.Suspend(t, holder)
	answered := make(chan testenv.Result, 3)
	for range cap(answered) {
		go func() {
			res, _ := r.Try(t.Context(), "read_screen", nil)
			answered <- res
		}()
	}
	r.Call("send_control_character", args{"session": other, "letter": "C"})
	r.Call("wait_for_terminal", args{"session": other}).Want(t, "exit=130")
	waiting := len(answered) == 0
	if err := syscall.Kill(holder, syscall.SIGCONT); err != nil || !waiting {
		t.Fatalf("the interrupt waited for a read of the stopped session to give up (%v)", err)
	}
	for range cap(answered) {
		<-answered
	}
}

func TestAnyPromptLeavesAWayToWork(t *testing.T) {
	each(t, []string{"bash", "dash"}, func(t *testing.T, r *rig) {
		r.home.Write(".bashrc", "PS1='dir: '")
		r.home.Write(".profile", "PS1='> '")
		r.asOnAMac().shows(map[string]string{"bash": "dir:", "dash": ">"}[r.shell])
		call := args{"command": "echo hi"}
		if first := r.Call("run_command", call); first.IsError {
			has(t, first.Status["hint"], "open_session")
			call["session"] = r.Call("open_session", nil).Status["session"]
		}
		for range 2 {
			r.Call("run_command", call).Want(t, "state=finished exit=0").WantText(t, "hi")
		}
	})
}

func TestRunLeavesNothingWaiting(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").asOnLinux()
	for _, command := range []string{"cat", "vim -u NONE -n -i NONE"} {
		cmd := r.home.Command(append([]string{"run", command}, r.flags...)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 125 {
			t.Fatalf("%s: %v\n%s", command, cmd.ProcessState, out)
		}
		r.ok("echo free", "free")
	}
}
