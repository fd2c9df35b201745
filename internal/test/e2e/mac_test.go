//go:build unix

package e2e

import (
	"runtime"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestMacLoadsTheHookOnce(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		works(t, r.asOnAMac())
		if sourced := strings.Count(r.text(), "has joined"); sourced != map[string]int{"iterm": 1}[r.backend] {
			t.Fatalf("the screen:\n%s", r.text())
		}
	})
}

func TestMacShellWhoseHookHasNoKey(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.useApplesBash()
		works(t, r.asOnAMac())
	})
}

func TestMacNoticesExec(t *testing.T) {
	each(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.asOnAMac().ok("true", "")
		r.userTypes("exec env WHO=user zsh -c 'echo again; exec zsh'\r")
		r.shows("\nagain\n%")
		r.ok("echo $WHO", "user")
		r.Run("exec env WHO=agent zsh").Want(t, "state=waiting")
		r.ok("echo $WHO", "agent")
		r.Run("exec bash").Want(t, "state=waiting")
		works(t, r)
	})
}

func TestMacNoticesExecOfApplesBash(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.asOnAMac().ok("true", "")
		r.Run("exec env APPLES_BASH=1 /bin/bash").Want(t, "state=waiting")
		r.ok("echo $APPLES_BASH", "1")
	})
}

func TestMacScriptIsNotAPrompt(t *testing.T) {
	each(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.asOnAMac().home.Write("script", "printf 'Where> '; read -r line </dev/tty; echo \"$line\" >got\n")
		for _, command := range []string{"sh <script", "cat script | dash"} {
			r.Call("run_command", args{"command": command, "until": "Where>"}).Want(t, "state=running")
			r.Run("echo no").Want(t, "state=busy reason=running")
			r.answer("mine")
			r.wait().Want(t, "state=finished")
			r.ok("cat got", "mine")
		}
		r.Run("PS1='$ ' dash").Want(t, "state=waiting")
		r.ok("echo $0", "dash")
	})
}

func TestMacPassesOnWhatMayBeAPrompt(t *testing.T) {
	each(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		asked := r.asOnAMac().Run(`sh -c 'printf "Name? "; read a; stty -echo; printf "Password: "; read b; stty echo; echo "$a ${#b}"'`)
		has(t, asked.Want(t, "state=running").WantText(t, "Name?").Status["hint"], "may be a prompt")
		r.answer("Ann").Want(t, "state=waiting reason=password")
		r.answer("hunter2")
		has(t, r.wait().Want(t, "state=finished exit=0").Text, "Ann 7")
		r.Run("seq 200 | "+testenv.Need(t, "less")).Want(t, "state=waiting reason=fullscreen")
	})
}

func TestMacKnowsAFullScreenWithoutTheAlternateOne(t *testing.T) {
	t.Parallel()
	newRig(t, "pty", "zsh").asOnAMac().Run(testenv.Need(t, "top")).Want(t, "state=waiting reason=fullscreen")
}

func TestMacSeesThroughKirosWrapper(t *testing.T) {
	each(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		runZsh := " -qc 'exec zsh' /dev/null"
		if runtime.GOOS == "darwin" {
			runZsh = " -q /dev/null zsh"
		}
		r.rc(`[[ $WRAPPED ]] || WRAPPED=1 exec -a "zsh (kiro-cli-term)" ` + testenv.Need(t, "script") + runZsh)
		r.asOnAMac().atPrompt()
		works(t, r)
		r.leave(r.sleeper()).Want(t, "state=running")
		r.Run("echo no").Want(t, "state=busy reason=running")
	})
}
