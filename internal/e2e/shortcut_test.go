//go:build unix

package e2e

import "testing"

// These hold the short cuts that a quick command takes to the answers that the long way gives.

func TestCommandThatKillsItsHolderIsNotCalledUntyped(t *testing.T) {
	r := onPty(t)
	r.ok("true", "")
	lacks(t, r.Run("echo once >>ran; kill -9 $PPID").Want(t, "state=closed command_id=2").Raw, "Nothing was typed")
	r.ok("cat ran", "once")
}

func TestPagersGoBackToHowTheyWere(t *testing.T) {
	each(t, []string{"bash"}, func(t *testing.T, r *rig) {
		userSees := func(want string) {
			t.Helper()
			r.userTypes("echo \"<${PAGER-none}:${GIT_PAGER-none}:${MANPAGER-none}>\"\r")
			r.shows(want)
			r.atPrompt()
		}
		r.start().ok(`sh -c 'echo $PAGER $AWS_PAGER'`, "cat cat")
		userSees("<none:none:none>")
		r.ok("export GIT_PAGER=kept", "")
		userSees("<none:kept:none>")
		r.ok(`sh -c 'echo $PAGER $GIT_PAGER'; MANPAGER=`, "cat cat")
		userSees("<none:kept:>")
	})
}

// bash binds keys in the current keymap alone, so one that a command leaves may still accept the line.
func TestHalfTypedLineIsKeptAfterAChangeOfKeys(t *testing.T) {
	each(t, []string{"bash"}, func(t *testing.T, r *rig) {
		r.start().ok("set -o vi", "")
		r.userTypes("set -o emacs; echo switch''ed\r")
		r.shows("\nswitched\n")
		r.atPrompt()
		r.userTypes("touch half")
		r.shows("touch half")
		r.Run("true").Want(t, "state=busy reason=typing")
		r.userTypes("-done\r")
		r.atPrompt()
		r.ok("ls half*", "half-done")
	})
}
