//go:build unix

package e2e

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/core/ledger"
	"termbridge/internal/test/testenv"
)

// leaveIn opens a session, and leaves a command running there until the returned function lets it go on to rest.
func (r *rig) leaveIn(name, rest string) (goOn func()) {
	r.t.Helper()
	r.Call("open_session", args{"name": name}).Want(r.t, "state=idle")
	gate, open := r.gate(name)
	r.Call("run_command", args{"session": name, "command": "echo started; " + gate + "; " + rest, "until": "^started"}).Want(r.t, "state=running")
	return open
}

// hears looks at the first session until a result has news of another, and checks that the next has none.
func (r *rig) hears(want string) {
	r.t.Helper()
	also := func() string { return r.Call("wait_for_terminal", args{"timeout_seconds": 0}).Status["also"] }
	var news string
	testenv.Eventually(r.t, "news", func() (string, bool) { news = also(); return news, news != "" })
	if again := also(); !strings.HasPrefix(news, want) || again != "" {
		r.t.Fatalf("want %q once, got %q and then %q", want, news, again)
	}
}

// listed returns a session's line of list_sessions.
func (r *rig) listed(name string) string {
	for line := range strings.Lines(r.Call("list_sessions", nil).Raw) {
		if strings.HasPrefix(line, "session="+name+" ") {
			return line
		}
	}
	return ""
}

func TestResultsTellOfOtherSessions(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.ok("echo a", "a")
		api := r.leaveIn("api", "echo one; echo two; (exit 3)")
		db := r.leaveIn("db", "read -rsp 'Password: ' p")
		lacks(t, r.ok("echo a", "a").Raw, "also=")
		has(t, r.listed("api"), "state=running")
		idle := r.Call("wait_for_terminal", args{"session": "any", "timeout_seconds": 0.2}).Want(t, "state=running")
		has(t, idle.Status["hint"], "api", "db")

		api()
		r.hears("api finished exit=3")
		has(t, r.listed("api"), "state=idle exit=3 unread=2")
		r.Call("wait_for_terminal", args{"session": "any"}).Want(t, "state=finished exit=3 session=api").WantText(t, "one\ntwo")
		lacks(t, r.listed("api"), "unread")

		db()
		r.hears("db waiting reason=password")
		has(t, r.listed("db"), "state=waiting reason=password")
		r.Call("wait_for_terminal", args{"session": "any"}).Want(t, "state=waiting reason=password session=db")
		r.Call("send_keys", args{"session": "db", "keys": []string{"ctrl+c"}, "timeout_seconds": 20}).Want(t, "state=finished")
		r.Call("wait_for_terminal", args{"session": "any"}).Want(t, "state=idle")
		lacks(t, r.listed("db"), "unread")
		r.Call("wait_for_terminal", args{"session": "db", "ask_user": "Log in", "timeout_seconds": 0.1}).Want(t, "state=idle")
		r.Call("close_session", args{"session": "db"})
		r.Call("wait_for_terminal", args{"session": "any"}).Want(t, "state=idle")
		r.Call("open_session", args{"name": "any"}).WantError(t, "another name")

		r.userTypes("(exit 4)\r")
		testenv.WaitFor(t, func() string { return r.Call("read_screen", args{"session": "api"}).Status["also"] }, "finished exit=4 by=user")
	})
}

func TestWaitFromAShell(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start("--max-wait", "20s")
	wait := func(status int, want string, flags ...string) {
		t.Helper()
		out, err := r.home.Command(append([]string{"wait", "--backend", "pty", "--max-wait", "1s"}, flags...)...).CombinedOutput()
		got := 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			got = exit.ExitCode()
		}
		if got != status || !strings.Contains(string(out), want) {
			t.Fatalf("wait %v: want status %d and %q, got %d and:\n%s", flags, status, want, got, out)
		}
	}
	gate, finish := r.gate("second")
	build := r.leaveIn("build", "echo linking; "+gate+"; sleep 1.5; echo built; (exit 7)")
	r.leaveIn("api", "true")
	wait(124, "state=running", "build", "--timeout", "0.1")
	wait(1, "--timeout", "build", "--timeout", "soon")
	wait(125, "no session", "missing")
	build()
	wait(0, "matched=true", "any", "--until", "linking")
	finish()
	wait(7, "built", "any")
	r.Call("wait_for_terminal", args{"session": "build"}).Want(t, "state=finished exit=7").WantText(t, "linking\nbuilt")
}

func TestAskUser(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		ask := func(seconds float64) testenv.Result {
			return r.Call("wait_for_terminal", args{"ask_user": "Please log in", "timeout_seconds": seconds})
		}
		r.Run(`read -rsp 'Password: ' p; read -rp 'Code? ' c; echo "in as $c"`).Want(t, "reason=password")
		r.userTypes("made-up-word\r")
		has(t, ask(1).Status["hint"], "ask_user") // the second question does not end it
		r.userTypes("7\r")
		has(t, ask(30).Want(t, "state=finished exit=0").Text, "in as 7")

		r.userTypes("\r")
		ask(0.3).Want(t, "state=idle")
		r.userTypes("echo between; (exit 5)\r")
		r.shows("between\n")
		res := ask(30).Want(t, "state=finished exit=5").WantText(t, "between")
		has(t, res.Status["hint"], "echo between")
		lacks(t, r.cli("log")+r.text(), "made-up-word")
	})
}

func TestContractErrorsElsewhere(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		steps, goOn := "", map[string]func(){}
		for _, line := range []string{"served", "ERROR", "FATAL"} {
			gate, open := r.gate(line)
			steps, goOn[line] = steps+gate+"; echo '"+line+": db'; ", open
		}
		r.home.Write("server", "echo started; "+steps+"sleep 100")
		server := r.leave("sh ~/server").Status["session"]
		r.Call("open_session", args{"name": "work"})
		also := func() string { return r.Call("run_command", args{"session": "work", "command": "true"}).Status["also"] }
		events := func(call func() string) int {
			if r.app == nil {
				return len(call())
			}
			before := r.app.Events()
			return len(call()) + r.app.Events() - before
		}
		also()
		usual := events(also)
		goOn["served"]()
		if r.backend != "pty" {
			r.shows("served: db")
		}
		if cost := events(also); cost > usual {
			t.Errorf("finding no news took %d Apple Events or characters", cost-usual)
		}
		goOn["ERROR"]()
		testenv.WaitFor(t, also, server+" running errors=1 (ERROR: db)")
		all := args{"session": "any"}
		r.Call("wait_for_terminal", all).Want(t, "state=running session="+server).WantText(t, "served: db\nERROR: db")
		goOn["FATAL"]()
		r.Call("wait_for_terminal", all).Want(t, "state=running").WantText(t, "FATAL: db")
	})
}

// askWhile makes one call with ask_user, and has the user act once its message is there.
func (r *rig) askWhile(user func()) testenv.Result {
	r.t.Helper()
	done := make(chan testenv.Result, 1)
	go func() {
		res, _ := r.Try(r.t.Context(), "wait_for_terminal", args{"ask_user": "Please log in"}) // the caller checks the result
		done <- res
	}()
	testenv.Eventually(r.t, "the message", func() (string, bool) {
		return "", slices.ContainsFunc(r.home.Dirs.SessionFolders(), func(dir string) bool { return ledger.Asked(dir) != "" })
	})
	user()
	return <-done
}

func TestAskUserInOneCall(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		logIn := func() {
			r.userTypes(`read -rsp 'Pass''word: ' p; echo; echo "${#p} characters"` + "\r")
			testenv.Eventually(t, "the prompt", func() (string, bool) {
				text := strings.TrimSpace(r.text())
				return text, strings.HasSuffix(text, "Password:")
			})
			r.userTypes("made-up-word\r")
		}
		r.ok("echo a", "a")
		has(t, r.askWhile(logIn).Want(t, "state=finished exit=0").Text, "12 characters")

		host := r.farHost("web")
		r.userConnects(host, "bash")
		r.remoteOK(host, "echo b", "b")
		res := r.askWhile(logIn).Want(t, "host=web")
		if lacks(t, res.Raw, "made-up", "ask_user"); r.backend == "pty" {
			res.Want(t, "state=finished exit=0")
		}
		has(t, res.Text, "12 characters")
	})
}
