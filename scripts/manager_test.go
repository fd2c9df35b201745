package scripts

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
)

func TestWhichManager(t *testing.T) {
	const several = `{"devEngines": {"packageManager": [{"name": "npm"}, {"name": "pnpm"}, {"name": "yarn"}]}}`
	for _, c := range []struct {
		project files
		want    manager
	}{
		{nil, npm},
		{files{"yarn.lock": "", "p/a/package-lock.json": ""}, npm},
		{files{"pnpm-lock.yaml": ""}, pnpm},
		{files{"bun.lockb": "", "yarn.lock": ""}, bun},
		{files{"yarn.lock": "# yarn lockfile v1"}, yarn},
		{files{"yarn.lock": "# x\n\n__metadata:\n"}, yarnBerry},
		{files{manifest: `{"packageManager": "yarn@4.1.0+sha.1"}`, "package-lock.json": ""}, yarnBerry},
		{files{manifest: `{"packageManager": "yarn@1.22.22"}`}, yarn},
		{files{manifest: `{"packageManager": "touch x@1"}`}, npm},
		{files{manifest: `{"devEngines": {"packageManager": [{"name": "pnpm"}]}}`}, pnpm},
		{files{manifest: `{"devEngines": {"packageManager": {"name": "bun"}}}`}, bun},
		{files{manifest: several}, npm},
		{files{manifest: several, "pnpm-lock.yaml": ""}, pnpm},
		{files{manifest: several, "bun.lock": "", "yarn.lock": "__metadata:"}, yarnBerry},
		{files{manifest: several, "bun.lock": ""}, npm},
	} {
		dir := tree(t, c.project)
		put(t, dir, "p/a/"+manifest, "{}")
		if got := managerFor(filepath.Join(dir, "p", "a")); got != c.want {
			t.Errorf("%v: got %s, want %s", c.project, got, c.want)
		}
	}
}

// managerBin returns the folder to put first on PATH for a manager.
func managerBin(t *testing.T, m manager) string {
	t.Helper()
	testenv.Need(t, "npm")
	bin := filepath.Join(testenv.Root(), ".cache", "managers", string(m), "node_modules", ".bin")
	if m != npm && !exists(bin, m.program()) {
		testenv.Lacks(t, string(m)+" (from .ci/package-managers)")
	}
	return bin
}

// managerMarks are the files that make a project one manager's.
var managerMarks = map[manager]files{
	npm:       {},
	pnpm:      {pnpmWorkspace: "packages: [p/*]"},
	yarn:      {"yarn.lock": "# yarn lockfile v1\n"},
	yarnBerry: {"yarn.lock": "", ".yarnrc.yml": "enableNetwork: false\n"},
	bun:       {"bun.lock": ""},
}

func TestRealManagers(t *testing.T) {
	flags := []string{"--", "--cwd", "/", "--prefix", "/", "--filter", "x", "--script-shell=/bin/false", "--version", "-h"}
	for m, marker := range managerMarks {
		t.Run(string(m), func(t *testing.T) {
			t.Parallel()
			bin := managerBin(t, m)
			dir := tree(t, marker)
			put(t, dir, manifest, `{"name": "root", "private": true, "workspaces": ["p/*"]}`)
			put(t, dir, "p/a b/"+manifest, `{"name": "a", "version": "1.0.0", "scripts": {"test": "node show.js", "-x y": "node show.js"}}`)
			put(t, dir, "p/a b/show.js", `console.log("GOT" + JSON.stringify(process.argv.slice(2)) + "\nBY", process.env.npm_config_user_agent); process.exit(7)`)
			if m == yarnBerry {
				if out, errs, exit := runIn(t, shell.Bash, dir, bin, "yarn install"); exit != 0 {
					t.Fatal(out, errs)
				}
			}
			project, err := OpenProject(dir, "")
			must(t, err)
			project, err = project.Only("a")
			must(t, err)
			for _, c := range []struct {
				name string
				args []string
			}{{"test", append(flags, awkwardArgs...)}, {"test", flags[3:]}, {"-x y", nil}, {"-x y", flags}} {
				s, err := project.Script(c.name, "")
				must(t, err)
				line, err := s.Line(c.args, shell.Target{Kind: shell.Bash, Cwd: dir})
				if m == yarn && c.name != "test" && c.args != nil {
					wantError(t, err, "rename")
					continue
				}
				must(t, err)
				if slices.Equal(c.args, flags[3:]) { // the built-in command must pass them on as well
					p, err := Config{}.Plan("x", "test", c.args, Options{Cwd: "p/a b"}, shell.Target{Kind: shell.Bash, Cwd: dir})
					must(t, err)
					line = p.Line
				}
				out, errs, exit := runIn(t, shell.Bash, dir, bin, line)
				_, rest, _ := strings.Cut("\n"+out, "\nGOT")
				printed, agent, _ := strings.Cut(rest, "\nBY ")
				var got []string
				if json.Unmarshal([]byte(printed), &got) != nil || !slices.Equal(got, c.args) || exit != 7 || !strings.HasPrefix(agent, m.program()+"/") {
					t.Errorf("%s\nexit %d\n%s%s", line, exit, out, errs)
				}
			}
		})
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
		if err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
