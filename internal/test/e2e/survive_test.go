//go:build unix

package e2e

import "testing"

func TestSourcedOptionsLastForOneMarkedCommand(t *testing.T) {
	each(t, []string{"bash", "dash"}, func(t *testing.T, r *rig) {
		if r.shell == "bash" {
			r.useApplesBash()
		}
		r.home.Write("strict", "set -eu; KEPT=yes\n")
		r.start().ok(". ./strict", "")
		r.Run("echo $KEPT$UNSET; false").Want(t, "state=finished exit=1").WantText(t, "yes")
		r.Run("eval 'exit 3'").Want(t, "state=finished exit=3")
	})
}

func TestSourcedPipefailEndsWithoutTheHook(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	r.rc("readonly PROMPT_COMMAND")
	r.home.Write("strict", "set -o pipefail\n")
	r.start().Run(". ./strict; false | true").Want(t, "state=finished exit=1")
	r.ok("false | true", "")
}

func TestBashWithoutTheKeySurvivesAHiddenExit(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.useApplesBash()
		r.home.Write("failing", "set -eo pipefail; KEPT=yes; (exit 2) || echo why; false; echo no\n")
		r.start().ok(`die() { echo "$1"; exit 4; }`, "")
		r.Run("die why; echo no").Want(t, "state=finished exit=4").WantText(t, "why")
		r.Run(". ./failing; echo no").Want(t, "state=finished exit=1").WantText(t, "why")
		r.ok("echo $KEPT; false | true", "yes")
		r.leave(r.sleeper() + "; echo later")
		r.interrupt()
		lacks(t, r.wait().Want(t, r.interrupted()).Text, "later")
		r.Run("echo ${missing?}").Want(t, "state=finished exit=1")
		r.Run("exit 3").Want(t, "state=closed")
	})
}

func TestCommandThatOnlyStartsLikeExitIsProtected(t *testing.T) {
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		r.home.Write("dies", "echo why; exit $exit_code\n")
		r.start().Run("exit_code=5; . ./dies").Want(t, "state=finished exit=5").WantText(t, "why")
		r.Run("exit").Want(t, "state=closed")
	})
}
