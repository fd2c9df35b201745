//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestContractTrapsEndWithTheCommand(t *testing.T) {
	each(t, []string{"bash", "zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		r.home.Write("library", "trap 'echo cleaned' EXIT\n")
		r.home.Write("signals", "trap 'echo theirs' USR1 USR2\n")
		switch own := "trap 'echo mine' USR1; trap 'touch ~/left' EXIT"; r.shell {
		case "fish":
			r.rc("if status is-interactive; " + own + "; end")
		case "dash":
			r.home.Write(".profile", own+"\n")
		default:
			r.rc(own)
		}
		list := map[string]string{"fish": "trap -p USR1 EXIT | string match -v '#*'; functions -q __trap_handler_USR2; echo $status"}[r.shell]
		if list == "" {
			list = "trap"
		}
		before := r.start().Run(list).Text
		source := map[bool]string{true: "source", false: "."}[r.shell == "fish"]
		r.Run("mkdir made; trap 'rmdir made; echo bye' EXIT; echo work; sh -c 'exit 3'").Want(t, "state=finished exit=3").WantText(t, "work\nbye")
		r.ok("trap 'echo theirs' USR1", "")
		r.Run(source+" ./library; echo work; false").Want(t, "state=finished exit=1").WantText(t, "work\ncleaned")
		if r.shell != "dash" {
			r.ok(source+" ./signals", "")
		}
		if r.shell == "zsh" {
			r.home.Write("hidden", `trap 'echo "status $?"; echo two >&2; exit 4' EXIT`)
			r.Run("file=hidden; . ./$file; false").Want(t, "exit=4").WantText(t, "status 1\ntwo")
			r.ok("echo $file", "hidden")
			r.ok("set -e; trap 'false; exit' EXIT", "")
		}
		if r.shell != "fish" {
			r.home.Write("starts", "exec sh -c 'echo replaced; exit 6'\n")
			r.Run(". ./starts").Want(t, "state=finished exit=6").WantText(t, "replaced")
		}
		if r.shell == "bash" {
			r.ok(`prepare() { trap 'echo "status $?"; exit 4' EXIT; }`, "")
			r.Run("prepare; kept=yes; false").Want(t, "exit=4").WantText(t, "status 1")
			r.ok("echo $kept", "yes")
			r.ok("trap 'echo caught' USR2; kill -USR2 $$; :", "caught")
		}
		if r.ok(list, before); r.exists("made") || r.exists("left") {
			t.Fatal("the command's trap did not run, or the user's did")
		}
	})
}

func TestBashWithoutTheKeyRunsAHiddenExitTrap(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.useApplesBash()
		r.start().ok(`prepare() { trap 'echo "status $?"' EXIT; }`, "")
		r.Run("prepare; false").Want(t, "exit=1").WantText(t, "status 1")
		r.ok("trap -p EXIT", "")
	})
}

func TestErrTrapIsNotInherited(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		const failures = "f() { false; true; }; f; { false; true; } | cat; false; echo end"
		r.home.Write("library", "trap 'echo err' ERR\n")
		r.ok("trap 'echo err' ERR; "+failures, "err\nend")
		r.ok(". ./library; "+failures, "err\nend")
		r.ok(failures, "end")
		r.atPrompt()
		r.userRuns(`trap -p ERR; trap 'echo own' ERR; echo "<$?>"`, "\n<0>\n")
		lacks(t, r.text(), "__tb")
		r.atPrompt()
		r.ok(failures, "own\nend")
		r.ok(failures, "own\nend")
	})
}

func TestContractLineEndsInDataAreKept(t *testing.T) {
	everywhere(t, []string{"bash", "zsh", "fish", "dash"}, func(t *testing.T, r *rig) {
		write, ok := map[string]string{
			"fish": "true\nprintf %s 'a\r\nb\r\n' >file",
			"pwsh": "$null\n[IO.File]::WriteAllText(\"$PWD/file\", 'a\r\nb\r\n')",
		}[r.shell]
		if !ok {
			write = "cat >file <<'END'\na\r\nb\r\nEND\n"
		}
		if r.ok(write, ""); r.read("file") != "a\r\nb\r\n" {
			t.Fatalf("the file holds %q", r.read("file"))
		}
		r.ok("echo one\r\necho two\r\n", "one\ntwo")
	})
}

func TestOutputWithoutANewlineStays(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().ok(`printf '{"ok":%s}' true`, `{"ok":true}`)
		r.atPrompt()
		r.userTypes("printf a%sc b\r")
		testenv.WaitFor(t, func() string { return r.commands(nil).Text }, "command_id=2 by=user exit=0")
		r.atPrompt()
		if r.backend == "pty" {
			r.outputOf(2).WantText(t, "abc")
		}
		r.ok("echo next", "next")
		has(t, r.text(), `{"ok":true}`, "abc")
	})
}

// A grammar makes commands that mean the same at a prompt as in a script.
type grammar struct {
	*rand.Rand
	shell     string
	functions int
}

func (g *grammar) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *grammar) word(depth int) string {
	if depth > 0 && g.IntN(5) == 0 {
		return `"$( ` + g.simple(depth-1) + ` )"`
	}
	return g.pick(`plain`, `'a  b'`, `"x!y"`, `a!b`, `'it'\''s'`, `"$?"`, `"${v-unset}"`, `"$#"`, `$((6 * 7))`, `$'tab\there'`, "'raw\ttab'", `"two
lines"`, `é✓`, `\#`, `a#b`, `"\$\"\\"`, "\"`echo tick`\"", `{p,q}`, `'^a^b'`, `"!!"`, `'%s'`, "long\\\nword")
}

func (g *grammar) simple(depth int) string {
	switch g.IntN(12) {
	case 0:
		return g.pick("true", "false", "sh -c 'exit 7'", "(exit 3)", "! true")
	case 1:
		return "v=" + g.word(depth)
	case 2:
		return "printf '[%s]' " + g.word(depth) + g.pick(" >a", " >>a", " >|b", " >&2", " 2>&1", " >/dev/null")
	case 3:
		return g.pick("cat a", "wc -c <b", "cat <(echo substituted)", "echo $(echo nested \"$(cat a)\")", "umask", "(cd .. && echo up)", "read -r v <a", "cat <<<here", "printf open")
	case 4:
		return g.pick("false", "echo piped") + " | " + g.pick("cat", "tr a-z A-Z", "{ cat; false; }")
	}
	return `printf '<%s>\n' ` + g.word(depth) + " " + g.word(0)
}

// setting changes how the rest runs.
func (g *grammar) setting() string {
	own := map[string][]string{"bash": {"shopt -s nullglob", "set -E", "trap 'echo returned' RETURN"}, "zsh": {"setopt nullglob", "TRAPEXIT() { echo over; }"}}
	return g.pick(append(own[g.shell],
		"set -e", "set +e", "set -u", "set -o pipefail", "set -euo pipefail", "exit 5", "false || exit", "export v=exported", "unset v",
		`trap 'echo "bye $?"' EXIT`, `trap 'echo gone >c; exit 9' EXIT`, `trap 'false; exit' EXIT`, "trap 'echo err' ERR", "trap '' INT", "trap - EXIT")...)
}

func (g *grammar) heredoc() string {
	open := g.pick("<<END", "<<'END'", "<<-END")
	body := g.pick("plain", "\ttabbed\n\n!! $((1 + 1))", "a\r\nb\r", "# no comment\n'odd", "}\n)", "exit 1\ntrap x ERR")
	return "cat " + g.pick("", ">>b ") + open + "\n" + body + "\nEND\n"
}

// list returns n statements, each with its terminator.
func (g *grammar) list(n, depth int) string {
	var b strings.Builder
	for range n {
		switch kind := g.IntN(10); {
		case kind == 0:
			b.WriteString(g.heredoc())
			continue
		case kind <= 2:
			b.WriteString(g.setting())
		case kind <= 5 && depth > 0:
			b.WriteString(g.compound(g.list(1+g.IntN(2), depth-1)))
		default:
			b.WriteString(g.simple(1) + g.pick("", "", " && echo and", " || echo or"))
		}
		b.WriteString(g.pick("; ", "; ", "\n", "\n\n", " # it's a note\n"))
	}
	return b.String()
}

func (g *grammar) compound(body string) string {
	g.functions++
	name := fmt.Sprint("f", g.functions)
	return strings.Replace(g.pick(
		"{ @}", "( @)", "{ @} >c", "if true; then @fi", "for i in 1 2; do @done", "case a in a) @;; esac",
		name+"() { @}; "+name, name+"() { @}; "+name+" argument || echo failed",
	), "@", body, 1)
}

// asScript runs a command as a script in a new folder, and returns its output, its status and the files that it made.
func asScript(t *testing.T, r *rig, command string) (output string, exit int, files string) {
	script := exec.Command(testenv.Shell(t, r.shell), r.home.Write("script", command+"\n"))
	script.Dir, script.Env = filepath.Join(r.home.Dir, "by-script"), slices.Concat(r.home.Env, []string{"LANG=" + testenv.Locale()})
	takeFiles(r, "by-script")
	out, err := script.CombinedOutput()
	if script.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), script.ProcessState.ExitCode(), takeFiles(r, "by-script")
}

// takeFiles returns what the grammar's files in a folder hold, and starts them anew.
func takeFiles(r *rig, folder string) (files string) {
	for _, name := range []string{"a", "b", "c"} {
		files += fmt.Sprintf("%s=%q ", name, r.read(folder+"/"+name))
		r.home.Write(folder+"/"+name, "first\n")
	}
	return files
}

// rendered is what a terminal makes of the grammar's output.
func rendered(output string) string {
	return strings.TrimRight(strings.ReplaceAll(output, "\r\n", "\n"), "\n")
}

// TERMBRIDGE_TEST_SEEDS=N tries more commands.
func TestCommandsRunAsScriptsDo(t *testing.T) {
	each(t, []string{"bash", "zsh"}, func(t *testing.T, r *rig) {
		seeds, err := strconv.Atoi(os.Getenv("TERMBRIDGE_TEST_SEEDS"))
		if err != nil {
			seeds = map[string]int{"pty": 60, "iterm": 8, "tmux": 8}[r.backend]
		}
		// Variables, functions and other options are meant to stay.
		const tidy = "unset v; shopt -u nullglob 2>/dev/null || unsetopt nullglob"
		const state = `trap; set -o; echo "$- $PWD"`
		takeFiles(r, "by-agent")
		before := r.start().Run("cd by-agent; " + tidy + "; " + state).Text
		for seed := range seeds {
			g := grammar{Rand: rand.New(rand.NewPCG(uint64(seed), uint64(len(r.backend)))), shell: r.shell}
			command := strings.TrimSpace("true; " + g.list(1+g.IntN(4), 2))
			output, exit, files := asScript(t, r, command)
			got := r.Run(command).Want(t, "state=finished")
			gotFiles := takeFiles(r, "by-agent")
			if rendered(got.Text) != rendered(output) || got.Status["exit"] != strconv.Itoa(exit) || gotFiles != files {
				t.Errorf("seed %d:\n%s\nas a script: exit=%d %q %s\nas a command: exit=%s %q %s", seed, command, exit, output, files, got.Status["exit"], got.Text, gotFiles)
			}
			if after := r.Run(tidy + "; " + state).Text; after != before {
				t.Fatalf("seed %d:\n%s\nchanged the shell from\n%s\nto\n%s", seed, command, before, after)
			}
		}
	})
}
