package scripts

import (
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/shell"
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
		{files{"requirements.txt": "PyYAML", "venv/bin/python": ""}, "python a.py", noYAML, "./venv/bin/python -m pip install -r requirements.txt"},
		{files{"yarn.lock": ""}, "node a", "Error: Cannot find module '@a/b/c'", "yarn add @a/b"},
		{files{manifest: `{"dependencies": {"b": "1"}}`}, "node a", "Cannot find package 'b' imported from", "npm install"},
		{nil, "node a", "Cannot find module './b'", "Check the path ./b"},
		{files{manifest: `{"devDependencies": {"vite": "1"}}`}, "npm start", "sh: 1: vite: not found", "npm install"},
		{files{"node_modules/.bin/tsc": ""}, "tsc", "zsh: command not found: tsc", "Call it as ./node_modules/.bin/tsc"},
		{nil, "x", "'x' is not recognized as an internal or external command", "Install x,"},
		{nil, "x", "Error: EACCES: permission denied, open '/etc/x'", "Check the owner"},
	} {
		p, err := plan(c.command, builtinTable(), nil, Options{}, Target{Kind: shell.Bash, Cwd: tree(t, c.project)})
		must(t, err)
		got := p.Suggest(1, c.output).Try
		if advice := c.want != strings.ToLower(c.want); got != c.want && (!advice || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s in %v: got %q, want %q", c.command, c.project, got, c.want)
		}
	}
}

func TestSuggestionsFromRealFailures(t *testing.T) {
	for _, kind := range []shell.Kind{shell.Bash, shell.Zsh, shell.POSIX, shell.Fish} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			dir := tree(t, files{"go.sh": "echo ran"})
			suggest := func(command string) string {
				p, err := plan(command, nil, nil, Options{}, Target{Kind: kind, Cwd: dir})
				must(t, err)
				_, errs, exit := runIn(t, kind, dir, filepath.Join(dir, "bin"), p.Line)
				return p.Suggest(exit, errs).Try
			}
			if got := suggest("no-such-tool x"); !strings.HasPrefix(got, "Install no-such-tool,") {
				t.Errorf("got %q", got)
			}
			if out, errs, _ := runIn(t, shell.Bash, dir, "", suggest("./go.sh")+" && ./go.sh"); out != "ran\n" {
				t.Errorf("the suggestion did not help: %s", errs)
			}
		})
	}
}
