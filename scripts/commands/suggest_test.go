package commands

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"termbridge/internal/shell"
	"termbridge/scripts/tasks"
)

func TestSuggestions(t *testing.T) {
	unixOnly(t)
	const noYAML = "ModuleNotFoundError: No module named 'yaml'"
	for _, c := range []struct {
		project               files
		command, output, want string
	}{
		{files{"bun.lockb": ""}, "npm install", "", "bun install"},
		{files{"bun.lock": ""}, "npm test", "", "bun run test"},
		{files{"bun.lock": ""}, "npm run dev", "bash: npm: command not found", "bun run dev"},
		{files{"pnpm-lock.yaml": ""}, "npm ci && npm run -s a -- --b 'c d'", "", "pnpm install --frozen-lockfile && pnpm run a --b 'c d'"},
		{files{"yarn.lock": ""}, "npm i --save-dev left-pad", "", "yarn add -D left-pad"},
		{files{"yarn.lock": "__metadata:"}, "npm ci", "", "yarn install --immutable"},
		{files{"yarn.lock": ""}, "echo npm install", "", ""},
		{files{"package-lock.json": ""}, "npm test", "1 failed", ""},
		{files{"poetry.lock": ""}, "pip install -e .", "", "poetry install"},
		{files{"pyproject.toml": "[tool.poetry]"}, "python a.py", "", "poetry install"},
		{files{"Pipfile": ""}, "pytest", noYAML, "pipenv install"},
		{files{"uv.lock": ""}, "python3 a.py", "", "uv sync"},
		{files{"environment.yml": ""}, "python a.py", "", "conda env update -f environment.yml"},
		{nil, "python a.py", noYAML, "python3 -m pip install PyYAML"},
		{files{"requirements.txt": "pyyaml==6\r\n", "venv/bin/python": "", "venv/bin/pip": ""}, "python a.py", noYAML, "./venv/bin/python -m pip install -r requirements.txt"},
		{files{"requirements.txt": "PyYAML"}, "python a.py", noYAML, "python3 -m venv .venv && ./.venv/bin/python -m pip install -r requirements.txt"},
		{files{"requirements.txt": "pytest-cov"}, "pytest", "bash: pytest: command not found", "python3 -m pip install pytest"},
		{files{"venv/bin/python": ""}, "python -m a", "python: No module named a", "./venv/bin/python -m ensurepip && ./venv/bin/python -m pip install a"},
		{files{".venv/pyvenv.cfg": "home = /bin\nuv = 0.9.0\n"}, "python a.py", noYAML, "uv pip install --python ./.venv PyYAML"},
		{files{"uv.lock": ""}, "pytest", "zsh: command not found: pytest", "uv sync"},
		{files{"my api/Pipfile": ""}, "cd 'my api' && python a.py", noYAML, "cd 'my api' && pipenv install"},
		{nil, "pip install a", "error: externally-managed-environment", "python3 -m venv .venv"},
		{nil, "python a.py", "No module named 'os.nope'; 'os' is not a package", "Check the name, and the version of os,"},
		{nil, "python a.py", "No module named '_ssl'", "Install that part of Python"},
		{files{"src/app/__init__.py": ""}, "pytest", "No module named 'app'", "Set PYTHONPATH"},
		{files{"api/bun.lock": ""}, "cd api && npm test", "", "cd api && bun run test"},
		{files{"pnpm-lock.yaml": ""}, "npm run test -w api", "", "Write the command for pnpm"},
		{files{"pnpm-lock.yaml": ""}, "yarn test", "bash: yarn: command not found", "Write the command for pnpm"},
		{files{"pnpm-lock.yaml": ""}, "npm install -g a", "", ""},
		{nil, "npm test", "npm error enoent Could not read package.json", "Set options.cwd"},
		{nil, "tsc", "error TS2307: Cannot find module '@/lib/a'", "Check the path @/lib/a"},
		{files{tasks.Manifest: `{"devDependencies": {"vite": "1"}}`}, "vite", "bash: vite: command not found", "npm install"},
		{nil, "x", "user 7: not found", ""},
		{nil, "x", "SLEEPERMODE failed", ""},
		{nil, "git pull", "git@example.com: Permission denied (publickey).", "Ask the user to load an ssh key"},
		{files{"a/data": ""}, "cp b a/data", "cp: a/data: Permission denied", "Check the owner"},
		{files{"yarn.lock": ""}, "node a", "Error: Cannot find module '@a/b/c'", "yarn add @a/b"},
		{files{tasks.Manifest: `{"dependencies": {"b": "1"}}`}, "node a", "Cannot find package 'b' imported from", "npm install"},
		{nil, "node a", "Cannot find module './b'", "Check the path ./b"},
		{files{tasks.Manifest: `{"devDependencies": {"vite": "1"}}`}, "npm start", "sh: 1: vite: not found", "npm install"},
		{files{"node_modules/.bin/tsc": ""}, "tsc", "zsh: command not found: tsc", "Call it as ./node_modules/.bin/tsc"},
		{nil, "x", "'x' is not recognized as an internal or external command", "Install x,"},
		{nil, "x", "Error: EACCES: permission denied, open '/etc/x'", "Check the owner"},
	} {
		p, err := plan(c.command, builtinTable(), nil, Options{}, shell.Target{Kind: shell.Bash, Cwd: tree(t, c.project)})
		must(t, err)
		got := p.Suggest(1, c.output).Try
		if advice := c.want != "" && unicode.IsUpper(rune(c.want[0])); got != c.want && (!advice || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s in %v: got %q, want %q", c.command, c.project, got, c.want)
		}
	}
}

func TestSuggestionsKeepTheArgs(t *testing.T) {
	dir := tree(t, files{"pnpm-lock.yaml": ""})
	for _, c := range []struct {
		kind    shell.Kind
		command string
		args    []string
		want    string
	}{
		{shell.Bash, "npm install", []string{"-D", "left-pad"}, "pnpm add -D left-pad"},
		{shell.Bash, "npm run", []string{"test", "--", "--watch", "$(a b)"}, "pnpm run test --watch '$(a b)'"},
		{shell.Bash, "npm ci && node a.js", []string{"b c"}, "pnpm install --frozen-lockfile && node a.js 'b c'"},
		{shell.WindowsPS, "npm i && npm test", []string{"--", "--watch"}, "pnpm install; if ($?) { pnpm run test --watch }"},
	} {
		p, err := plan(c.command, nil, c.args, Options{}, shell.Target{Kind: c.kind, Cwd: dir})
		must(t, err)
		if got := p.Suggest(1, "").Try; got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.command, c.args, got, c.want)
		}
	}
}

func TestASuggestionNamesItsFolder(t *testing.T) {
	dir := tree(t, files{"api/bun.lock": ""})
	p, err := plan("npm ci", nil, nil, Options{Cwd: "api"}, shell.Target{Kind: shell.Bash, Cwd: dir})
	must(t, err)
	if why := p.Suggest(1, "").Why; !strings.Contains(why, filepath.Join(dir, "api")) {
		t.Errorf("got %q", why)
	}
}

func TestSuggestionsFromRealFailures(t *testing.T) {
	for _, kind := range []shell.Kind{shell.Bash, shell.Zsh, shell.POSIX, shell.Fish} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			dir := tree(t, files{"go.sh": "echo ran", "sub/go.sh": "echo ran", "in ner.sh": "echo ran"})
			suggest := func(command string) string {
				p, err := plan(command, nil, nil, Options{}, shell.Target{Kind: kind, Cwd: dir})
				must(t, err)
				_, errs, exit := runIn(t, kind, dir, filepath.Join(dir, "bin"), p.Line)
				return p.Suggest(exit, errs).Try
			}
			if got := suggest("no-such-tool x"); !strings.HasPrefix(got, "Install no-such-tool,") {
				t.Errorf("got %q", got)
			}
			if got := suggest("./none.sh"); !strings.HasPrefix(got, "Check the path ./none.sh ") {
				t.Errorf("got %q", got)
			}
			for _, command := range []string{"./go.sh", "cd sub && ./go.sh", `sh -c '"./in ner.sh"'`} {
				if out, errs, _ := runIn(t, shell.Bash, dir, "", "("+suggest(command)+") && "+command); out != "ran\n" {
					t.Errorf("the suggestion for %s did not help: %s", command, errs)
				}
			}
		})
	}
}
