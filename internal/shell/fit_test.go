package shell

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFitKeepsTheShellAlive(t *testing.T) {
	const asIs, apart, forgets = "as it is", "apart", "apart, forgetting"
	for _, c := range []struct {
		kind     Kind
		want     string
		commands []string
	}{
		{Bash, asIs, []string{
			"exit", " exit 3; ", "echo exit", "sh -c 'exit 1'", "(set -e; exit 1)", "x=$(exit 1)", "exit 1 | cat", "exit 1 &", "set -x", "set +e", "set +o pipefail",
			"set -- -e", "die() { exit 1; }", "exec zsh", "exec env A=1 bash -l", `exec "$SHELL" -l`, "exec 3>log", "exec 2>&1 >/dev/tty", "shopt -u extglob",
			`eval "$(ssh-agent)"`, "eval echo exit",
		}},
		{Bash, apart, []string{
			"echo why; exit 1", "test -f x || exit", "set -e", "set -euo pipefail; make", "set -o nounset", "shopt -so errexit", `\exit $(false)`, "builtin exit",
			"exec make", "exec sh -c true", "A=1 make; exit", "if x; then exit; fi", "true | exit", "logout",
			"exec >log 2>&1; make", "exec 2> >(tee log)", "exec </dev/null", "exec 3>log 1>&3", "exec &>>log", "exec >&-",
		}},
		{Bash, forgets, []string{"set -e; cd x", "A=1; exit 1", "export A; exit 1", "die() { exit 1; }; die", "set -u\nsource env"}},
		{Bash, forgets, []string{"eval 'exit 3'", "eval set -e", "set -e; conda activate x", "set -u; printf -v A x", "((n++)); exit"}},
		{Bash, asIs, []string{"trap", "trap -p EXIT", "(trap a EXIT)", "f() { trap a EXIT; }", "trap a USR1; kill -USR1 $$", "echo 'trap a EXIT' >script"}},
		{Bash, apart, []string{"trap a EXIT", "trap '' INT; make", "trap - INT", "trap a ERR", "trap 'rm /tmp/x.$$' 0"}},
		{Bash, forgets, []string{`d=$(mktemp -d); trap 'rm -r "$d"' EXIT`, "f() { trap a EXIT; }; f", `eval "trap a EXIT"`}},
		{Fish, apart, []string{"trap 'echo a' EXIT"}},
		{Fish, forgets, []string{"function bye --on-event fish_exit; end"}},
		{Zsh, apart, []string{"setopt ERR_EXIT", "setopt pipefail"}},
		{Zsh, forgets, []string{"for i (a b) exit 1"}},
		{Fish, asIs, []string{"exit 3", "sh -c 'echo; exit 1'", "echo exit # ; exit", "exec bash"}},
		{Fish, apart, []string{"echo why; exit 1", "test -f x; or exit", "exec make"}},
		{PowerShell, asIs, []string{"exit 3", "sh -c 'echo; exit 1'", "Exit-PSSession"}},
		{PowerShell, apart, []string{"'why'; exit 1", "if ($x) { exit }"}},
	} {
		for _, command := range c.commands {
			fitted, err := Hook{Dir: t.TempDir()}.Fit(c.kind, command, Fitting{Hooked: true})
			got := apart
			if fitted.Forgets {
				got = forgets
			} else if len(fitted.Text) <= len(command) {
				got = asIs
			}
			if got != c.want || err != nil {
				t.Errorf("%s runs %q %s, as %q (%v)", c.kind, command, got, fitted.Text, err)
			}
		}
	}
}

func TestFitLooksInSourcedFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its paths are written for Unix")
	}
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	for name, text := range map[string]string{
		"cleans": "trap a EXIT", ".zshrc": "trap a EXIT", "defines": "f() { trap a EXIT; }", "reports": "trap 'a b' INT ERR",
		"starts": "cd app\nexec node .", "library": "serve() { exec node .; }", "logs": "exec > >(tee log) 2>&1",
		"hushes": "exec 3>&1 >/dev/null; a; exec >&3 3>&-", "restarts": `[ "$BASH" ] || exec bash "$0"`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		kind           Kind
		command, start string
	}{
		{Zsh, ". ./cleans", "( "}, {Zsh, "cd / && source ~/cleans", "( "}, {POSIX, `cd sub; . ../cleans`, "( "}, {Zsh, `. "$HOME/cleans"`, "( "},
		{Zsh, `echo 'trap a EXIT' >"$f"; . "$f"`, "( "},
		{Zsh, ". ./defines", ". "}, {Zsh, ". ~/.zshrc", ". "}, {Zsh, ". ./missing", ". "}, {Bash, ". ./cleans", ". "}, {Bash, ". ./reports", "set +E; . "},
		{Bash, ". ./starts", "( "}, {Zsh, ". ./library; serve", "( "}, {POSIX, ". ./starts", "( "}, {Bash, ". ./logs", "( "},
		{Bash, ". ./library", ". "}, {Bash, ". ./hushes", ". "}, {Bash, ". ./restarts", ". "},
	} {
		if fitted, err := (Hook{}).Fit(c.kind, c.command, Fitting{Hooked: true, Cwd: dir}); err != nil || !strings.HasPrefix(fitted.Text, c.start) {
			t.Errorf("%s runs %q as %q (%v)", c.kind, c.command, fitted.Text, err)
		}
	}
}

func TestAStowedCommandIsDescribed(t *testing.T) {
	for command, want := range map[string]string{
		"\ncat >notes <<END\n" + strings.Repeat("a line\n", 3000) + "END": " # cat >notes <<END (3003 lines, 21021 bytes)",
		"printf '\x1b[1m\u202e'":                   " # printf ' [1m ' (16 bytes)",
		"echo token=" + strings.Repeat("x", 20000): " # echo ... (20011 bytes)",
	} {
		for _, kind := range []Kind{Bash, Zsh, Fish, POSIX} {
			fitted, err := Hook{Dir: t.TempDir()}.Fit(kind, command, Fitting{Hooked: true})
			if err != nil || !strings.HasSuffix(fitted.Text, want) {
				t.Errorf("%s shows %q, want %q at its end (%v)", kind, fitted.Text, want, err)
			}
		}
	}
}

func TestPlainLineEnds(t *testing.T) {
	const same = "as it is"
	for command, want := range map[string]string{
		"a\r\nb\r\n":                         "a\nb",
		"a\r\nb\n":                           "a\nb",
		"a\r\nb\nc\r\n\r\n":                  "a\nb\nc",
		"cat <<E\r\nx\r\nE\r\n":              "cat <<E\nx\nE",
		"a 'GET /\r\n\r\n' | b":              same,
		"a 'x\r\ny'\r\n":                     "a 'x\ny'",
		"cat <<E\r\nx\ny\r\nE":               "cat <<E\nx\ny\nE",
		"cat <<E\nx\r\n\r\ny\r\nE":           same,
		"cat <<'E'\nx\r\ny\nz\r\nE\necho":    same,
		"cat <<-E\n\t$a\r\n\t$(b)\r\n\tE":    same,
		"cat <<E\nx\r\nE\r\na\r\nb":          "cat <<E\nx\r\nE\na\nb",
		"a 'x\r\ny' \"z\r\n\"\nb":            same,
		"a=$(cat <<E\nx\r\nE\n)\nb \\\r\n c": "a=$(cat <<E\nx\r\nE\n)\nb \\\n c",
	} {
		if want == same {
			want = command
		}
		if got := PlainLineEnds(Bash, command); got != want {
			t.Errorf("%q became %q, want %q", command, got, want)
		}
	}
}

func TestCmdRefusesAnExitAmongCommands(t *testing.T) {
	for command, refused := range map[string]bool{
		"exit 3": false, "echo exit": false, "cmd /c exit 1": false, `cmd /c "echo a& exit 5"`: false, `cmd /c "dir" & exit`: true, `find "a exit b" x`: false, "dir & exit 1": true, "if errorlevel 1 exit /b 1": true,
	} {
		if err := Check(t.Context(), Cmd, nil, command); (err != nil) != refused {
			t.Errorf("%q: %v", command, err)
		}
	}
}

func TestEarlierHookGetsItsOwnKey(t *testing.T) {
	for _, kind := range []Kind{Bash, Zsh, Fish} {
		if got := (&State{Kind: kind, Hook: "7.123"}).LoadKeys(); got != LoadKey {
			t.Errorf("%s: %q", kind, got)
		}
	}
}
