//go:build unix

package e2e

import (
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func (r *rig) showsLast(ending string) {
	r.t.Helper()
	testenv.Eventually(r.t, ending, func() (string, bool) { return r.text(), strings.HasSuffix(r.text(), ending) })
}

// clears checks that the agent is told how to get rid of text that no person typed, and that this works.
func clears(t *testing.T, r *rig) {
	t.Helper()
	has(t, r.Run("echo no").Want(t, "state=busy reason=typing").Raw, "send_control_character C")
	r.interrupt()
	r.ok("echo next", "next")
}

func TestAgentClearsItsOwnSpareKeys(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		gate, open := r.gate("go")
		r.start().leave("echo started; " + gate)
		r.Call("send_keys", args{"text": "qz"})
		open()
		r.wait().Want(t, "state=finished")
		r.showsLast(" qz")
		clears(t, r)
	})
}

func TestAgentClearsAnyAnswerOfTheTerminals(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	r.Run(`printf '\033[5n'`).Want(t, "state=finished")
	r.showsLast("n")
	clears(t, r)
}

func TestHistorySearchIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "pty", shell).start("--history")
			r.ok("echo first", "first")
			r.atPrompt()
			r.userTypes("\x12fi")
			r.shows("i-search")
			keepsOff(t, r)
			r.userTypes("rst\r")
			r.shows("first\n" + map[string]string{"bash": "$", "zsh": "%"}[shell] + " echo first\nfirst\n")
		})
	}
}

func TestFirstContactJoinsNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ keys, prompt string }{
		"backslash": {"touch half \\\r", "\n»"},
		"quote":     {"echo 'half\rmore\r", "more\n»"},
		"question":  {"read -ep 'Name: ' x\r", "\nName:"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "iterm", "bash")
			r.rc("PS2='» '")
			r.start().atPrompt()
			r.userTypes(c.keys)
			r.showsLast(c.prompt)
			keepsOff(t, r)
		})
	}
}

func TestNewPaneMayHaveAnyPrompt(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "bash")
	r.rc(`PS1='\w\n> '`)
	r.start().showsLast(">")
	has(t, r.Run("echo hi").Want(t, "state=busy reason=typing").Raw, "open_session")
	session := r.Call("open_session", nil).Status["session"]
	r.Call("run_command", args{"command": "echo hi", "session": session}).Want(t, "state=finished").WantText(t, "hi")
}

func TestProbeWithoutACommandLeavesDashUsable(t *testing.T) {
	each(t, []string{"dash"}, func(t *testing.T, r *rig) {
		r.start().Run("echo 'open").Want(t, "state=rejected")
		r.ok("# note", "")
		r.ok("echo next", "next")
	})
}
