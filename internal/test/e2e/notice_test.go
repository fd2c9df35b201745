//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

// scrollback returns the screen and what has left it.
func (r *rig) scrollback() string {
	return r.Call("read_terminal_output", args{"linesOfOutput": 400}).Raw
}

func TestApprovalShowsTheWholeCommand(t *testing.T) {
	everywhere(t, hookedShells, func(t *testing.T, r *rig) {
		r.setRules(testRules)
		r.offer("touch asked").Want(t, "reason=approval")
		r.shows("The agent asks to run this (rule: touch asked).\ntermbridge: Enter runs it, Ctrl-C declines.")
		r.userTypes("\x03")
		r.wait().Want(t, "state=rejected")

		var body strings.Builder
		for i := range 60 {
			fmt.Fprintf(&body, "line %d.\n", i)
		}
		tall := "touch asked first\nsh -c 'cat >notes <<END\n" + body.String() + "END\nexit 3'"
		for _, key := range []string{"\x03", "\r"} {
			r.offer(tall).Want(t, "reason=approval")
			testenv.WaitFor(t, func() string { return r.Call("read_screen", nil).Text }, "Scroll up")
			has(t, r.scrollback(), tall)
			if r.exists("asked") {
				t.Fatal("it ran without the user's Enter")
			}
			r.userTypes(key)
			if key != "\r" {
				r.wait().Want(t, "state=rejected")
			}
		}
		lacks(t, r.wait().Want(t, "state=finished exit=3").WantText(t, "").Raw, "ran=")
		if r.read("notes") != body.String() {
			t.Errorf("notes holds %q", r.read("notes"))
		}
		r.Run("touch asked"+strings.Repeat("\necho", 400)).Want(t, "state=rejected")
		r.Run("touch asked # \u202e").Want(t, "state=rejected")
	})
}

func TestApprovalNoticeWithoutTheHooksHelp(t *testing.T) {
	const notice = "(rule: touch asked).\ntermbridge: Enter runs it, Ctrl-C declines.\n"
	each(t, []string{"dash", "zsh"}, func(t *testing.T, r *rig) {
		r.start().setRules(testRules)
		if r.shell == "dash" {
			r.offer("touch asked").Want(t, "reason=approval")
			r.shows(notice)
		} else {
			has(t, r.answer("touch asked "+strings.Repeat("x ", 2000)).Want(t, "state=rejected").Status["hint"], "run_command")
			r.answer("touch asked").Want(t, "reason=approval")
			r.shows(notice + "% touch asked")
		}
		r.approve()
	})
}
