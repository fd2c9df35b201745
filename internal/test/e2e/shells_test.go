//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestCwdIsForOneCommand(t *testing.T) {
	ownCd := map[string]string{"fish": "function cd; echo own; end", "pwsh": "function own { 'own' }; Set-Alias cd own -Option AllScope"}
	everywhere(t, []string{"bash", "zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		r.home.Write("a b/file", "here")
		define, ok := ownCd[r.shell]
		if !ok {
			define = "cd() { echo own; }; chpwd() { echo own; }"
		}
		r.ok(define, "")
		in := func(cwd, command string) testenv.Result {
			return r.Call("run_command", args{"command": command, "cwd": cwd})
		}
		in("a b", "cat file # a note\nsh -c 'exit 3'").Want(t, "state=finished exit=3 cwd="+r.home.Dir).WantText(t, "here")
		in("~/a b", "cat file").Want(t, "state=finished exit=0").WantText(t, "here")
		in("nowhere", "mkdir ran").WantError(t, "nowhere")
		in("a b", "mkdir ran; echo 'open").Want(t, map[bool]string{false: "state=rejected", true: "exit=1"}[r.shell == "pwsh"]) // only PowerShell parses its own
		if r.exists("ran") || r.exists("a b/ran") {
			t.Fatal("a refused command ran")
		}
	})
}

func TestBackgroundJobsAreMentionedOnce(t *testing.T) {
	each(t, []string{"zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		r.asOnAMac().Run("sh -c 'echo $$ >pid; exec sleep 100' &").Want(t, "state=finished exit=0")
		r.awaitFile("pid")
		pid, _ := strconv.Atoi(strings.TrimSpace(r.read("pid")))
		for _, c := range []struct {
			signal syscall.Signal
			news   string
		}{{syscall.SIGSTOP, "has stopped"}, {syscall.SIGKILL, "has ended"}} {
			if err := syscall.Kill(pid, c.signal); err != nil {
				t.Fatal(err)
			}
			testenv.WaitFor(t, func() string { return r.Call("read_screen", nil).Status["hint"] }, c.news)
			lacks(t, r.Run("true").Status["hint"], "Background")
		}
	})
}

func TestFishStatusIsTheCommandsOwn(t *testing.T) {
	each(t, []string{"fish"}, func(t *testing.T, r *rig) {
		r.asOnAMac()
		for _, command := range []string{"set -gx A b", "function f; end", "true &", "set B c; set -e B"} {
			r.Run("sh -c 'exit 9'").Want(t, "exit=9")
			r.Run(command).Want(t, "state=finished exit=0")
		}
		for range 2 {
			r.Run("sh -c 'exit 9'").Want(t, "exit=9")
		}
		for range 2 {
			has(t, r.Run("ls *.none").Want(t, "exit=124").Text, "\nls *.none\n") // fish quotes the line
		}
		lacks(t, r.Run("set fish_trace 1; echo a").Text+r.Run("set -e fish_trace").Text, "_tb")
		r.Run("set A b").Want(t, "exit=0")
		r.Run("echo $A[0]").Want(t, "exit=121")
		r.Run("set A (sh -c 'exit 5')").Want(t, "exit=5")
		r.Run("sh -c 'kill -STOP $$; exit 7'").Want(t, "exit=148")
		r.Run("fg").Want(t, "state=finished exit=7")
		const awaitStop = "sh -c 'until ps -o stat= -p $0 | grep -q T; do sleep 0.02; done' $last_pid"
		r.Run("sh -c 'kill -STOP $$; exec sleep 100' &; "+awaitStop).Want(t, "state=finished exit=0")
		r.Run("bg").Want(t, "state=finished exit=0")
		r.Run("kill -STOP $last_pid; "+awaitStop).Want(t, "state=finished exit=0")
		r.Run("kill -KILL $last_pid; sh -c 'kill -STOP $$'").Want(t, "exit=148")
		r.Run("fg").Want(t, "state=finished exit=0")
		r.Run("read -s -P 'Key> ' key; string length $key").Want(t, "state=waiting reason=password")
		r.answer("hunter2")
		has(t, r.wait().Want(t, "state=finished exit=0").Text, "7")
	})
}

func TestTracingShowsTheCommandAlone(t *testing.T) {
	each(t, []string{"bash", "zsh", "dash"}, func(t *testing.T, r *rig) {
		r.asOnAMac()
		for _, option := range []string{"x", "v"} {
			for _, command := range []string{"set -" + option, "echo hi; false", "set +" + option} {
				lacks(t, r.Run(command).Want(t, "state=finished").Text, "_tb", "printf", "eval")
			}
		}
	})
}

func TestRemoteShellIsNamedAndLeftClean(t *testing.T) {
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		far := r.shell
		r.rc("HISTFILE=~/history HISTSIZE=100 SAVEHIST=100; [[ -z $SSH_TTY ]] || stty cols 33")
		r.shell = map[string]string{"bash": "zsh", "zsh": "bash"}[far]
		r.asOnAMac().Call("run_command", args{"command": sshCommand(t, r, far), "until": `[$%] *$`}).Want(t, "matched=true")
		remote := func(command, cwd string) testenv.Result {
			return r.Call("run_command", args{"command": command, "remote": true, "cwd": cwd})
		}
		first := remote("sleep 0.3; echo one", "").Want(t, "state=finished exit=0 host="+host).WantText(t, "one")
		if seconds, err := strconv.ParseFloat(first.Status["seconds"], 64); err == nil && seconds < 0.25 {
			t.Fatal(first.Raw)
		}
		remote("pwd", "/").WantText(t, "/")
		has(t, r.cli("log"), "host="+host)
		r.Call("read_screen", nil)
		r.userTypes("echo by-hand; exit\r")
		testenv.WaitFor(t, func() string { return r.read("history") }, "by-hand")
		lacks(t, r.read("history"), "_tb")
		r.wait()
		r.ok("pwd", filepath.Clean(r.home.Dir)).Want(t, "host=")
	})
}
