//go:build unix

package e2e

import (
	"bufio"
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"termbridge/internal/test/testenv"
)

// These hold the short cuts that a quick command takes to the answers that the long way gives.

func TestCommandThatKillsItsHolderIsNotCalledUntyped(t *testing.T) {
	r := onPty(t)
	r.ok("true", "")
	lacks(t, r.Run("echo once >>ran; kill -9 $PPID").Want(t, "state=closed command_id=2").Raw, "Nothing was typed")
	r.ok("cat ran", "once")
}

func TestPagersGoBackToHowTheyWere(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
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
	each(t, bash, func(t *testing.T, r *rig) {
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

func TestStdinIsLeftBlocking(t *testing.T) {
	t.Parallel()
	for _, alsoStdout := range []bool{false, true} {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		if err != nil {
			t.Fatal(err)
		}
		ours, its := os.NewFile(uintptr(ends[0]), "ours"), os.NewFile(uintptr(ends[1]), "its")
		t.Cleanup(func() { _, _ = ours.Close(), its.Close() })
		wantBlocking := func(when string) {
			if flags, err := unix.FcntlInt(uintptr(ends[1]), unix.F_GETFL, 0); err != nil || flags&unix.O_NONBLOCK != 0 {
				t.Errorf("%s, stdin has the flags %#x (%v)", when, flags, err)
			}
		}
		cmd := testenv.NewHome(t).Command("--backend", "pty")
		if cmd.Stdin = its; alsoStdout {
			cmd.Stdout = its
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if alsoStdout {
			_, _ = ours.WriteString(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n") // the reply shows that it went
			reply, _ := bufio.NewReader(ours).ReadString('\n')
			has(t, reply, `"result"`)
			wantBlocking("while it is stdout too")
		}
		if err := errors.Join(unix.Shutdown(ends[0], unix.SHUT_WR), cmd.Wait()); err != nil {
			t.Fatal(err)
		}
		wantBlocking("afterwards")
	}
}
