//go:build unix

package e2e

import (
	"testing"

	"termbridge/internal/test/testenv"
)

// A picker that a key of the user's has opened runs inside the line editor, so the shell still seems to be at its prompt.
func TestAPickerAtThePromptIsTheUsersJob(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		testenv.Need(t, "fzf")
		const pick = `echo apples | fzf --height 8`
		r.start().ok(map[string]string{
			"bash": `bind -x '"\C-r": x=$(` + pick + `)'`,
			"zsh":  `pick() { x=$(` + pick + `); zle reset-prompt }; zle -N pick; bindkey '^R' pick`,
			"fish": `function pick; ` + pick + ` | read x; commandline -f repaint; end; bind \cr pick`,
		}[r.shell], "")
		r.atPrompt()
		r.userTypes("\x12")
		r.shows("> apples")
		before := r.text()
		r.Call("read_screen", nil).Want(t, "program=fzf")
		r.Run("echo no").Want(t, "state=busy reason=running program=fzf")
		if after := r.text(); after != before {
			t.Errorf("the picker got keys:\n%s", after)
		}
		r.userTypes("\r")
		r.atPrompt()
		r.ok("echo yes", "yes")
	})
}
