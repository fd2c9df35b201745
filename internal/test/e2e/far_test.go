//go:build unix

package e2e

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/farhost"
)

func (r *rig) farHost(name string) *farhost.Host { return farhost.Start(r.t, name, r.home.Dir) }

// remote runs a command in the far shell.
func (r *rig) remote(command string, more ...args) testenv.Result {
	r.t.Helper()
	call := args{"command": command, "remote": true}
	for _, extra := range more {
		maps.Copy(call, extra)
	}
	return r.Call("run_command", call)
}

func (r *rig) remoteOK(host *farhost.Host, command, text string) testenv.Result {
	r.t.Helper()
	return r.remote(command).Want(r.t, "state=finished exit=0 host="+host.Name).WantText(r.t, text)
}

func (r *rig) keepsAFarFlood() {
	r.t.Helper()
	flood := r.remote("seq 5000").Want(r.t, "state=finished exit=0")
	r.Call("read_command_output", args{"command_id": flood.Status["command_id"]}).Want(r.t, "lines=5000")
}

// userLeadsTo has the user enter a line, and waits for the prompt that follows what it prints.
func (r *rig) userLeadsTo(line, printed string) {
	r.t.Helper()
	before := strings.Count(r.text(), printed)
	r.userTypes(line + "\r")
	testenv.Eventually(r.t, printed+" and a prompt", func() (string, bool) {
		text := r.text()
		return text, strings.Count(text, printed) > before && strings.Contains(text[strings.LastIndex(text, printed):], "\n")
	})
	r.atPrompt()
}

// userConnects has the user log in to a host.
func (r *rig) userConnects(host *farhost.Host, shell string) {
	r.t.Helper()
	script := host.Home.Write(".bin/login", "#!/bin/sh\necho welcome to "+host.Name+"\nPS1='$ ' exec "+shell+"\n")
	r.userLeadsTo(host.Login(script), "welcome to "+host.Name)
}

func filesIn(t *testing.T, dir string) (paths []string) {
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func readFar(host *farhost.Host, name string) string {
	text, _ := os.ReadFile(filepath.Join(host.Home.Dir, name))
	return string(text)
}

// eachFar runs a test with each far shell behind a local bash.
func eachFar(t *testing.T, shells []string, test func(t *testing.T, r *rig, web *farhost.Host, far string)) {
	each(t, shells, func(t *testing.T, r *rig) {
		far := r.shell
		r.shell = "bash"
		web := r.farHost("web")
		testenv.Need(t, far)
		test(t, r, web, far)
	})
}

func TestFarHook(t *testing.T) {
	eachFar(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig, web *farhost.Host, far string) {
		const history = "HISTFILE=~/history HISTSIZE=100 SAVEHIST=100\nalias ls='ls -d'\n"
		web.Home.Write(".bashrc", "PS1='$ ' PROMPT_COMMAND='history -a'\n"+history)
		web.Home.Write(".zshrc", "PS1='%% '; setopt inc_append_history\n"+history)
		web.Home.Write("history", "")
		web.Home.Write("strict", "set -e; false; echo on\n")
		r.start().ok("true", "")
		var bells func() int
		if r.backend == "pty" {
			bells = r.bells()
		}
		r.userLeadsTo("ls /local-failure", "No such")
		r.userConnects(web, far)
		files := filesIn(t, web.Home.Dir)

		r.userLeadsTo("ls /far-failure", "No such")
		before := r.commands(args{"failed": true})
		has(t, before.Status["hint"], "no hook yet", "remote: true")
		has(t, before.Text, "far-failure")
		lacks(t, before.Text, "command=")

		r.remoteOK(web, "echo $?", "2").Want(t, "cwd="+web.Home.Dir)
		r.remote(`ls "/nope" # it's é!`).Want(t, "state=finished exit=2 host=web")
		has(t, r.text(), ` ls "/nope" # it's é!`)
		lacks(t, r.text(), "_tb", "eval")
		if r.backend == "pty" { // TestBehindSSH has the plain ones everywhere
			runCases(t, r, "more-commands.json", far, args{"remote": true})
		}
		long := strings.Repeat("a 'line' \\ with\ttabs | é!\n", 800)
		r.remoteOK(web, "wc -c <<'E' | xargs\n"+long+"E", strconv.Itoa(len(long)))
		if r.backend == "iterm" {
			has(t, r.remote("seq 5000").Want(t, "state=finished exit=0").Status["hint"], "scrollback", "open_session")
		} else {
			r.keepsAFarFlood()
		}
		r.remote("echo one\nls )").Want(t, "state=rejected")
		r.remote("false; exit 3").Want(t, "state=finished exit=3 host=web")
		r.remote(". ./strict").Want(t, "state=finished exit=1 host=web").WantText(t, "")
		r.remoteOK(web, "_mise_hook() { STAGE=$PWD; }", "")
		r.remote("echo $STAGE", args{"cwd": "/etc"}).Want(t, "exit=0 cwd="+web.Home.Dir).WantText(t, "/etc")
		r.shows("/etc && __tb_env && echo $STAGE)")
		r.remoteOK(web, "cd /usr", "").Want(t, "cwd=/usr")
		r.Call("read_screen", nil).Want(t, "host=web cwd=/usr")

		r.remote(r.sleeper(), args{"until": "^started"}).Want(t, "state=running host=web cwd=/usr")
		r.remote("echo no").Want(t, "state=busy reason=running")
		r.userTypes("\x03")
		r.wait().Want(t, "state=finished exit=130 host=web")
		r.wait().Want(t, "state=idle host=web").WantText(t, "")
		r.Call("wait_for_terminal", args{"session": "any"}).Want(t, "state=idle session=")

		asked := r.remote(`sh -c 'printf "[sudo] password for me: "; stty -echo; read p; stty echo; echo "<$p>"'`)
		has(t, asked.Want(t, "state=waiting reason=password").Status["hint"], "Ask the user")
		r.remote("echo no").Want(t, "state=busy")
		r.userTypes("mine\r")
		has(t, r.wait().Want(t, "state=finished exit=0").Text, "<mine>")

		has(t, r.remote(far).Want(t, "state=waiting").Status["hint"], "remote: true")
		r.remoteOK(web, "echo inner", "inner")
		lacks(t, r.remote("exit 4").Want(t, "state=finished exit=4 host=web").Text, "[")
		r.remoteOK(web, "echo outer", "outer")

		r.userTypes("echo half")
		r.shows("echo half")
		r.remote("echo no").Want(t, "state=busy reason=typing")
		r.userLeadsTo(" done", "\nhalf done")
		r.userTypes(`sh -c 'printf "db""> "; head -1 | od -c'` + "\r")
		r.shows("db>")
		r.remote("echo no").Want(t, "state=busy")
		r.userLeadsTo("x", `x  \n`+"\n0000002")

		r.userLeadsTo("ls /second-failure", "No such")
		failed := r.commands(args{"failed": true, "limit": 1}).Want(t, "state=idle host=web")
		has(t, failed.Text, "by=user exit=2", `host=web cwd=/usr command="ls /second-failure"`)
		id, _ := strconv.Atoi(strings.TrimPrefix(strings.Fields(failed.Text)[0], "command_id="))
		r.outputOf(id).Want(t, "host=web cwd=/usr").WantText(t, "ls: cannot access '/second-failure': No such file or directory")
		if listed := r.commands(nil).Text; strings.Count(listed, "half done") != 1 || strings.Count(listed, "ls /second-failure") != 1 {
			t.Fatal(listed)
		}

		r.Call("send_keys", args{"text": "kept=yes; : left out || exit", "keys": []string{"enter"}, "timeout_seconds": 30}).Want(t, "state=finished exit=0 host=web")
		has(t, r.commands(args{"limit": 1}).Text, "by=agent", "left out")
		r.remoteOK(web, "echo $kept", "yes")
		r.Client = r.serveWith("--history")
		r.remote("exit 7").Want(t, "state=finished exit=7 host= cwd="+r.home.Dir)
		r.ok("echo local", "local")
		if bells != nil && bells() != 1 {
			t.Errorf("%d bells for one password prompt", bells())
		}
		has(t, readFar(web, "history"), "half done", "exit 7")
		lacks(t, readFar(web, "history"), "_tb", "nope", "left out")
		if now := filesIn(t, web.Home.Dir); !slices.Equal(now, files) {
			t.Errorf("the far home had %v, and has %v", files, now)
		}
	})
}

func TestFarShellWithoutTheHook(t *testing.T) {
	eachFar(t, []string{"dash", "busybox"}, func(t *testing.T, r *rig, web *farhost.Host, far string) {
		if far == "busybox" {
			far += " sh"
		}
		r.start().userConnects(web, far)
		r.remote("ls /nope").Want(t, "state=finished cwd="+web.Home.Dir)
		r.remote("cat <<E\nit's $?\nE").Want(t, "state=finished exit=0")
		has(t, r.text(), " 'ls /nope'; }\n", "'cat <<E\n")
		lacks(t, r.text(), "printf", "eval")
		if r.backend == "pty" && far != "dash" { // TestBehindSSH has dash
			runCases(t, r, "more-commands.json", "dash", args{"remote": true})
		}
		if far != "dash" { // which may lack the option
			web.Home.Write("strict", "set -o pipefail\n")
			r.remoteOK(web, ". ./strict", "")
			r.remoteOK(web, "false | true", "")
		}
		r.remote("cd /usr; "+r.sleeper(), args{"until": "^started"}).Want(t, "state=running")
		r.userTypes("\x03")
		r.wait().Want(t, "state=finished exit=130 cwd=/usr")
		ask := args{"ask_user": "Please log in", "timeout_seconds": 0.1}
		has(t, r.Call("wait_for_terminal", ask).Status["hint"], "not finished")
		r.userLeadsTo("echo logged' 'in", "logged in")
		ask["timeout_seconds"] = 20
		has(t, r.Call("wait_for_terminal", ask).Text, "logged in")
		r.remote(far).Want(t, "state=waiting")
		r.remote("echo inner").WantText(t, "inner")
		r.remote("exit 4").Want(t, "state=finished exit=4").WantText(t, "")
		r.remote("echo outer").WantText(t, "outer")
	})
}

func TestFarHostThatHasChanged(t *testing.T) {
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	both(t, func(t *testing.T, r *rig) {
		staging, production := r.farHost("staging"), r.farHost("production")
		refused := func(res testenv.Result, from, to string) {
			t.Helper()
			has(t, res.Want(t, "state=busy reason=moved").Status["hint"], "working on "+from, "is on "+to)
			if slices.ContainsFunc([]*farhost.Host{staging, production}, func(h *farhost.Host) bool { return readFar(h, "wrong") != "" }) {
				t.Fatal("it ran")
			}
		}
		const wrong = "echo ran >~/wrong"
		onStaging, onProduction := me.Username+"@staging", me.Username+"@production"
		r.userConnects(staging, "bash")
		r.remoteOK(staging, "true", "")
		r.userLeadsTo("exit", "\nexit")
		r.userConnects(production, "bash")
		refused(r.remote(wrong).Want(t, "host=production cwd="+production.Home.Dir), onStaging, onProduction)
		r.remoteOK(production, "true", "")

		r.userConnects(staging, "dash") // a hop, with the same prompt
		has(t, r.commands(args{"failed": true}).Status["hint"], "not listed", "screen")
		lacks(t, r.Call("read_screen", nil).Want(t, "host=").Status["cwd"], production.Home.Dir)
		refused(r.Call("write_to_terminal", args{"command": wrong}), onProduction, onStaging)
		r.remoteOK(staging, "true", "")
		r.userLeadsTo("echo lea''ving; exit", "leaving")
		r.Client = r.serve()
		refused(r.remote(wrong), onStaging, onProduction)

		production.Home.Write("other/id", "#!/bin/sh\necho deploy\n")
		r.userLeadsTo("echo swit''ched; PATH=~/other:$PATH bash", "switched")
		refused(r.remote(wrong), onProduction, "deploy@production")

		// Where the agent goes itself, it is not stopped.
		r.remote(staging.Login("bash")).Want(t, "state=waiting")
		r.remoteOK(staging, "true", "")
		r.remote("exit").Want(t, "state=finished")
		r.remoteOK(production, "true", "")

		r.remote("bash").Want(t, "state=waiting")
		r.userConnects(staging, "dash")
		refused(r.remote(wrong), "deploy@production", onStaging)
	})
}

func TestFarHostThatChangesBehindTheAgentsOwnHop(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		gate, db := r.farHost("gate"), r.farHost("db")
		for _, host := range []*farhost.Host{gate, db} {
			host.Home.Write(".bashrc", "PS1='me@"+host.Name+" $ '\n")
		}
		refused := func(res testenv.Result, from, to string) {
			t.Helper()
			has(t, res.Want(t, "state=busy reason=moved").Status["hint"], "@"+from+", but", "@"+to+".")
		}
		r.Run(gate.Login("bash")).Want(t, "state=waiting")
		r.userConnects(db, "bash")
		// The second call is made before the agent can have read the first one's refusal.
		db.Delay(150 * time.Millisecond)
		results := make(chan testenv.Result, 2)
		for range cap(results) {
			go func() {
				res, _ := r.Try(t.Context(), "run_command", args{"command": "true", "remote": true}) // an error is no result
				results <- res
			}()
		}
		refused(<-results, "gate", "db")
		refused(<-results, "gate", "db")
		db.Delay(0)

		r.remote("echo started; sleep 100", args{"until": "^started"}).Want(t, "state=running host=db")
		db.Drop()
		r.wait()
		r.atPrompt()
		refused(r.remote("true"), "db", "gate")

		r.remote(db.Login("bash")).Want(t, "state=waiting")
		r.userLeadsTo("echo lea''ving; exit", "leaving")
		refused(r.remote("true"), "db", "gate")

		r.remote(db.Login("bash")).Want(t, "state=waiting")
		r.userLeadsTo("echo lea''ving; exit", "leaving")
		r.wait().Want(t, "state=finished")
		r.remoteOK(gate, "true", "")
	})
}

func TestFarKeysGoOnlyWhereTheyAreMeant(t *testing.T) {
	eachFar(t, []string{"bash"}, func(t *testing.T, r *rig, web *farhost.Host, far string) {
		write := func() testenv.Result { return r.Call("write_to_terminal", args{"command": "echo agent"}) }
		r.start().userConnects(web, far)
		r.remoteOK(web, "true", "")
		r.userTypes("echo half")
		r.shows("echo half")
		for _, res := range []testenv.Result{write(), r.answer("echo agent")} {
			res.Want(t, "state=busy reason=typing")
		}
		if r.backend != "iterm" {
			r.Call("send_control_character", args{"letter": "C"}).Want(t, "state=busy reason=typing")
		}
		r.userLeadsTo(" done", "\nhalf done")

		r.remoteOK(web, "true", "")
		r.Call("read_terminal_output", args{"linesOfOutput": 1})
		r.userTypes("echo '<'cat'>' | tee cat; cat\r")
		if r.backend == "pty" { // where shows would read the screen for the agent
			testenv.WaitFor(t, func() string { return readFar(web, "cat") }, "<cat>")
		} else {
			r.shows("<cat>")
		}
		has(t, write().Want(t, "state=busy").Status["hint"], "The user has started")
		r.interrupt()
		r.atPrompt()

		for name, late := range map[string]func() testenv.Result{"write": write, "keys": func() testenv.Result { return r.answer("echo agent") }} {
			r.remote(`echo started; read; echo "<$REPLY>"`, args{"until": "^started"}).Want(t, "matched=true")
			r.userTypes(name + "\r")
			testenv.WaitFor(t, func() string { return r.commands(args{"limit": 1}).Text }, "exit=0")
			has(t, late().Want(t, "state=finished exit=0").Status["hint"], "Nothing was typed")
		}
		lacks(t, r.text(), "echo agent")

		if r.backend != "iterm" { // where the hook's reports arrive
			r.remote("(until [ -e go ]; do sleep 0.04; done; echo sta''rted up) &").Want(t, "state=finished")
			r.atPrompt()
			web.Home.Write("go", "")
			r.shows("started up")
			r.remoteOK(web, "echo next", "next")
		}

		// The local shell has had no call yet, so in a pane it has no hook.
		r.remote("echo started; sleep 100", args{"until": "^started"}).Want(t, "state=running")
		web.Drop()
		r.shows("closed by remote host.")
		r.atPrompt()
		lacks(t, r.wait().Want(t, "state=finished host=").Text, "$")
	})
}

func TestFarTmuxAndScreen(t *testing.T) {
	eachFar(t, []string{"tmux", "screen"}, func(t *testing.T, r *rig, web *farhost.Host, far string) {
		start := map[string]string{"tmux": "tmux -u -S ~/socket -f /dev/null new bash", "screen": "SCREENDIR=~/screens screen -q -c /dev/null bash"}[far]
		userRuns := func(command ...string) string { // a test that needs its effect waits for that
			out, _ := exec.Command("tmux", append([]string{"-S", filepath.Join(web.Home.Dir, "socket")}, command...)...).Output()
			return string(out)
		}
		t.Cleanup(func() { userRuns("kill-server") })
		r.start().userConnects(web, "bash")
		has(t, r.remote(start).Want(t, "state=waiting").Status["hint"], "remote: true")
		r.remoteOK(web, "cd /usr; echo one; echo two", "one\ntwo").Want(t, "cwd=/usr hint=")
		r.remote("printf open; false").Want(t, "state=finished exit=1").WantText(t, "open")
		flood := r.remote("seq 500").Want(t, "state=finished exit=0")
		has(t, flood.Status["hint"], "scrolled off")
		if !strings.HasSuffix(flood.Text, "\n499\n500") {
			t.Fatal(flood.Raw)
		}
		r.remote(r.sleeper(), args{"until": "^started"}).Want(t, "state=running")
		r.interrupt()
		r.wait().Want(t, "state=finished exit=130")
		r.userTypes("echo half")
		r.shows("echo half")
		r.remote("echo no").Want(t, "state=busy reason=typing")
		r.userTypes("\r")
		r.shows("\nhalf\n$")
		if far == "tmux" {
			r.remote("until [ -e ~/go ]; do sleep 0.04; done; echo late", args{"timeout_seconds": 0.3}).Want(t, "state=running")
			r.shows("echo late\n[")
			r.Call("wait_for_terminal", args{"timeout_seconds": 0.1})
			userRuns("new-window", "-d", "echo private; PS1='me@web $ ' exec bash --norc")
			testenv.WaitFor(t, func() string { return userRuns("capture-pane", "-p", "-t:1") }, "me@web $")
			userRuns("next-window")
			r.shows("me@web $")
			has(t, r.wait().WantText(t, "").Status["hint"], "once they are back")
			web.Home.Write("go", "")
			r.userTypes("exit\r")
			r.shows("\nlate")
			r.wait().Want(t, "state=finished exit=0").WantText(t, "late")
			userRuns("copy-mode")
			r.shows("[0/")
			r.remote("echo no").Want(t, "state=busy reason=typing")
			r.userTypes("q")
			testenv.Eventually(t, "the end of copy mode", func() (string, bool) { return r.text(), !strings.Contains(r.text(), "[0/") })
		}
		if far == "tmux" && r.backend != "iterm" {
			r.userTypes("clear; tmux split-window -h bash\r")
			r.shows("│$")
			r.remoteOK(web, "echo right", "right")
			r.remote("exit").Want(t, "state=finished")
		}
		r.remote("exit").Want(t, "state=finished")
		r.remoteOK(web, "echo outside", "outside")
	})
}

func TestFarConnectionThatDrops(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		web := r.farHost("web")
		connect := func() string {
			res := r.Run(web.Login("bash")).Want(t, "state=waiting")
			has(t, res.Status["hint"], "remote: true")
			return res.Status["command_id"]
		}
		// At the greeting, within the hook's code, and at the command.
		for _, bytes := range []int{1, 3000, 0} {
			connect()
			if bytes == 0 {
				r.remoteOK(web, "true", "")
			}
			web.DropAfter(max(bytes, 1))
			if res := r.remote("touch ~/wrong"); !res.IsError {
				has(t, res.Want(t, "state=finished exit=255 host= cwd="+r.home.Dir).Status["hint"], "connection to web ended")
			}
			r.ok("test ! -e wrong", "")
		}

		id := connect()
		r.keepsAFarFlood()
		web.Delay(150 * time.Millisecond)
		r.remoteOK(web, "echo slow", "slow")
		r.userTypes("echo half") // not echoed yet
		r.remote("echo no").Want(t, "state=busy reason=typing")
		r.userTypes("; exit 9\r")
		r.wait().Want(t, "state=finished exit=9 host= command_id="+id)
		has(t, r.commands(nil).Text, "command_id="+id+" by=agent exit=9")
	})
}

// The connection ends with our keys unread, so the local shell gets them all. That shell is slow to its prompt.
func TestFarKeysThatReachTheLocalShell(t *testing.T) {
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		const connect = `stty raw icrnl -echo; printf 'me@web:~$ '; `
		const answer = `read -r line; id=${line#*echo }; printf '\r\n%s:bash' "${id::4}"; `
		const drop = `until read -t0; do sleep 0.02; done; stty sane; echo; exit 255`
		r.start()
		for _, script := range []string{connect + drop, connect + answer + drop} {
			r.home.Write("link", script)
			r.Run("bash -c 'exec -a ssh bash ~/link'; for ((i = 0; i < 10000; i++)); do :; done").Want(t, "state=waiting")
			has(t, r.remote("touch ~/wrong").Want(t, "state=rejected").Status["hint"], "the shell in front is local")
			r.ok("test ! -e wrong", "")
		}
	})
}

func TestFarApproval(t *testing.T) {
	eachFar(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig, web *farhost.Host, far string) {
		r.start("--confirm").userConnects(web, far)
		r.remote("echo 'as written'", args{"timeout_seconds": 0.3}).Want(t, "state=waiting reason=approval host=web")
		r.shows(" echo 'as written'")
		r.userTypes(" edited\r")
		res := r.wait().Want(t, "state=finished exit=0").WantText(t, "as written edited")
		if r.backend != "iterm" && res.Status["ran"] != "echo 'as written' edited" {
			t.Fatal(res.Raw)
		}
		r.remote("echo no", args{"timeout_seconds": 0.3}).Want(t, "reason=approval")
		r.shows(" echo no")
		r.userTypes("\x03")
		r.wait().Want(t, "state=rejected")
	})
}

func TestOnlyTheUserEntersAFarCommandThatARuleAsksAbout(t *testing.T) {
	eachFar(t, []string{"bash", "dash"}, func(t *testing.T, r *rig, web *farhost.Host, far string) {
		r.setRules(`{"ask": ["touch"]}`)
		r.start().userConnects(web, far)
		r.remote("touch asked ", args{"timeout_seconds": 0.3}).Want(t, "state=waiting reason=approval")
		r.shows("touch asked")
		for _, res := range []testenv.Result{r.remote("echo next"), r.answer("x"), r.Call("write_to_terminal", args{"command": ""})} {
			has(t, res.Want(t, "state=busy").Status["hint"], "only the user can approve")
		}
		r.interrupt()
		r.wait().Want(t, "state=rejected")
		r.remoteOK(web, "test ! -e asked", "")
	})
}

// Each is a far machine as people have them.
func TestFarSetUps(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]struct{ shell, rc string }{
		"strict bash in vi mode":               {"bash", `set -euo vi -o noclobber; alias read=false echo=false; PS1='\u@\h \w\n$ '`},
		"bash without a program":               {"bash", `PS1='$ ' PATH=/nowhere LANG=C HOSTNAME=web`},
		"bash with a read-only prompt command": {"bash", `PS1='$ '; readonly PROMPT_COMMAND=:`},
		"zsh with odd options":                 {"zsh", `setopt sh_word_split ksh_arrays no_unset rc_quotes; bindkey -v; alias -g H='|head'; PS1=$'%~\n%% ' RPS1=right`},
		"zsh without a program":                {"zsh", `PS1='%% ' PATH=/nowhere LANG=C HOST=web HISTSIZE=50`},
		"zsh with plugins":                     {"zsh", `source /usr/share/zsh-autosuggestions/*s.zsh; source /usr/share/zsh-syntax-highlighting/*g.zsh; PS1='%% ' HISTSIZE=50`},
		"bash with starship":                   {"bash", `PS1='$ '; eval "$(PATH='` + os.Getenv("PATH") + `' starship init bash --print-full-init)"`},
		"zsh that saves its history":           {"zsh", `PS1='%% ' HISTFILE=~/history HISTSIZE=50 SAVEHIST=50`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "pty", "bash")
			if strings.Contains(name, "starship") {
				testenv.Need(t, "starship")
			}
			web := r.farHost("web")
			web.Home.Write("."+setUp.shell+"rc", setUp.rc+"\n")
			r.start().Run(web.Login(testenv.Need(t, setUp.shell))).Want(t, "state=waiting")
			r.userTypes("printf 'mi%s\\n' ne\r")
			r.shows("\nmine\n")
			r.remoteOK(web, "printf '%s\\n' 'é\t!'", "é\t!")
			r.remoteOK(web, ": "+strings.Repeat("x", 100_000), "")
			r.remote("cd /usr; (exit 3)").Want(t, "state=finished exit=3 cwd=/usr")
			lacks(t, r.text(), "eval '_tb")
			listed := r.remote("fc -l 1 || history").Want(t, "exit=0").Text
			has(t, listed, "mi%s")
			lacks(t, listed, "_tb")
		})
	}
}

func TestKeysDuringAFarGreetingAreGivenBack(t *testing.T) {
	t.Parallel()
	for _, far := range []string{"bash", "zsh"} {
		t.Run(far, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "pty", "bash")
			web := r.farHost("web")
			r.start().userConnects(web, testenv.Need(t, far))
			// The relay holds the greeting back until the user's keys are right behind it.
			sent, release := web.Hold()
			done := make(chan testenv.Result, 1)
			go func() {
				res, _ := r.Try(t.Context(), "run_command", args{"command": "touch agent", "remote": true}) // an error is no result
				done <- res
			}()
			<-sent
			r.userTypes(`echo "mi`)
			<-sent
			release()
			(<-done).Want(t, "state=busy reason=typing")
			r.userLeadsTo(`ne"`, "\nmine")
			r.remoteOK(web, "test ! -e agent", "")

			// As if a server had died between the two steps.
			r.userTypes(shell.Greeting("0a0a") + "\r")
			r.shows("\n0a0a:" + far)
			r.remoteOK(web, "echo again", "again")

			// The shell that Ctrl-D leads back to has no hook.
			r.userLeadsTo("echo in''ner; PS1='$ ' exec dash", "\ninner")
			r.userLeadsTo("echo in''most; "+far, "\ninmost")
			r.remoteOK(web, "true", "")
			r.atPrompt()
			r.userTypes("\x04")
			r.shows(map[string]string{"bash": "exit\n$", "zsh": "%\n$"}[far])
			r.remoteOK(web, "echo $0", "dash")
		})
	}
}

func TestFarSecretVariable(t *testing.T) {
	const byUser, byAgent, late = "Zq8vR2mK7xW4pL9tB3nY6cJ5", "9f3c1a7e5b2d8046c7e1a9b3", "Hd5sT8wQ2bN7kM4xV9gC3rF6"
	eachFar(t, []string{"bash"}, func(t *testing.T, r *rig, web *farhost.Host, far string) {
		web.Home.Write(".bashrc", "PS1='$ '\nexport STRIPE_SECRET="+byUser+" MAILGUN_KEY="+byAgent+" API_TOKEN="+late+"\n")
		r.start().userConnects(web, far)
		r.userLeadsTo("echo $STRIPE_SECRET; echo sh''own", "shown")
		lacks(t, r.Call("read_screen", nil).Raw, byUser)
		r.remoteOK(web, "printenv MAILGUN_KEY", "[masked]")
		r.remoteOK(web, "env | cut -d= -f2 | grep -e ^Zq8 -e ^9f3c", "[masked]\n[masked]")
		r.remote("echo started; until [ -e go ]; do sleep 0.04; done; echo $API_TOKEN", args{"until": "^started"}).Want(t, "state=running")
		web.Home.Write("go", "")
		r.wait().Want(t, "state=finished").WantText(t, "[masked]")
	})
}
