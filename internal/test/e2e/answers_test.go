//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"termbridge/internal/shell"
)

func TestContractUnreadAnswerIsNotTyping(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start()
		for _, row := range []int{1, 5} { // a line editor leaves a different part of each answer
			r.Run(fmt.Sprintf(`printf '\033[2J\033[%dH\033[6n'; sleep 0.1`, row)).Want(t, "state=finished exit=0")
			r.ok("echo next", "next")
		}
	})
}

func TestLateAnswerStaysOutOfTheCommand(t *testing.T) {
	eachPane(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.start().app.SetVersion("3.7.1")
		r.app.NewTab()
		in := args{"session": r.pane.ID, "command": `read -r 'x?Go on? '; echo "${#x}"`, "until": "Go on"}
		r.Call("run_command", in)
		r.userTypes("yes\r")
		r.shows("Go on? yes\n3\n")
		r.atPrompt()

		keyed := false
		r.pane.BeforeNextWrite(func() { keyed = true })
		r.Call("run_command", args{"session": r.pane.ID, "command": "echo soon"}).WantText(t, "soon")
		if r.app.Events(); !keyed {
			t.Error("the next command waited for a late answer too")
		}
	})
}

func TestCopyModeIsAPause(t *testing.T) {
	eachPane(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.start().pane.CopyMode(true)
		for range 2 {
			r.Run("touch ~/ran").Want(t, "state=busy").WantError(t, "paused")
		}
		r.pane.CopyMode(false)
		r.exact(`read -t 0.2 -k 1 key || echo "no input"`, "no input")
		if text := r.text(); r.exists("ran") || strings.Count(text, shell.Joined) != 1 || strings.Contains(text, "⋯") {
			t.Errorf("the refused command ran (%v), or left a trace:\n%s", r.exists("ran"), text)
		}
	})
}
