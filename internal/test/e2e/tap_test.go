//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"termbridge/internal/backend/pane"
	"termbridge/internal/core/decide"
	"termbridge/internal/test/testenv"
)

// eachPane runs a test in an iTerm2 pane that was already there, with each shell.
func eachPane(t *testing.T, shells []string, test func(*testing.T, *rig)) {
	t.Parallel()
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, "iterm", shell))
		})
	}
}

// holder describes the holder of the pane that a result came from.
func (r *rig) holder(res testenv.Result) pane.Facts {
	r.t.Helper()
	facts := pane.Learned(r.t.Context(), r.home.Dirs.Panes()+"/"+r.paneID(res))
	if facts.Holder == 0 {
		r.t.Fatal("the pane has no holder")
	}
	return facts
}

func (r *rig) paneID(res testenv.Result) string {
	entries, _ := os.ReadDir(r.home.Dirs.Panes())
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), res.Status["session"]) {
			return e.Name()
		}
	}
	return ""
}

// lossHint is in the hint of a result that lacks some text.
var lossHint = regexp.MustCompile(`lost|dropped|missing`)

func (r *rig) lostNothing(results ...testenv.Result) {
	r.t.Helper()
	for _, res := range results {
		if lossHint.MatchString(res.Status["hint"]) {
			r.t.Fatalf("text was lost: %.500s", res.Raw)
		}
	}
}

// exact runs a command that must succeed, print text, and lose nothing.
func (r *rig) exact(command, text string) {
	r.t.Helper()
	r.lostNothing(r.ok(command, text))
}

// finds checks that the output of a result's command has a line.
func (r *rig) finds(res testenv.Result, line string) {
	r.t.Helper()
	page := r.Call("read_command_output", args{"command_id": res.Status["command_id"], "search": "^" + line + "$"})
	has(r.t, page.Text, line)
	r.lostNothing(res, page)
}

func TestContractPaneIsExact(t *testing.T) {
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		flood := r.toEnd(r.start().Run("echo FIRST >&2; seq 50000")).Want(t, "state=finished exit=0")
		for _, line := range []string{"FIRST", "1", "25000", "50000"} {
			r.finds(flood, line)
		}
		r.home.Write("direct", "echo out; echo direct >/dev/tty")
		for _, c := range [][2]string{
			{"clear; echo FAIL one; echo FAIL two", "FAIL one\nFAIL two"},
			{"clear; echo FAIL one; echo FAIL two", "FAIL one\nFAIL two"},
			{`printf 'a\tb\n'`, "a\tb"},
			{`printf 'kept\n\033]0;unended'`, "kept"},
			{`printf 'kept\n\033[1;'`, "kept"},
			{`printf 'kept\n\033[?1049hframe'`, "kept\nframe"},
			{`printf '\033[3Aabove\n\n\n\nbelow\n'`, "above\n\n\n\nbelow"},
			{`printf '\033[6n\033[c\033]11;?\a'; echo asked`, "asked"},
			{`bash -c 'printf "\033[6n"; read -rsdR; echo answered'`, "answered"},
			{"sh -c 'test -t 0 && test -t 1 && test -t 2 && echo terminals'", "terminals"},
			{"sh -c 'echo first; sleep 0.1; . ~/direct' | sort", ""},
			{"echo next", "next"},
		} {
			if c[1] == "" {
				has(t, r.Run(c[0]).Text, "first", "out", "direct")
			} else {
				r.exact(c[0], c[1])
			}
		}
		r.shows("echo next\n▸ ")
		has(t, r.Run("no-such-program").Want(t, "exit=127").Text, "no-such-program")
		r.exact(map[bool]string{true: "echo $status", false: "echo $?"}[r.shell == "fish"], "127")
	})
}

func TestContractPaneShowsQuestionsAndAnswers(t *testing.T) {
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		r.start()
		// The pane's text is the output while it shows all of the command. After that it is the tap's, with a hint.
		for _, c := range []struct {
			lines      int
			want       string
			incomplete bool
		}{{3, "3\nstarted\nSecret:\nName: Ada\nhi Ada", false}, {2000, "2000\nstarted\nName: Ada\nhi Ada", true}} {
			gate, open := r.gate(fmt.Sprint("go", c.lines))
			r.home.Write("ask", fmt.Sprint("seq ", c.lines, "; echo started; ", gate, `
stty -echo; printf 'Secret: ' >/dev/tty; read -r secret; stty echo; echo >/dev/tty
printf 'Name: '; read -r name; echo "hi $name"`))
			r.leave("sh ~/ask")
			open()
			has(t, r.wait().Want(t, "state=waiting reason=password").Text, "Secret:")
			r.answer("hunter2")
			testenv.Eventually(t, "the next question", func() (string, bool) { return r.text(), strings.HasSuffix(r.text(), "Name:") })
			id := r.answer("Ada").Status["command_id"]
			r.wait()
			page := r.Call("read_command_output", args{"command_id": id, "offset": c.lines - 1})
			has(t, page.Text, c.want)
			if hinted := strings.Contains(page.Status["hint"], "/dev/tty"); hinted != c.incomplete {
				t.Fatal(page.Raw)
			}
		}
	})
}

func TestPaneKeepsOutputWhileNoCallWaits(t *testing.T) {
	eachPane(t, bash, func(t *testing.T, r *rig) {
		gate, open := r.gate("go")
		started := r.start().leave("echo started; " + gate + "; seq 5000; sleep 100")
		r.Stop()
		open()
		r.shows("\n5000")
		r.Client = r.serve()
		r.finds(started, "17")
		r.interrupt()
		r.wait().Want(t, "state=finished exit=130")
	})
}

func TestPanesHolderKilledMidCommand(t *testing.T) {
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		gate, open := r.gate("go")
		started := r.start().leave("seq 3000; echo started; " + gate + "; echo after; sh -c 'exit 3'")
		if err := syscall.Kill(r.holder(started).Holder, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		open()
		ended := r.wait().Want(t, "state=finished exit=3").WantText(t, "after")
		r.finds(ended, "17")
		r.userTypes("echo by h''and\r")
		r.shows("\nby hand\n")
		r.atPrompt()
		again := r.Run("seq 3000")
		r.finds(again, "17")

		// Without its understudy too, the command's text goes nowhere, and the result says so.
		gate, open = r.gate("again")
		both := r.holder(r.leave("echo started; " + gate + "; echo unseen; true"))
		if err := errors.Join(syscall.Kill(both.StandbyPID, syscall.SIGKILL), syscall.Kill(both.Holder, syscall.SIGKILL)); err != nil {
			t.Fatal(err)
		}
		open()
		if hint := r.wait().Want(t, "state=finished exit=0").Status["hint"]; !lossHint.MatchString(hint) {
			t.Fatalf("the hint is %q", hint)
		}

		helper := r.holder(r.ok("echo working", "working")).Holder
		r.userTypes("exit\r")
		testenv.Eventually(t, "the helper's end", func() (string, bool) { return "", syscall.Kill(helper, 0) != nil })
	})
}

func TestShellsAndRedirectionsAreNotTapped(t *testing.T) {
	eachPane(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		r.rc("alias nest=bash; quiet() { exec 2>~/errors; }")
		r.start().Run("nest").Want(t, "state=waiting")
		r.ok("[[ $- == *m* && /dev/fd/0 -ef /dev/fd/255 ]] && echo job control", "job control")
		lacks(t, r.text(), "no job control")
		r.Run("exit")
		r.atPrompt()
		if r.shell == "zsh" { // bash would send its prompt there
			r.ok("quiet", "")
			r.ok("echo hidden >&2; echo shown", "shown")
			has(t, r.read("errors"), "hidden")
		}
		r.ok("true", "")
		r.userTypes("[[ /dev/fd/0 -ef /dev/fd/1 ]] && echo own t''ty\r")
		r.shows("\nown tty\n")
	})
}

func TestAppleEventsOfACommand(t *testing.T) {
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().ok("true", "")
		r.ok("true", "")
		budget := map[string]int{"zsh": 1, "bash": 2, "fish": 2}[r.shell]
		for _, command := range []string{"echo hi", "echo one; sleep 1.5; seq 3000"} {
			// A stalled machine costs a second read, and so can a write to any /dev/tty, so the best of three counts.
			var costs []int
			for len(costs) == 0 || costs[len(costs)-1] > budget {
				if len(costs) == 3 {
					t.Fatalf("%s took %v Apple Events", command, costs)
				}
				time.Sleep(decide.ReactionTime) // as between an agent's calls, when the person may have begun to type
				before := r.app.Events()
				r.Run(command).Want(t, "state=finished exit=0")
				costs = append(costs, r.app.Events()-before)
			}
			t.Log(command, costs)
		}
	})
}

func TestWakeLeavesTheLineEditorAlone(t *testing.T) {
	eachPane(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.rc("bindkey -e")
		r.start().ok("echo needle", "needle")
		r.ok("true", "")
		r.pane.BeforeNextWrite(func() { t.Error("a key was sent") })
		r.ok("true", "")
		r.atPrompt()
		r.userTypes("\x12")
		r.shows("bck-i-search:")
		r.Run("touch agent").Want(t, "state=busy reason=typing")
		r.userTypes("eedl")
		r.shows("bck-i-search: eedl")
		r.userTypes("\x03")
		r.atPrompt()
		r.pane.BeforeNextWrite(func() {})
		r.ok("echo after", "after")
		r.atPrompt()
		r.userTypes("\x16") // the next key is taken as text
		r.ok("echo quoted", "quoted")
	})
}

// Apple's bash has no load key, so its commands are typed between marks.
func TestBashWithoutTheKeyIsExactToo(t *testing.T) {
	eachPane(t, bash, func(t *testing.T, r *rig) {
		r.useApplesBash()
		r.finds(r.start().Run("seq 5000").Want(t, "state=finished exit=0"), "17")
		r.Run("sh -c 'exit 4'").Want(t, "exit=4")
		r.exact("echo $?", "4")
		r.leave(r.sleeper())
		r.interrupt()
		r.wait().Want(t, r.interrupted())
		r.atPrompt()
		r.userTypes("[[ /dev/fd/0 -ef /dev/fd/2 ]] && echo own t''ty\r")
		r.shows("\nown tty\n")
	})
}

func TestClosedPaneGetsNoCommand(t *testing.T) {
	eachPane(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.start().ok("true", "")
		r.pane.Close()
		r.Run("touch ~/ran").Want(t, "state=closed")
		if r.exists("ran") {
			t.Fatal("it ran in a pane that nobody can see")
		}
	})
}

func TestContractOpenedPane(t *testing.T) {
	eachPane(t, []string{"zsh"}, func(t *testing.T, r *rig) {
		r.start().ok("true", "")
		r.Call("open_session", args{"name": "own"}).Want(t, "state=idle")
		flood := r.Call("run_command", args{"session": "own", "command": "seq 5000"})
		has(t, r.Call("read_command_output", args{"session": "own", "search": "^17$"}).Text, "17")
		r.lostNothing(flood)
		r.Call("run_command", args{"session": "active", "command": "echo here"}).WantText(t, "here")
		lacks(t, r.Call("read_screen", args{"session": "own"}).Text, "here")

		stubborn := r.Call("run_command", args{"session": "own", "command": `sh -c 'trap "" HUP; echo $$; exec sleep 100'`, "until": `^\d+$`})
		pid, err := strconv.Atoi(stubborn.Text)
		if err != nil {
			t.Fatal(stubborn.Raw)
		}
		began := time.Now()
		r.Call("close_session", args{"session": "own"}).Want(t, "state=closed")
		if state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output(); len(state) > 0 && state[0] != 'Z' {
			t.Fatalf("its job lives, %v after close_session began", time.Since(began))
		}
	})
}
