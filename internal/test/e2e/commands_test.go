package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

func (r *rig) commands(call args) testenv.Result { return r.Call("list_commands", call) }

// userEnters enters a line as the person, and waits until the list has want.
func (r *rig) userEnters(line, want string) {
	r.t.Helper()
	r.atPrompt()
	r.userTypes(line + "\r")
	testenv.WaitFor(r.t, func() string { return r.commands(nil).Text }, want)
}

func (r *rig) outputOf(id int) testenv.Result {
	return r.Call("read_command_output", args{"command_id": id})
}

// stored returns the files of the state folder that hold text, and checks that they are the user's alone.
func (r *rig) stored(text string) (paths []string) {
	_ = filepath.WalkDir(r.home.Dirs.State, func(path string, e fs.DirEntry, err error) error { // files may go meanwhile
		if err != nil || !e.Type().IsRegular() {
			return nil //nolint:nilerr // so an error is no reason to stop
		}
		data, _ := os.ReadFile(path)
		if info, err := e.Info(); err == nil && strings.Contains(string(data), text) {
			paths = append(paths, path)
			if info.Mode().Perm() != 0o600 {
				r.t.Errorf("%s has mode %v", path, info.Mode())
			}
		}
		return nil
	})
	return paths
}

func TestContractUsersCommands(t *testing.T) {
	test := func(t *testing.T, r *rig) {
		const token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
		r.home.Write("app/check", "echo run $(cat runs)\necho x >>runs\nsleep 0.3\nexit 3\n")
		r.home.Write("app/runs", "")
		r.ok("echo mine", "mine")
		r.userEnters("cd app", "command_id=2 by=user exit=0")
		r.userEnters("sh check", "command_id=3 by=user exit=3")
		r.userEnters("sh check", "command_id=4 by=user exit=3")
		r.atPrompt()
		r.userTypes(" echo offrecord; touch done\r")
		testenv.Eventually(t, "the file", func() (string, bool) { return "", r.exists("app/done") })
		r.userEnters("echo "+token, "command_id=5 by=user exit=0")
		r.atPrompt()

		before := r.text()
		listed := r.commands(nil).Want(t, "masked=1")
		app := filepath.Join(r.home.Dir, "app")
		want := fmt.Sprintf(`command_id=1 by=agent exit=0 cwd=%[1]s command="echo mine"
command_id=2 by=user exit=0 cwd=%[1]s command="cd app"
command_id=3 by=user exit=3 cwd=%[2]s command="sh check"
command_id=4 by=user exit=3 cwd=%[2]s command="sh check"
command_id=5 by=user exit=0 cwd=%[2]s command="echo [masked]"`, r.home.Dir, app)
		if got := regexp.MustCompile(` seconds=\S+`).ReplaceAllString(listed.Text, ""); got != want {
			t.Fatalf("got:\n%s\nwant:\n%s", listed.Raw, want)
		}
		failed := r.commands(args{"failed": true, "limit": 1}).Text
		if !strings.HasPrefix(failed, "command_id=4 ") || !strings.HasSuffix(failed, `"sh check"`+"\nrun x") || strings.Count(failed, "\n") != 1 {
			t.Fatalf("the last that failed, with its output: %s", failed)
		}
		first := r.outputOf(3).Want(t, "state=finished exit=3").WantText(t, "run")
		if seconds, _ := strconv.ParseFloat(first.Status["seconds"], 64); seconds < 0.3 || seconds > testenv.Patience.Seconds() {
			t.Fatalf("it slept for 0.3 s: %s", first.Raw)
		}
		r.outputOf(4).WantText(t, "run x")
		r.outputOf(5).WantText(t, "[masked]")
		r.outputOf(6).WantError(t, "its last is 5")
		r.wait().Want(t, "state=idle")
		r.Call("read_command_output", nil).Want(t, "command_id=1").WantText(t, "mine")
		if after := r.text(); after != before {
			t.Fatalf("reading changed the terminal from\n%s\nto\n%s", before, after)
		}
		if kept := r.stored("echo offrecord"); len(kept) > 0 || len(r.stored("sh check")) == 0 {
			t.Fatalf("a line with a leading space is in %v, or the others are nowhere", kept)
		}

		r.Stop()
		r.userTypes("sh -c 'echo no server; touch up; exec sleep 100'\r")
		testenv.Eventually(t, "the file", func() (string, bool) { return "", r.exists("app/up") })
		r.Client = r.serve()
		has(t, r.commands(nil).Text, "command_id=6 by=user state=running cwd=")
		testenv.WaitFor(t, func() string { return r.outputOf(6).Want(t, "state=running").Text }, "no server")
		r.userTypes("\x03")
		r.atPrompt()
		r.ok("echo next", "next").Want(t, "command_id=7")
		has(t, r.commands(nil).Text, "command_id=6 by=user exit=130")

		r.atPrompt()
		r.userTypes("exit\r")
		testenv.Eventually(t, "the commands to go with the session", func() (string, bool) {
			kept := append(r.stored("sh check"), r.stored("no server")...)
			return fmt.Sprint(kept), len(kept) == 0
		})
	}
	each(t, append([]string{"pwsh"}, hookedShells...), func(t *testing.T, r *rig) { test(t, r.start()) })
}

// Ubuntu's bash keeps neither a repeated line nor one with a leading space, and only the second is private.
func TestUsersHistorySettingsHold(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, shell, file, settings, history string }{
		{"ignoreboth", "bash", ".bashrc", "PS1='$ '; HISTCONTROL=ignoreboth; set -u", "false\ntrue\nhistory -w ~/saved\n"},
		{"erasedups", "bash", ".bashrc", "PS1='$ '; HISTCONTROL=ignoredups:erasedups", "false\n echo offrecord\ntrue\nhistory -w ~/saved\n"},
		{"reduce_blanks", "zsh", ".zshrc", "PS1='%% '; setopt hist_reduce_blanks no_unset ksh_arrays", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "pty", c.shell)
			r.home.Write(c.file, c.settings+"\n")
			r.start().atPrompt()
			r.userEnters("false", "command_id=1 by=user exit=1")
			r.userEnters("false", "command_id=2 by=user exit=1")
			r.userTypes(" echo offrecord\r")
			r.shows("\noffrecord")
			r.userEnters("true", "command_id=3 by=user exit=0")
			if kept := r.stored("offrecord"); len(kept) > 0 {
				t.Fatalf("it is kept in %v", kept)
			}
			if c.history != "" {
				r.userEnters("history -w ~/saved", "command_id=4 by=user exit=0")
				if got := r.read("saved"); got != c.history {
					t.Fatalf("bash's own history is %q", got)
				}
				has(t, c.settings, "="+r.Run("echo $HISTCONTROL").Text)
			}
		})
	}
}

func TestALineThatRemovesTheHookGetsNoStatus(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	r.userEnters("PROMPT_COMMAND=", "command_id=1 by=user")
	r.userEnters("echo un''seen", "\nunseen")
	has(t, r.commands(nil).Text, "command_id=1 by=user state=idle cwd=")
	r.atPrompt()
	r.ok("true", "").Want(t, "command_id=2")
	r.userEnters("false", "command_id=3 by=user exit=1")
	has(t, r.commands(nil).Text, "command_id=1 by=user state=idle cwd=")
}

// Without promptvars there is no PS0, as in Apple's bash.
func TestUsersCommandsWithoutPS0(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	r.home.Write(".bashrc", "PS1='$ '; shopt -u promptvars\n")
	r.start().ok("echo mine", "mine")
	r.userEnters("echo theirs; false", "command_id=2 by=user exit=1 cwd=")
	r.atPrompt()
	lacks(t, r.outputOf(2).WantText(t, "theirs").Raw, "seconds=")
}

func TestWaitGivesTheTrueTimeOfTheUsersJob(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.ok("true", "")
		r.ok("mkfifo ~/held", "")
		r.userEnters("cat ~/held", "command_id=3 by=user state=running")
		writer, err := os.OpenFile(filepath.Join(r.home.Dir, "held"), os.O_WRONLY, 0) // this waits for cat
		if err != nil {
			t.Fatal(err)
		}
		began, held := time.Now(), make(chan time.Duration, 1)
		res := r.CallAndOnProgress("wait_for_terminal", nil, func() {
			held <- time.Since(began)
			_ = writer.Close()
		})
		lacks(t, res.Want(t, "state=finished exit=0").Raw, "command_id=2")
		has(t, res.Status["hint"], "command_id=3")
		const rounding = 0.05
		if seconds, _ := strconv.ParseFloat(res.Status["seconds"], 64); seconds+rounding < (<-held).Seconds() {
			t.Fatal(res.Raw)
		}
	})
}

func TestALineGivenUpInZshIsNotTakenForItsRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "zsh").start()
	r.ok("true", "")
	r.userEnters("echo once", "command_id=2 by=user exit=0")
	r.atPrompt()
	r.userTypes("echo once")
	r.shows("once\n% echo once")
	r.userTypes("\x03")
	r.atPrompt()
	r.outputOf(2).WantText(t, "once")
}

func TestLastCommandOfAPaneWithoutAHook(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "zsh").start()
	r.atPrompt()
	r.userTypes("echo earl''ier\r")
	r.shows("earlier")
	r.atPrompt()
	r.userTypes("seq 200; echo bo''om\r")
	r.shows("boom")
	r.atPrompt()
	before := r.text()
	listed := r.commands(nil)
	has(t, listed.Status["hint"], "no hook yet")
	has(t, listed.Text, "% seq 200; echo bo''om\n1\n2\n", "200\nboom")
	lacks(t, listed.Text, "earlier")
	if r.text() != before {
		t.Fatalf("something was typed:\n%s", r.text())
	}
}

func TestReadsSayWhereTheUserIs(t *testing.T) {
	t.Parallel()
	r := newRig(t, "iterm", "bash").start()
	r.ok("true", "")
	reads := func() []string {
		tail := r.Call("read_terminal_output", nil).Raw
		return []string{r.commands(nil).Status["hint"], r.Call("read_screen", nil).Status["hint"], tail[strings.LastIndexByte(tail, '\n')+1:]}
	}
	lacks(t, strings.Join(reads(), "\n"), "the user is now")
	other := r.app.NewTab()
	said := reads()
	for _, text := range said {
		has(t, text, "the user is now in session "+other.ID[:8])
	}
	if last := said[2]; last[0] != '[' || !strings.HasSuffix(last, "]") {
		t.Fatalf("the last line is %q", last)
	}
	lacks(t, r.Call("read_screen", args{"session": r.pane.ID}).Raw, "the user is now")
	lacks(t, r.commands(args{"session": "active"}).Want(t, "session="+other.ID[:8]).Raw, "the user is now")
}
