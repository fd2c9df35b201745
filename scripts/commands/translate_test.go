package commands

import (
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
)

func TestTranslate(t *testing.T) {
	for d, cases := range map[column]map[string]string{
		windows: {
			"ls":                              "dir",
			"LS  -La src":                     "dir src",
			"rm -rf dist && mkdir -p a/b":     "rmdir /s /q dist && mkdir a/b",
			"rm a|grep x||cat b;pwd":          "del a|findstr x||type b;cd",
			`echo "a && ls" 'b; rm c' && ls`:  `echo "a && ls" 'b; rm c' && dir`,
			`echo a \; ls`:                    `echo a \; ls`,
			"cp -r a b; cp a b; mv a b":       "xcopy /E /I /Y a b; copy a b; move a b",
			"sudo pip install x":              "py -m pip install x",
			"sudo -u me ls":                   "sudo -u me ls",
			"touch a 'b c'":                   "type nul >> a && type nul >> 'b c'",
			"which x; clear; sleep 2; open .": "where x; cls; timeout /t 2; start .",
			"lsof; echo ls # ls":              "lsof; echo ls # ls",
			"rm -rfv x":                       "del -rfv x",
			"A=1 python x >log":               "A=1 py x >log",
			`cat "C:\dir\" && ls`:             `type "C:\dir\" && dir`,
			"ls\r\npwd\r\n":                   "dir\r\ncd\r\n",
			`ls "open`:                        `ls "open`,
			"":                                "",
		},
		linux:  {"python a.py && pip list | open x; sudo ls -la": "python3 a.py && pip3 list | xdg-open x; sudo ls -la"},
		darwin: {"python a.py; open x": "python3 a.py; open x"},
		powerShell: {
			"cp -r a b c":  "Copy-Item -Recurse -Force a,b c",
			"ls | cat":     "Get-ChildItem | Get-Content",
			"rm -rf a -v":  "Remove-Item -Force -Recurse a -v",
			"pip -V; grep": "py -m pip -V; findstr",
		},
	} {
		for line, want := range cases {
			if got := builtinTable().translate(line, d); got != want {
				t.Errorf("%s: %q became %q, want %q", d, line, got, want)
			}
		}
	}
}

func forOldPowerShell(line string) string {
	return shell.Target{Kind: shell.WindowsPS}.Write(shell.ParseSource(line))
}

func TestPowerShellFormsDoTheSameWork(t *testing.T) {
	t.Parallel()
	dir := tree(t, files{"kept": "text\n", "old/deep/a": ""})
	line := "rm -rf old missing && mkdir -p a/b c && mkdir -p c && touch kept new && cp kept new c && cp -r c d && " +
		"mv new 'a/b/x y' && rm c/new && rm -f missing && sleep 0 && cat d/kept"
	line = forOldPowerShell(builtinTable().translate(line, powerShell))
	out, errs, exit := runIn(t, shell.PowerShell, dir, "", line)
	if exit != 0 || errs != "" || !strings.Contains(out, "\ntext\n") || folder.Exists(dir, "old") || folder.Exists(dir, "c/new") || !folder.Exists(dir, "a/b/x y") {
		t.Errorf("%s\nexit %d\n%s%s", line, exit, out, errs)
	}
}

func TestChainsWithoutOperatorsMeanTheSame(t *testing.T) {
	t.Parallel()
	script, rewritten := "", ""
	for i := range 32 {
		step := func(bit int) string { return "sh -c 'echo " + "abc"[bit:bit+1] + "; exit " + "01"[i>>bit&1:][:1] + "'" }
		operator := func(bit int) string { return []string{" && ", " || "}[i>>bit&1] }
		line := step(0) + operator(3) + step(1) + operator(4) + step(2)
		script, rewritten = script+line+"\n$?\n", rewritten+forOldPowerShell(line)+"\n$?\n"
	}
	want, _, _ := runIn(t, shell.PowerShell, t.TempDir(), "", script)
	got, _, _ := runIn(t, shell.PowerShell, t.TempDir(), "", rewritten)
	if got != want || !strings.Contains(got, "False") || strings.Contains(rewritten, "&&") || strings.Contains(rewritten, "||") {
		t.Errorf("got %q\nwant %q\n%s", got, want, rewritten)
	}
}

func TestCommandMaps(t *testing.T) {
	project := tree(t, files{"src/" + mapFile: `{"base": {
		"Git  St": {"linux": "git status"}, "del": {"windows": "del /q"},
		"touch": {"windows": "type nul >"}, "rm -rf": {"windows": "rmdir /s /q"},
	}}`})
	own := tree(t, files{mapFile: `{"base": {"ll": {"windows": "dir /w"}}}`})
	for _, c := range []struct {
		config     Config
		d          column
		line, want string
	}{
		{Config{[]string{project}, own}, linux, "git st -s; python", "git status -s; python"},
		{Config{[]string{project}, own}, windows, "touch a; ll", "type nul >> a; ll"},
		{Config{[]string{project}, own}, powerShell, "rm -rf; del a", "Remove-Item -Force -Recurse; cmd /d /c del /q a"},
		{Config{nil, own}, windows, "ll; ls", "dir /w; dir"},
	} {
		rules, err := c.config.table()
		must(t, err)
		if got := rules.translate(c.line, c.d); got != c.want {
			t.Errorf("%q became %q, want %q", c.line, got, c.want)
		}
	}
	put(t, own, mapFile, "{\"base\": {\n\"ll\": {\"linux\": 5}}}")
	_, _, err := Config{Own: own}.Translate("ls", "")
	wantError(t, err, filepath.Join(own, mapFile)+": line 2, column 17")
	_, _, err = Config{Own: own}.Translate("ls", "beos")
	wantError(t, err, "linux, darwin or windows")
	_, _, err = Config{Own: own}.Translate(strings.Repeat("(", 1<<20), "")
	wantError(t, err, "64 KB")
}

func FuzzTranslate(f *testing.F) {
	for _, seed := range []string{
		"rm -rf a && sudo sudo ls | cat", `echo "a; ls" $(pwd) <(ls)`, "cat <<E\nls\nE\nls", "touch a $(touch b) >c", "rm >x -rf",
		"ls\\\n -la\r\n", "`ls `pwd``", "a\x00; ls", "f() { ls; }; ! time ls &", `"C:\" && ls`, "\xff",
	} {
		f.Add(seed, "it's $(x)")
	}
	f.Fuzz(func(t *testing.T, line, arg string) {
		if len(line) > shell.MaxSource {
			t.Skip()
		}
		if got := (table{}).translate(line, windows); got != line {
			t.Fatalf("without rules, %q became %q", line, got)
		}
		rules := builtinTable()
		quoted := "echo " + shell.Quote(shell.Bash, line)
		for _, d := range []column{linux, darwin, windows, powerShell} {
			forOldPowerShell(shell.Target{Kind: shell.Cmd}.Write(shell.ParseSource(rules.translate(line, d))))
			if got := rules.translate(quoted, d); got != quoted {
				t.Fatalf("quoted text %q became %q", quoted, got)
			}
		}
		once := rules.translate(line, linux)
		if twice := rules.translate(once, linux); twice != once || len(shell.ParseSource(once).Calls()) != len(shell.ParseSource(line).Calls()) {
			t.Fatalf("%q became %q, then %q", line, once, twice)
		}
		// An argument never adds a command.
		if with, err := (shell.Target{Kind: shell.Bash}).WithArgs(shell.ParseSource(line), []string{arg}); err == nil && shell.ParseSource(with).Calls() != nil {
			if len(shell.ParseSource(with).Calls()) != len(shell.ParseSource(line).Calls()) {
				t.Fatalf("%q with %q became %q", line, arg, with)
			}
		}
	})
}
