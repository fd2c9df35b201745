package tasks

import (
	"path/filepath"
	"testing"

	"termbridge/internal/shell"
)

func TestWhichManager(t *testing.T) {
	const several = `{"devEngines": {"packageManager": [{"name": "npm"}, {"name": "pnpm"}, {"name": "yarn"}]}}`
	for _, c := range []struct {
		project files
		want    Manager
	}{
		{nil, Npm},
		{files{"yarn.lock": "", "p/a/package-lock.json": ""}, Npm},
		{files{"pnpm-lock.yaml": ""}, Pnpm},
		{files{"bun.lockb": "", "yarn.lock": ""}, Bun},
		{files{"yarn.lock": "# yarn lockfile v1"}, Yarn},
		{files{"yarn.lock": "# x\n\n__metadata:\n"}, YarnBerry},
		{files{Manifest: `{"packageManager": "yarn@4.1.0+sha.1"}`, "package-lock.json": ""}, YarnBerry},
		{files{Manifest: `{"packageManager": "yarn@1.22.22"}`}, Yarn},
		{files{Manifest: `{"packageManager": "touch x@1"}`}, Npm},
		{files{Manifest: `{"devEngines": {"packageManager": [{"name": "pnpm"}]}}`}, Pnpm},
		{files{Manifest: `{"devEngines": {"packageManager": {"name": "bun"}}}`}, Bun},
		{files{Manifest: several}, Npm},
		{files{Manifest: several, "pnpm-lock.yaml": ""}, Pnpm},
		{files{Manifest: several, "bun.lock": "", "yarn.lock": "__metadata:"}, YarnBerry},
		{files{Manifest: several, "bun.lock": ""}, Npm},
	} {
		dir := tree(t, c.project)
		put(t, dir, "p/a/"+Manifest, "{}")
		if got := ManagerFor(filepath.Join(dir, "p", "a")); got != c.want {
			t.Errorf("%v: got %s, want %s", c.project, got, c.want)
		}
	}
}

func TestCallsThatWouldRunSomethingElse(t *testing.T) {
	for _, c := range []struct{ lockfile, name, body, arg, want string }{
		{"bun.lock", "./a.js", "x", "y", "for a file"},
		{"yarn.lock", "a", "x", "--use-yarnrc", "for itself"},
		{"x", "a", " ", "id", "cannot take args"},
		{"x", "a", "x &&", "id", "cannot take args"},
		{"x", "a", "x;", "id", "cannot take args"},
		{"x", "a", "x\n", "id", "cannot take args"},
		{"x", "a", "A=1", "id", "cannot take args"},
		{"x", "a", "x >", "file", "cannot take args"},
		{"x", "a", `echo "`, `$(id)"`, "cannot take args"},
	} {
		dir := tree(t, files{c.lockfile: ""})
		_, err := Script{Runner: NodeRunner, Name: c.name, body: c.body, dir: dir}.Line([]string{c.arg}, shell.Target{Kind: shell.Bash, Cwd: dir})
		wantError(t, err, c.want)
	}
}

func TestScriptLinesOnWindows(t *testing.T) {
	dir := tree(t, nil)
	for kind, want := range map[shell.Kind]string{
		shell.Cmd:       `npm run a -- "x & y" 5^%`,
		shell.WindowsPS: `cmd /d /c npm.cmd run a '--' '"x & y"' '5^%'`,
	} {
		got, err := Script{Runner: NodeRunner, Name: "a", body: `set A=1&& .\bin\x`, dir: dir}.Line([]string{"x & y", "5%"}, shell.Target{Kind: kind, Cwd: dir, GOOS: "windows"})
		if err != nil || got.Line != want {
			t.Errorf("got %s, %v; want %s", got.Line, err, want)
		}
	}
}
