//go:build unix

package e2e

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestPagerInTheBackgroundIsStopped(t *testing.T) {
	eachPane(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		testenv.Need(t, "less")
		gate, open := r.gate("go")
		r.home.Write("page", gate+"; seq -f 'line %g' 100 | less")
		r.start().Run("sh ~/page &").Want(t, "state=finished exit=0")
		open()
		testenv.Eventually(t, "the pager to stop, off the screen", func() (string, bool) {
			states := r.Run("ps -o stat=,comm=").Text
			return states + r.text(), stoppedPager.MatchString(states) && strings.Contains(r.pane.Screen(), "stat=")
		})
		r.atPrompt()
		r.userTypes("echo mi''ne\r")
		r.shows("\nmine\n")
		r.atPrompt()
		r.userTypes("fg\r")
		testenv.WaitFor(t, r.pane.Screen, "line 24")
		r.userTypes("q")
		r.atPrompt()
	})
}

var stoppedPager = regexp.MustCompile(`T\S* +\S*less`)

func TestProgressShowsInAPane(t *testing.T) {
	eachPane(t, bash, func(t *testing.T, r *rig) {
		testenv.Need(t, "pv")
		has(t, r.start().Run("seq 1000 | pv >/dev/null").Want(t, "state=finished exit=0").Text, "KiB")
	})
}

// sudo's use_pty does this.
func TestFloodRoundTheTapNamesAWayToKeepAll(t *testing.T) {
	eachPane(t, bash, func(t *testing.T, r *rig) {
		r.home.Write("relay", "seq 5000 >/dev/tty")
		cut := r.start().Run("sh ~/relay")
		has(t, cut.Text, "\n5000")
		has(t, cut.Status["hint"], "open_session")
		own := r.Call("open_session", nil).Status["session"]
		r.lostNothing(r.Call("run_command", args{"session": own, "command": "sh ~/relay"}))
		has(t, r.Call("read_command_output", args{"session": own, "search": "^17$"}).Text, "17")
	})
}

func TestRevokedTapIsReplaced(t *testing.T) {
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		const hangUpOutput = `python3 -c 'import fcntl; fcntl.ioctl(1, 0x5437)'` // Linux's TIOCVHANGUP
		if runtime.GOOS != "linux" || os.Geteuid() != 0 {
			t.Skip("only root on Linux can revoke a terminal at will")
		}
		r.home.Write("revoke", "echo before; sleep 0.1; test /dev/fd/0 -ef /dev/fd/1 || "+hangUpOutput+" && echo after; sleep 0.1")
		res := r.start().Run("sh ~/revoke").Want(t, "state=finished")
		if strings.Contains(res.Text, "PermissionError") {
			t.Skip("root here may not hang up a terminal")
		}
		if !strings.HasPrefix(res.Text, "before") || !lossHint.MatchString(res.Status["hint"]) {
			t.Fatal(res.Raw)
		}
		r.finds(r.Run("seq 3000"), "17")
	})
}
