package commands

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/shell"
)

func TestPlansInRealShells(t *testing.T) {
	unixOnly(t)
	const odd = `it's "$odd" \ !`
	env := map[string]string{"V": odd}
	for _, kind := range []shell.Kind{shell.Bash, shell.Zsh, shell.POSIX, shell.Fish, shell.PowerShell} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			dir := tree(t, files{
				"-a b/file": "", "elsewhere/-a b/file": "",
				"bin/show":          "#!/bin/sh\nprintf '[%s]' \"$@\"",
				"bin/state":         "#!/bin/sh\nprintf '<%s|%s|%s>' \"$(basename \"$(pwd -P)\" | tr -d 0-9)\" \"$V\" \"${VIRTUAL_ENV##*/}\"",
				"bin/fail":          "#!/bin/sh\nprintf out; echo err >&2; exit 7",
				".venv/bin/python":  "#!/bin/sh\nprintf venv; state",
				"mine/bin/activate": "export VIRTUAL_ENV=sourced",
			})
			report, variable := `; show $?; state`, `"$V"`
			switch kind {
			case shell.Fish:
				report = `; show $status; state`
			case shell.PowerShell:
				report, variable = `; show $LASTEXITCODE; state`, "$env:V"
			}
			sourced := "<||sourced>"
			if kind == shell.Fish || kind == shell.PowerShell {
				sourced = "<||mine>"
			}
			stderr := filepath.Join(dir, "std err")
			script, want := "", ""
			for _, c := range []struct {
				command string
				args    []string
				o       Options
				want    string
			}{
				{"show", awkwardArgs, Options{}, bracketed(awkwardArgs) + "[0]"},
				{"show a; # note", awkwardArgs, Options{Cwd: "./-a b", Env: env}, "[a]" + bracketed(awkwardArgs) + "[0]"},
				{"state", nil, Options{Env: env}, "<|" + odd + "|>[0]"},
				{"state && show " + variable + " && fail", nil, Options{Env: env}, "<|" + odd + "|>[" + odd + "]out[7]"},
				{"cd elsewhere && state; exit 3", nil, Options{}, "<elsewhere||>[3]"},
				{"state; fail", nil, Options{Cwd: "elsewhere", StderrFile: stderr}, "<elsewhere||>out[7]"},
				{"python", nil, Options{Cwd: "elsewhere"}, "venv<elsewhere||.venv>[0]"},
				{"state", nil, Options{ActivateVenv: "on", VenvPath: "mine"}, sourced + "[0]"},
				{`[[ -n $V ]] && show "${V}"`, awkwardArgs, Options{Shell: "bash", Env: env}, "[" + odd + "]" + bracketed(awkwardArgs) + "[0]"},
			} {
				p, err := plan(c.command, builtinTable(), c.args, c.o, shell.Target{Kind: kind, Cwd: dir})
				must(t, err)
				script, want = script+p.Line+report+"\n", want+c.want+"<||>"
			}
			// Everything runs in one shell, which each line must leave as it was.
			got, errs, _ := runIn(t, kind, dir, filepath.Join(dir, "bin"), script)
			if got != want || errs != "err\n" {
				t.Errorf("got  %q\nwant %q\nstderr %q\n%s", got, want, errs, script)
			}
			if data, _ := os.ReadFile(stderr); string(data) != "err\n" {
				t.Errorf("the stderr file has %q", data)
			}
		})
	}
}

func TestOtherShellsOnRequest(t *testing.T) {
	t.Parallel()
	dir := tree(t, nil)
	for _, c := range []struct {
		kind    shell.Kind
		command string
		o       Options
	}{
		{shell.Bash, "Write-Output $env:V", Options{Shell: "powershell", Env: map[string]string{"V": "a b"}}},
		{shell.Fish, `for x in a; do echo "${x} b"; done`, Options{}},
	} {
		p, err := plan(c.command, nil, nil, c.o, shell.Target{Kind: c.kind, Cwd: dir})
		must(t, err)
		if out, errs, _ := runIn(t, c.kind, dir, "", p.Line); out != "a b\n" {
			t.Errorf("%s gave %q, %q", p.Line, out, errs)
		}
	}
}

// pwsh stands in for 5.1 here: its Legacy mode passes arguments as 5.1 does.
func TestWindowsPowerShellLines(t *testing.T) {
	unixOnly(t)
	t.Parallel()
	dir := tree(t, files{"api/file": "", "bin/powershell": "#!/bin/sh\nexec pwsh \"$@\""})
	o := Options{Cwd: "api", Env: map[string]string{"V": `a "b" c\"d\`}}
	p, err := plan(`printenv V && sh -c "exit 7" && echo no`, nil, nil, o, shell.Target{Kind: shell.WindowsPS, Cwd: dir})
	must(t, err)
	out, errs, exit := runIn(t, shell.PowerShell, dir, filepath.Join(dir, "bin"),
		"$PSNativeCommandArgumentPassing = 'Legacy'; "+p.Line+"; exit $LASTEXITCODE")
	if out != o.Env["V"]+"\n" || exit != 7 || strings.Contains(p.Line, "&&") {
		t.Errorf("%s gave %q, %q, exit %d", p.Line, out, errs, exit)
	}
}

func TestWhatTheWatcherSees(t *testing.T) {
	unixOnly(t)
	dir := tree(t, files{"api/file": "", ".venv/bin/activate": "", ".venv/Scripts/python.exe": ""})
	both := Options{Cwd: "api", Env: map[string]string{"PORT": "80"}}
	const keepStatus = "; if (!$?) { exit ($LASTEXITCODE, 1)[!$LASTEXITCODE] }"
	for _, c := range []struct {
		kind    shell.Kind
		goos    string
		command string
		args    []string
		o       Options
		want    string
	}{
		{shell.Zsh, "darwin", "npm test && echo $HOME", []string{"a b"}, Options{Cwd: "."}, "npm test && echo $HOME 'a b'"},
		{shell.Bash, "linux", "npm test", nil, both, "(builtin cd ./api && PORT=80 npm test)"},
		{shell.Bash, "linux", "a || b", nil, both, "(builtin cd ./api && export PORT=80 && ( a || b ))"},
		{shell.Bash, "linux", "pytest -q", nil, Options{}, "(. ./.venv/bin/activate && pytest -q)"},
		{shell.Bash, "linux", "python", nil, Options{ActivateVenv: "off"}, "python3"},
		{shell.Fish, "linux", "npm test", nil, both, "fish -Nc 'builtin cd ./api || exit; set -lx PORT 80; npm test'"},
		{shell.PowerShell, "windows", "ls && npm test", nil, Options{}, "Get-ChildItem && npm test"},
		{shell.WindowsPS, "windows", "ls && npm test", nil, Options{}, "Get-ChildItem; if ($?) { npm test }"},
		{shell.WindowsPS, "windows", "npm test", []string{"a&b", ""}, Options{}, `cmd /d /c npm test '"a&b"' '""'`},
		{shell.WindowsPS, "windows", "a && b", []string{"it's && c"}, Options{}, `a; if ($?) { cmd /d /c b '"it''s && c"' }`},
		{shell.WindowsPS, "windows", "cat", []string{"a&b"}, Options{}, `Get-Content 'a&b'`},
		{shell.PowerShell, "windows", "npm test", nil, both,
			`pwsh -NoProfile -Command 'Set-Location -LiteralPath ./api -ea Stop; $env:PORT = ''80''; npm test` + keepStatus + `'`},
		{shell.PowerShell, "windows", "ls", []string{"a b"}, Options{Shell: "cmd"}, `cmd /d /s /c ' dir "a b" '`},
		{shell.Cmd, "windows", "rm -rf dist/app; ls", []string{"50%"}, Options{}, `rmdir /s /q dist\app & dir 50^%`},
		{shell.Cmd, "windows", "npm test", nil, both, `cmd /d /s /c "cd /d ./api && set PORT=80&& npm test"`},
		{shell.Cmd, "windows", "python", nil, Options{},
			`cmd /d /s /c ^"set VIRTUAL_ENV=DIR/.venv^&^& set ^"PATH=DIR/.venv/Scripts;^%PATH^%^" ^&^& python^"`},
		{shell.Cmd, "windows", "ls", nil, Options{Shell: "powershell"}, `powershell -NoProfile -Command "Get-ChildItem` + keepStatus + ` "`},
	} {
		p, err := plan(c.command, builtinTable(), c.args, c.o, shell.Target{Kind: c.kind, Cwd: dir, GOOS: c.goos})
		if got := strings.ReplaceAll(p.Plain, dir, "DIR"); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v\nwant %s", c.kind, got, err, c.want)
		}
	}
}

func TestPlansThatAreRefused(t *testing.T) {
	dir := tree(t, files{"env/notes": ""})
	for _, c := range []struct {
		kind          shell.Kind
		goos, command string
		arg           string
		o             Options
		want          string
	}{
		{shell.Bash, "linux", "a", "x", Options{Cwd: "missing"}, "not a folder"},
		{shell.Bash, "linux", "a", "x", Options{Shell: "cmd"}, "Windows"},
		{shell.Bash, "linux", "a", "x", Options{Shell: "csh"}, "unknown shell"},
		{shell.Bash, "linux", "a", "x", Options{ActivateVenv: "on"}, "no .venv"},
		{shell.Bash, "linux", "pip", "x", Options{VenvPath: "env"}, "not a virtual environment"},
		{shell.Bash, "linux", "a", "x", Options{Env: map[string]string{"A;id": ""}}, "not a variable's name"},
		{shell.Bash, "linux", "a", "x\x00", Options{}, "NUL"},
		{shell.Bash, "linux", "A=1", "id", Options{}, "could take args"},
		{shell.Bash, "linux", "(a)", "id", Options{}, "could take args"},
		{shell.Zsh, "linux", `echo "`, `$(id)"`, Options{}, "could take args"},
		{shell.Bash, "linux", `echo \" "\"`, `$(id)"`, Options{}, "could take args"},
		{shell.Bash, "linux", `echo \`, `a b`, Options{}, "could take args"},
		{shell.Cmd, "windows", "a", "x\ny", Options{}, "line break"},
		{shell.Cmd, "windows", "a", strings.Repeat("x", 9000), Options{}, "8191"},
		{shell.PowerShell, "windows", "a", `\" &b`, Options{}, "cannot pass"},
		{shell.PowerShell, "linux", "a", "--%", Options{}, "cannot pass"},
	} {
		p, err := plan(c.command, nil, []string{c.arg}, c.o, shell.Target{Kind: c.kind, Cwd: dir, GOOS: c.goos})
		if wantError(t, err, c.want); err == nil {
			t.Log(p.Line)
		}
	}
}
