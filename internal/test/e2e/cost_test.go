package e2e

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"termbridge/internal/core/session"
	"termbridge/internal/test/testenv"
	"termbridge/internal/text/excerpt"
)

// The build prints in each call what it would in that call's default wait, and a gate stands for the time.
func TestALongBuildCostsLittle(t *testing.T) {
	const lines, took = 900, 3 * time.Minute
	each(t, bash, func(t *testing.T, r *rig) {
		r.start().ok("true", "")
		r.Client = r.serveWith("--max-wait", "1s")
		var script strings.Builder
		var gates []func()
		for line, deadline := 1, session.DefaultWait; line <= lines; line++ {
			text := fmt.Sprintf("[%d/900] Building C object src/CMakeFiles/shop.dir/module_%d.c.o", line, line)
			if line == 450 {
				text = "src/total.c:41:9: warning: unused variable discount"
			}
			fmt.Fprintf(&script, "echo '%s'\n", text)
			if took/lines*time.Duration(line) >= deadline {
				wait, open := r.gate(fmt.Sprint("gate", line))
				fmt.Fprintf(&script, ": >printed%d; %s\n", len(gates), wait)
				gates, deadline = append(gates, open), deadline+session.DefaultAwait
			}
		}
		r.home.Write("build", script.String())

		results := []string{r.Run("sh build").Want(t, "state=running").Raw}
		for i, open := range gates {
			open()
			testenv.Eventually(t, "the next lines", func() (string, bool) {
				return "", i+1 == len(gates) || r.exists(fmt.Sprint("printed", i+1))
			})
			results = append(results, r.wait().Raw)
		}
		all := strings.Join(results, "\n")
		if len(results) > 5 || excerpt.Length(all) > 12_000 {
			t.Errorf("%d calls and %d characters:\n%s", len(results), excerpt.Length(all), all)
		}
		has(t, all, "src/total.c:41:9: warning: unused variable discount", "[900/900]")
		if !strings.HasPrefix(results[len(results)-1], "state=finished exit=0") {
			r.Call("wait_for_terminal", args{"tail": 0}) // on a slow machine, one second was too short for the end
		}
		r.Call("read_command_output", args{"offset": 300, "limit": 1}).Want(t, "lines=900")
	})
}

func TestLongOutputHidesNothing(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.home.Write("Makefile", "five:\n\t@seq 5\n")
		if r.backend == "pty" {
			buried := r.Run("seq 4999; echo 'error: no price'; seq 5001 10000; false").Want(t, "exit=1")
			has(t, buried.Text, "-4999 ...]\n5000: error: no price\n[... ", " lines omitted: 5001-")
			if omitted, _ := strconv.Atoi(buried.Status["omitted"]); omitted+strings.Count(buried.Text, "\n")-1 != 10_000 {
				t.Errorf("lines are unaccounted for in %s", buried.Raw)
			}
		}

		r.Call("run_command", args{"command": "seq 5", "tail": 2}).Want(t, "exit=0 omitted=3").WantText(t, "4\n5")
		r.Call("run_command", args{"command": "seq 5", "tail": 0}).Want(t, "exit=0 omitted=5").WantText(t, "")
		r.Call("read_command_output", nil).WantText(t, "1\n2\n3\n4\n5")
		r.Call("run_command", args{"command": "touch ran", "tail": -1}).WantError(t, "tail")
		if e := r.execute("seq 5", args{"tail": 1}).want(t, 0, "5"); e.Omitted != 4 {
			t.Errorf("executeCommand gave %s", e.raw)
		}
		testenv.Need(t, "make")
		r.Call("run_script", args{"name": "five", "tail": 1}).Want(t, "exit=0 omitted=4").WantText(t, "5")
		gate, open := r.gate("gate")
		r.leave("echo started; " + gate + "; seq 5")
		open()
		r.Call("wait_for_terminal", args{"tail": 1}).Want(t, "exit=0 omitted=4").WantText(t, "5")
	})
}

func TestACostlyRegexEndsWithItsCall(t *testing.T) {
	t.Parallel()
	const costly = "(.*){1000}[yz]"
	r := newRig(t, "pty", "bash").start()
	gate, open := r.gate("gate")
	r.Call("run_command", args{"command": "seq 200000; " + gate, "until": "^200000"})
	r.Client = r.serveWith("--max-wait", "1s")
	has(t, r.Call("read_command_output", args{"search": costly}).Status["hint"], "ran out of time", "offset=")
	open()
	r.Client = r.serve()
	r.wait().Want(t, "state=finished")
	slow := r.Call("run_command", args{"command": "seq 200000; sleep 100", "until": costly, "timeout_seconds": 1})
	has(t, slow.Want(t, "state=running matched=").Status["hint"], "simpler regex")
}

// serveWith starts one more server, with more flags.
func (r *rig) serveWith(flags ...string) *testenv.Client {
	return r.home.Serve(append(flags, r.flags...)...)
}

// step answers a prompt, and returns all that is said until the next one, however slow the machine.
func (r *rig) step(line, prompt string) string {
	r.t.Helper()
	res := r.answer(line)
	if strings.HasSuffix(res.Text, prompt) {
		return res.Text
	}
	return strings.TrimPrefix(res.Text+"\n"+r.Call("wait_for_terminal", args{"until": `\Q` + prompt}).Text, "\n")
}

func TestOneStepIsOnlyItsAnswer(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.home.Write("a.py", "xs = []\n")
		for _, c := range []struct{ program, args, prompt, line, answer, quit string }{
			{"python3", "-m pdb a.py", "(Pdb)", "p 6 * 7", "42", "q"},
			{"node", "", ">", "6 * 7", "42", ".exit"},
			{"sqlite3", "", "sqlite>", "select 6 * 7;", "42", ".quit"},
		} {
			testenv.Need(t, c.program)
			r.Call("run_command", args{"command": c.program + " " + c.args, "until": `^\Q` + c.prompt})
			for range 2 {
				if got := r.step(c.line, c.prompt); got != c.answer+"\n"+c.prompt {
					t.Errorf("%s answered %q", c.program, got)
				}
			}
			lacks(t, r.Call("wait_for_terminal", args{"timeout_seconds": 0}).Text, c.answer)
			r.answer(c.quit)
			r.wait().Want(t, "state=finished exit=0")
		}

		r.userTypes("sqlite3\r")
		r.shows("$ sqlite3\nSQLite")
		testenv.Eventually(t, "the prompt", func() (string, bool) {
			text := r.Call("read_screen", nil).Text
			return text, strings.HasSuffix(text, "sqlite>")
		})
		if got := r.step("select 7 * 7;", "sqlite>"); got != "49\nsqlite>" {
			t.Errorf("the user's sqlite3 answered %q", got)
		}
		lacks(t, r.Call("wait_for_terminal", args{"timeout_seconds": 1}).Text, "49")
	})
}

func TestStatusLinesUseNamesAndShortIDs(t *testing.T) {
	if realITerm || runtime.GOOS == "windows" {
		t.Skip("it needs the stand-in")
	}
	t.Parallel()
	r := newRig(t, "iterm", "bash").start()
	short := r.pane.ID[:8]
	r.Call("open_session", args{"name": "api"}).Want(t, "session=api")
	has(t, r.Call("list_sessions", nil).Raw, "session=api ", "session="+short+" ")
	for _, name := range []string{short, r.pane.ID} {
		r.serve().Call("read_screen", args{"session": name}).Want(t, "session="+short)
		r.Call("read_screen", args{"session": name}).Want(t, "session="+short)
	}
	r.Call("read_screen", args{"session": "00000000"}).WantError(t, "list_sessions")
}
