package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The tests named TestContract hold for every back end, the real iTerm2 included.

type commandCase struct {
	Name, Command, Output string
	Exit, Fill            int
	Shells                []string
}

// runCases runs a file's cases for a shell, in order, in one session.
func runCases(t *testing.T, r *rig, file, shell string, extra args) {
	data, err := os.ReadFile("testdata/" + file)
	var cases []commandCase
	if err != nil || json.Unmarshal(data, &cases) != nil {
		t.Fatalf("cannot read %s: %v", file, err)
	}
	for _, c := range cases {
		if !slices.Contains(c.Shells, shell) {
			continue
		}
		fill := strings.NewReplacer("<FILL>", strings.Repeat("x", c.Fill))
		call := args{"command": fill.Replace(c.Command)}
		for name, value := range extra {
			call[name] = value
		}
		got := r.Call("run_command", call)
		if got.Status["state"] != "finished" || got.Status["exit"] != strconv.Itoa(c.Exit) || got.Text != fill.Replace(c.Output) {
			t.Errorf("%s: want exit %d and %q, got:\n%.1000q", c.Name, c.Exit, c.Output, got.Raw)
			if got.Status["state"] != "finished" {
				t.Fatalf("the screen:\n%s", r.text())
			}
		}
	}
}

func TestContractCommands(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		runCases(t, r.start(), "commands.json", r.shell, nil)
		runCases(t, r, "more-commands.json", r.shell, nil)
	})
}

func TestContractStatusLine(t *testing.T) {
	everywhere(t, hookedShells, func(t *testing.T, r *rig) {
		first := r.ok(r.orCmd("mkdir 'a b%;é'; cd 'a b%;é'", `mkdir "a b%;é"& cd "a b%;é"`), "")
		id, _ := strconv.Atoi(first.Status["command_id"])
		if first.Status["cwd"] != filepath.Join(r.home.Dir, "a b%;é") || id == 0 || first.Status["seconds"] == "" {
			t.Fatal(first.Raw)
		}
		r.ok("cd ..", "").Want(t, fmt.Sprintf("command_id=%d session=%s", id+1, first.Status["session"]))
	})
}

// countsItsLines writes a command as iterm-mcp's users do, and reads back as many lines as it is told to.
func (r *rig) countsItsLines(command, status, output string) {
	r.t.Helper()
	wrote := r.Call("write_to_terminal", args{"command": command}).Want(r.t, status)
	var lines int
	if _, err := fmt.Sscanf(wrote.Raw, "%d lines", &lines); err != nil || wrote.Text != "" {
		r.t.Fatal(wrote.Raw)
	}
	r.atPrompt()
	if got := r.Call("read_terminal_output", args{"linesOfOutput": lines}).Raw; !strings.HasPrefix(got, output) {
		r.t.Fatalf("%d lines are %q", lines, got)
	}
}

func TestContractITermMCPTools(t *testing.T) {
	everywhere(t, bash, func(t *testing.T, r *rig) {
		count := r.orCmd("seq 101 103; false", "(for /l %i in (101,1,103) do @echo %i)& cmd /c exit 1")
		r.countsItsLines(count, "state=finished exit=1", "101\n102\n103\n")
		r.Call("write_to_terminal", args{"command": r.orCmd("seq 100", "%helper% lines 100")})
		if got := strings.Count(r.Call("read_terminal_output", nil).Raw, "\n"); got != 24 {
			t.Fatalf("%d newlines by default", got)
		}
		r.Call("write_to_terminal", args{"command": ""}).Want(t, "state=idle")
	})
}

func TestContractControlCharactersArriveAlone(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.leave(`sh -c 'stty raw -echo; printf "started\r\n"; dd bs=1 count=6 2>/dev/null | od -An -tx1 | xargs >bytes; stty sane'`)
		for _, letter := range []string{"a", "Z", "]", "esc", "?", "_"} {
			r.Call("send_control_character", args{"letter": letter})
		}
		r.wait().Want(t, "state=finished")
		has(t, r.read("bytes"), "01 1a 1d 1b 7f 1f")
	})
}

func TestContractTextReachesAProgramAsItIs(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		const text = "it's \"x\" \\n $HOME `id` !! é日🙂\nsecond # line"
		r.leave("echo started; cat >typed")
		has(t, r.Call("write_to_terminal", args{"command": text}).Raw, " lines state=")
		r.Run("echo no").Want(t, "state=busy reason=running program=cat")
		r.Call("send_control_character", args{"letter": "D"})
		r.wait().Want(t, "state=finished exit=0")
		if got := r.read("typed"); got != text+"\n" {
			t.Fatalf("got %q", got)
		}
	})
}

func TestContractTimeoutWaitAndInterrupt(t *testing.T) {
	everywhere(t, hookedShells, func(t *testing.T, r *rig) {
		gate, open := r.gate("go")
		r.leave(strings.Join([]string{"echo started", gate, "echo two"}, r.orCmd("; ", "\n"))).WantText(t, "started")
		r.Call("wait_for_terminal", args{"timeout_seconds": 0.2}).Want(t, "state=running").WantText(t, "")
		r.Run("mkdir typed").Want(t, "state=busy reason=running").WantError(t, "")
		open()
		r.wait().Want(t, "state=finished exit=0").WantText(t, "two")
		r.wait().Want(t, "state=idle").WantText(t, "")

		r.leave(r.sleeper())
		r.interrupt()
		r.wait().Want(t, r.interrupted())
		r.ok("echo next", "next")
		if r.exists("typed") {
			t.Fatal("a refused command ran")
		}
	})
}

func TestContractInterruptStopsTheLaterLines(t *testing.T) {
	everywhere(t, hookedShells, func(t *testing.T, r *rig) {
		r.leave(r.sleeper() + "\nmkdir later")
		r.interrupt()
		r.wait().Want(t, r.interrupted())
		r.ok("echo next", "next")
		if r.exists("later") {
			t.Fatal("the second line ran")
		}
	})
}

func TestContractBadSyntaxIsRejected(t *testing.T) {
	everywhere(t, hookedShells, func(t *testing.T, r *rig) {
		tails, ok := map[string][]string{
			"pwsh": {"if ($true) {", "echo a `", "@'\nx", "echo $(", "echo )"},
			"cmd":  {"if 1==1 (", "echo a ^", "echo a\x1b"},
		}[r.shell]
		if !ok {
			tails = []string{"if true; then", `echo a \`, "cat <<END\nx", "echo $(", "echo )"}
		}
		for _, tail := range append(tails, `echo "open`, "echo a |", "echo a &&") {
			r.Run("mkdir ran\n"+tail).Want(t, "state=rejected").WantError(t, "")
			r.ok("echo clean", "clean")
		}
		if r.exists("ran") {
			t.Fatal("a rejected command ran in part")
		}
	})
}

func TestContractHugeCommand(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.home.Checked = false // it takes the detector a minute to read a megabyte
		r.start().ok("export KEPT=1\necho "+strings.Repeat("x", 1<<20)+" | wc -c | tr -d ' '", "1048577")
		r.Run("export KEPT=2\n# "+strings.Repeat("x", 3<<20)).WantError(t, "2 MB")
		r.ok("echo $KEPT", "1")
	})
}

func TestContractBadInputTypesNothing(t *testing.T) {
	everywhere(t, bash, func(t *testing.T, r *rig) {
		r.ok("echo before", "before")
		r.shows("before")
		r.atPrompt()
		before := r.text()
		for _, c := range []struct {
			tool string
			args args
			want string
		}{
			{"run_command", args{"command": " \n"}, "empty"},
			{"run_command", args{}, "command"},
			{"run_command", args{"command": 7}, "command"},
			{"run_command", args{"command": "echo x", "folder": "/"}, "the valid ones are command, "},
			{"run_command", args{"command": "echo a\x00b"}, "NUL"},
			{"run_command", args{"command": "echo x", "until": "(oops"}, "(oops"},
			{"run_command", args{"command": "echo x", "timeout_seconds": -1}, "timeout_seconds"},
			{"run_command", args{"command": "echo x", "session": "nope"}, "nope"},
			{"run_command", args{"command": "echo x", "session": "../../etc"}, "../../etc"},
			{"write_to_terminal", args{"command": "a\x00"}, "NUL"},
			{"send_control_character", args{"letter": "CC"}, "CC"},
			{"read_terminal_output", args{"linesOfOutput": -1}, "-1"},
			{"send_keys", args{"text": "x", "keys": []string{"hyper+q"}}, "hyper+q"},
			{"send_keys", args{}, "text"},
			{"read_command_output", args{"command_id": 999}, "999"},
			{"read_command_output", args{"search": "[x"}, "[x"},
			{"open_session", args{"cwd": "/no/such"}, r.orCmd("/no/such", `\no\such`)},
			{"open_session", args{"placement": "roof"}, "placement"},
			{"close_session", args{"session": "nope"}, "nope"},
		} {
			r.Call(c.tool, c.args).WantError(t, c.want)
		}
		if after := r.text(); after != before {
			t.Fatalf("something was typed:\n%s", after)
		}
		r.ok("echo after", "after")
	})
}

func TestContractPaging(t *testing.T) {
	everywhere(t, bash, func(t *testing.T, r *rig) {
		command := r.orCmd(`awk 'BEGIN { for (i = 1; i <= 700; i++) printf "line %d %060d\n", i, 0 }'`, "%helper% lines 700")
		long := r.Run(command).Want(t, "state=finished exit=0")
		omitted, _ := strconv.Atoi(long.Status["omitted"])
		if shown := strings.Count(long.Text, "line "); len(long.Raw) > 20_000 || omitted == 0 || shown+omitted != 700 {
			t.Fatalf("%d characters, %d shown, %d omitted", len(long.Raw), shown, omitted)
		}
		has(t, long.Text, "line 1 0", "line 700 0", "omitted")
		r.ok("echo later", "later")
		r.Call("read_command_output", nil).Want(t, "state=finished exit=0").WantText(t, "later")

		id, _ := strconv.Atoi(long.Status["command_id"])
		line := func(n int) string { return fmt.Sprintf("line %d %060d", n, 0) }
		r.Call("read_command_output", args{"command_id": id, "offset": 350, "limit": 2}).Want(t, "lines=700").WantText(t, line(350)+"\n"+line(351))
		r.Call("read_command_output", args{"command_id": id, "offset": -1}).WantText(t, line(700))
		r.Call("read_command_output", args{"command_id": id, "search": "^line 35[12] "}).WantText(t, "351: "+line(351)+"\n352: "+line(352))
	})
}

func TestContractSecondSession(t *testing.T) {
	everywhere(t, bash, func(t *testing.T, r *rig) {
		first := r.ok("mkdir api", "").Status["session"]
		opened := r.Call("open_session", args{"name": "api", "cwd": "api"}).Want(t, "state=idle cwd="+filepath.Join(r.home.Dir, "api"))
		second := opened.Status["session"]
		r.Call("run_command", args{"session": second, "command": r.sleeper(), "until": "^started"}).Want(t, "state=running")
		r.ok("echo here", "here").Want(t, "session="+first)
		listed := r.Call("list_sessions", nil).Raw
		has(t, listed, "session="+first, "session="+second, r.orCmd("sleep", "e2e.test"))
		for line := range strings.Lines(listed) {
			if strings.Contains(line, "active=true") != strings.HasPrefix(line, "session="+first+" ") {
				t.Errorf("only %s has the focus:\n%s", first, listed)
			}
		}
		r.Call("close_session", args{"session": second}).Want(t, "state=closed")
		lacks(t, r.Call("list_sessions", nil).Raw, "session="+second)
		r.ok("echo still", "still").Want(t, "session="+first)
	})
}

func TestContractPasswordPrompt(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		asked := r.Run(`read -rsp 'Password: ' p; echo; echo ${#p}`).Want(t, "state=waiting reason=password").WantText(t, "Password:")
		has(t, asked.Status["hint"], "Ask the user")
		lacks(t, r.answer("hunter22").Raw, "hunter22")
		r.wait().Want(t, "state=finished exit=0").WantText(t, "8")
		lacks(t, r.cli("log"), "hunter22")
	})
}

func TestContractEditInVim(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		r.home.Write("note", "one\ntwo\n")
		has(t, r.Run("vim -u NONE -N -i NONE note; echo saved").Want(t, "state=waiting reason=fullscreen").Text, "one\ntwo\n~")
		r.Run("echo no").Want(t, "state=busy reason=running program=vim")
		r.Call("run_command", args{"command": "echo no", "remote": true}).Want(t, "state=busy")
		r.Call("send_keys", args{"keys": []string{"down"}})
		has(t, r.Call("send_keys", args{"text": "A é", "keys": []string{"escape"}}).Want(t, "state=waiting").Text, "two é")
		if quit := r.answer(":wq"); quit.Status["state"] == "finished" { // on a slow machine only the wait says so
			quit.WantText(t, "saved")
		}
		r.wait().Want(t, "state=finished exit=0").WantText(t, "saved")
		if got := r.read("note"); got != "one\ntwo é\n" {
			t.Fatalf("saved %q", got)
		}
	})
}
