package commands

import (
	"errors"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/internal/python"
	"termbridge/scripts/tasks"
)

// inMonorepo puts a project in app/, under a package.json whose commands it must not get.
func inMonorepo(t *testing.T, project files) (root, app string) {
	t.Helper()
	root = tree(t, files{tasks.Manifest: `{"scripts": {"start": "outer", "test": "outer", "build": "outer"}}`, "app/deep/file": ""})
	for name, text := range project {
		put(t, filepath.Join(root, "app"), name, text)
	}
	return root, filepath.Join(root, "app")
}

func TestBuiltInCommands(t *testing.T) {
	unixOnly(t)
	node := func(more files) files {
		more[tasks.Manifest] = `{"scripts": {"start": "x", "test": "x", "build": "x", "install": "hook"}}`
		return more
	}
	const unit = "import unittest\nclass T(unittest.TestCase): pass"
	for _, c := range []struct {
		project files
		want    string // install, run, test and build
	}{
		{node(files{"Makefile": "test:"}), "npm install|npm start|npm test|npm run build"},
		{node(files{"pnpm-lock.yaml": ""}), "pnpm install|pnpm start|pnpm test|pnpm run build"},
		{node(files{"yarn.lock": ""}), "yarn install|yarn start|yarn test|yarn run build"},
		{node(files{"bun.lock": ""}), "bun install|bun run start|bun run test|bun run build"},
		{files{tasks.Manifest: `{"scripts": {"dev": "x"}}`}, "npm install|npm run dev||"},
		{files{tasks.Manifest: "{}", "server.js": ""}, "npm install|npm start||"},
		{files{tasks.Manifest: "{}", "bun.lock": ""}, "bun install||bun test|"},
		{files{tasks.Manifest: "{}", "deno.lock": "", "main.ts": ""}, "deno install|deno run main.ts|deno test|"},
		{files{"deno.json": `{"tasks": {"start": "x", "test": "x", "build": "x"}}`}, "deno install|deno task start|deno task test|deno task build"},
		{files{python.Manifest: "[project.scripts]\napp = 'a:b'", "uv.lock": ""}, "uv sync|uv run app|uv run pytest|uv build"},
		{files{python.Manifest: "", "../pyproject.toml": "[tool.uv.workspace]"}, "uv sync||uv run pytest|uv build"},
		{files{python.Manifest: "[tool.poetry]", "main.py": ""}, "poetry install|poetry run python main.py|poetry run pytest|poetry build"},
		{files{python.Manifest: "[tool.pdm.scripts]\ntest = 'x'"}, "pdm install||pdm run test|pdm build"},
		{files{"Pipfile": "", "test_a.py": unit}, "pipenv install||pipenv run python -m unittest|"},
		{files{python.Manifest: "[project]\n[tool.pdm.build]\n[tool.uvicorn]"}, "pip install -e .||python -m pytest|python -m build"},
		{files{"requirements.txt": "", "tests/test_a.py": unit}, "pip install -r requirements.txt||python -m unittest discover -s tests|"},
		{files{"requirements.txt": "", "tests/test_a.py": unit, "tests/test_b.py": "def test_b(): pass"}, "pip install -r requirements.txt||python -m pytest|"},
		{files{"requirements.txt": "pytest", "test_a.py": unit}, "pip install -r requirements.txt||python -m pytest|"},
		{files{"tests/test_a.py": ""}, "||python -m pytest|"},
		{files{"Makefile": "build:", "test_a.py": unit}, "||python -m unittest|make build"},
		{files{"Makefile": "test:", "test_a.py": unit}, "||make test|"},
		{files{"uv.lock": "", "deep/test_a.py": ""}, "uv sync||uv run pytest|"},
		{files{tasks.PnpmWorkspace: ""}, "pnpm install|||"},
		{files{"manage.py": ""}, "|python manage.py runserver|python manage.py test|"},
		{files{tasks.Manifest: "{}", "setup.py": ""}, "npm install||python -m pytest|python -m build"},
		{files{"Cargo.toml": "", "src/main.rs": ""}, "cargo fetch|cargo run|cargo test|cargo build"},
		{files{"Cargo.toml": "", "src/lib.rs": ""}, "cargo fetch||cargo test|cargo build"},
		{files{"go.mod": "", "a.go": "package main"}, "go mod download|go run .|go test ./...|go build ./..."},
		{files{"go.mod": "", "a.go": "package a", "cmd/b/b.go": "package main"}, "go mod download|go run ./cmd/b|go test ./...|go build ./..."},
		{files{"go.mod": "", "Makefile": "install:\ntest:"}, "go mod download||make test|go build ./..."},
		{files{"composer.json": `{"scripts": {"test": "x"}}`}, "composer install||composer run-script test|"},
		{files{"composer.json": `{"scripts": []}`, "phpunit.xml.dist": ""}, "composer install||composer exec -- phpunit|"},
		{files{"pom.xml": ""}, "mvn dependency:resolve||mvn test|mvn package"},
		{files{"pom.xml": "spring-boot-maven-plugin", "../mvnw": ""}, "../mvnw dependency:resolve|../mvnw spring-boot:run|../mvnw test|../mvnw package"},
		{files{"build.gradle.kts": "mainClass", "gradlew": ""}, "./gradlew dependencies|./gradlew run|./gradlew test|./gradlew build"},
		{files{"settings.gradle": ""}, "gradle dependencies||gradle test|gradle build"},
		{files{"Makefile": "install:\nrun:\nother:"}, "make install|make run||"},
		{files{"justfile": "test:\n", "Taskfile.yml": "version: 3\ntasks: {build: x}"}, "||just test|task build"},
		{files{"Gemfile": ""}, "|||"},
		{files{"mise.toml": "[tools]"}, "npm install|npm start|npm test|npm run build"},
	} {
		root, app := inMonorepo(t, c.project)
		menu, err := Config{Own: root}.Menu("default", shell.Target{Cwd: filepath.Join(app, "deep")})
		must(t, err)
		lines := map[string]string{}
		for _, command := range menu.Commands {
			lines[command.Key] = command.Line
		}
		if got := lines["install"] + "|" + lines["run"] + "|" + lines["test"] + "|" + lines["build"]; got != c.want || menu.Notes != nil {
			t.Errorf("%v:\ngot  %s %v\nwant %s", c.project, got, menu.Notes, c.want)
		}
	}
}

func TestPlansOfBuiltInAndStoredCommands(t *testing.T) {
	unixOnly(t)
	npmTest, uvVenv := files{tasks.Manifest: `{"scripts": {"test": "x"}}`}, files{".venv/pyvenv.cfg": "home = x\nuv = 0.1\n", ".venv/bin/python": ""}
	const stored = "src/" + commandsFile
	with := func(project files, name, text string) files {
		project = maps.Clone(project)
		project[name] = text
		return project
	}
	for _, c := range []struct {
		project   files
		key, args string
		want      string
	}{
		{npmTest, "test", "--watch", "npm test -- --watch"},
		{npmTest, "test", "-- --watch", "npm test -- --watch"},
		{npmTest, "test", "--", "npm test"},
		{with(npmTest, "pnpm-lock.yaml", ""), "test", "-- --watch", "pnpm run test --watch"},
		{files{"go.mod": ""}, "build", "-race", "go build -race ./..."},
		{files{"Cargo.toml": "[[bin]]"}, "run", "-v", "cargo run -- -v"},
		{files{"Cargo.toml": "[[bin]]"}, "run", "--release -- -v", "cargo run --release -- -v"},
		{files{"Makefile": "test:"}, "test", "clean", "only NAME=value"},
		{files{"Makefile": "lint:", "go.mod": ""}, "run", "", "its keys are [install, test, build]"},
		{files{"Makefile": "lint:"}, "test", "", "make [lint]"},
		{files{tasks.Manifest: "{\n,"}, "test", "", "package.json: line 2"},
		{files{"pnpm-lock.yaml": "", tasks.Manifest: "{}", stored: `{"default": {"test": "npm test"}}`}, "test", "-x", "npm test -x"},
		{with(uvVenv, "requirements.txt", ""), "install", "", "uv pip install -r requirements.txt"},
		{with(uvVenv, stored, `{"x": {"a": "pip3 list && echo pip; pip install"}}`), "a", "b", "uv pip list && echo pip; uv pip install b"},
		{files{"uv.lock": "", stored: `{"x": {"a": "pip list"}}`}, "a", "", "uv pip list"},
		{files{".venv/bin/python": "", stored: `{"x": {"a": "pip list"}}`}, "a", "", "python -m pip list"},
		{with(with(uvVenv, ".venv/bin/pip", ""), "requirements.txt", ""), "install", "", "pip install -r requirements.txt"},
	} {
		root, app := inMonorepo(t, c.project)
		p, err := Config{From: []string{app}, Own: root}.Plan("x", c.key, strings.Fields(c.args), Options{Cwd: "app"}, shell.Target{Kind: shell.Bash, Cwd: root})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && p.Resolved != c.want {
			t.Errorf("%v: got %q, %v; want %q", c.project, p.Resolved, err, c.want)
		}
	}
	empty := tree(t, nil)
	err := Config{Own: empty}.Check("x", "test", empty)
	if wantError(t, err, "No project was found"); !errors.Is(err, ErrNoCommand) {
		t.Errorf("got %v", err)
	}
}

func TestWrappersOnWindows(t *testing.T) {
	dir := tree(t, files{"build.gradle": "", "gradlew": "", "gradlew.bat": ""})
	for kind, want := range map[shell.Kind]string{shell.Cmd: `.\gradlew.bat test`, shell.WindowsPS: `.\gradlew.bat test`, shell.Bash: "./gradlew test"} {
		if p, err := (Config{Own: dir}).Plan("x", "test", nil, Options{}, shell.Target{Kind: kind, Cwd: dir, GOOS: "windows"}); err != nil || p.Plain != want {
			t.Errorf("%s: got %q, %v", kind, p.Plain, err)
		}
	}
}

func TestBuiltInCommandsWithRealPrograms(t *testing.T) {
	const failing = "import unittest\nclass T(unittest.TestCase):\n  def test_it(self): self.fail('inner ' + 'ran')"
	for name, c := range map[string]struct {
		program, setUp, key string
		project             files
		want                string
		exit                int
	}{
		"pip":  {"python3", "", "test", files{"requirements.txt": "", "tests/test_a.py": failing}, "inner ran", 1},
		"deno": {"deno", "", "test", files{"deno.json": "{}", "a_test.js": "Deno.test('a', () => { throw new Error('inner ' + 'ran') })"}, "inner ran", 1},
		"uv":   {"uv", "", "test", files{python.Manifest: "[project]\nname = 'a'\nversion = '1'\n[tool.uv]", "test_a.py": failing}, "inner ran", 1},
		"pip in uv": {
			"uv", "uv venv -q && ", "install", files{"requirements.txt": "", "bin/pip": "#!/bin/sh\nexit 9", "bin/pip3": "#!/bin/sh\nexit 9"}, "requirements.txt", 0,
		},
		"composer": {"composer", "", "test", files{"composer.json": `{"scripts": {"test": "echo inner' 'ran; exit 3"}}`}, "inner ran", 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, c.program)
			root, app := inMonorepo(t, c.project)
			runIn(t, shell.Bash, app, "", c.setUp+"true")
			p, err := Config{Own: root}.Plan("x", c.key, nil, Options{Cwd: "app/deep"}, shell.Target{Kind: shell.Bash, Cwd: root})
			must(t, err)
			out, errs, exit := runIn(t, shell.Bash, root, filepath.Join(app, "bin"), p.Line)
			if exit != c.exit || !strings.Contains(out+errs, c.want) || folder.Exists(root, "package-lock.json") {
				t.Errorf("%s: exit %d\n%s%s", p.Line, exit, out, errs)
			}
		})
	}
}
