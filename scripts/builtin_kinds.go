package scripts

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/internal/files/textfile"
	"termbridge/internal/shell"
)

// A projectKind says what the built-in keys mean where the project declares no script or task of their name.
type projectKind struct {
	is                        func(folder) bool
	install, run, test, build cell
	ownVenv                   bool
}

// projectKinds is the one table of built-in commands. In a folder of several kinds, the first that has a key gives it.
func projectKinds() []projectKind {
	marked := func(patterns ...string) func(folder) bool {
		return func(f folder) bool { return f.has(patterns...) }
	}
	python := func(manager string, build cell) projectKind {
		inside := always(manager + " run")
		return projectKind{
			is: func(f folder) bool { return isPython(f) && pythonManagerOf(f) == manager }, ownVenv: true,
			install: always(pythonInstall(manager)), run: through(inside, pythonRun), test: through(inside, pythonTest), build: build,
		}
	}
	maven, gradle := wrapper("mvn", "mvnw", "mvnw.cmd"), wrapper("gradle", "gradlew", "gradlew.bat")
	const gradleBuild = "build.gradle*"
	return []projectKind{
		{
			is:      func(f folder) bool { return manifestIn(f.dir) != "" || f.has(pnpmWorkspace) },
			install: nodeInstall,
			run:     nodeDefault(npm, ifExists("start", "server.js")),
			test:    nodeDefault(bun, always("test")),
		},
		{
			is:      marked("deno.json", "deno.jsonc", "deno.lock"),
			install: always("deno install"),
			run:     either(ifExists("deno run main.ts", "main.ts"), ifExists("deno run main.js", "main.js")),
			test:    always("deno test"),
		},
		python("uv", ifExists("uv build", pyproject)),
		python("poetry", always("poetry build")),
		python("pdm", always("pdm build")),
		python("pipenv", nil),
		{
			is:      func(f folder) bool { return isPython(f) && pythonManagerOf(f) == "" },
			install: either(ifExists("pip install -r requirements.txt", "requirements.txt"), pythonPackage("pip install -e .")),
			run:     pythonMain,
			test:    pythonTest,
			build:   pythonPackage("python -m build"),
		},
		{
			is:      marked("Cargo.toml"),
			install: always("cargo fetch"),
			run:     cargoRun,
			test:    always("cargo test"),
			build:   always("cargo build"),
		},
		{
			is:      marked("go.mod"),
			install: always("go mod download"),
			run:     goRun,
			test:    always("go test ./..."),
			build:   always("go build {args} ./..."),
		},
		{
			is:      marked("composer.json"),
			install: always("composer install"),
			run:     ifExists("php artisan serve", "artisan"),
			test:    ifExists("composer exec -- phpunit", "phpunit.xml*", "phpunit.dist.xml"),
		},
		{
			is:      marked("pom.xml"),
			install: through(maven, always("dependency:resolve")),
			run: through(maven, either(ifMentions("spring-boot:run", "spring-boot-maven-plugin", "pom.xml"),
				ifMentions("quarkus:dev", "quarkus-maven-plugin", "pom.xml"))),
			test:  through(maven, always("test")),
			build: through(maven, always("package")),
		},
		{
			is:      marked(gradleBuild, "settings.gradle*"),
			install: through(gradle, always("dependencies")),
			run:     through(gradle, either(ifMentions("bootRun", "org.springframework.boot", gradleBuild), ifMentions("run", "mainClass", gradleBuild))),
			test:    through(gradle, always("test")),
			build:   through(gradle, always("build")),
		},
		// These have no built-in commands, but must not get those of a project around them.
		{is: marked(strings.Fields(`go.work Gemfile mix.exs rebar.config build.sbt project.clj deps.edn pubspec.yaml Package.swift *.xcodeproj
			*.csproj *.fsproj *.sln build.zig meson.build CMakeLists.txt configure.ac stack.yaml *.cabal dune-project Project.toml`)...)},
	}
}

// nodeInstall leaves a package.json to deno where only deno has locked it.
func nodeInstall(s site) string {
	if knownManager(s.dir) == "" && s.has("deno.lock") {
		return ""
	}
	return managerFor(s.dir).programIn(s.target) + " install"
}

// nodeDefault is for a command that one manager has even without a script.
func nodeDefault(m manager, rest cell) cell {
	return func(s site) string {
		if managerFor(s.dir) != m {
			return ""
		}
		return through(always(m.programIn(s.target)), rest)(s)
	}
}

func cargoRun(s site) string {
	if exists(s.dir, "src", "main.rs") || exists(s.dir, "src", "bin") || s.mentions("[[bin]]", "Cargo.toml") || s.mentions("[workspace]", "Cargo.toml") {
		return "cargo run -- {args}"
	}
	return ""
}

// goRun runs the module's root if that is a program, or else its only one under cmd.
func goRun(s site) string {
	isMain, ignored := regexp.MustCompile(`(?m)^package main\b`), regexp.MustCompile(`(?m)^//go:build (ignore|tools)`)
	isProgram := func(f folder) bool {
		return slices.ContainsFunc(f.matching("*.go"), func(name string) bool {
			text, _ := textfile.Read(f.path(name)) // an unreadable file is no program
			return isMain.Match(text) && !ignored.Match(text) && !strings.HasSuffix(name, "_test.go")
		})
	}
	if isProgram(s.folder) {
		return "go run ."
	}
	programs := slices.DeleteFunc(openFolder(s.path("cmd")).names, func(name string) bool { return !isProgram(openFolder(s.path("cmd", name))) })
	if len(programs) == 1 {
		return "go run " + shell.Quote(s.target.Kind, "./cmd/"+programs[0])
	}
	return ""
}

// pythonFiles are those that make a folder a Python project, and name what it depends on.
var pythonFiles = strings.Fields("pyproject.toml setup.py setup.cfg requirements*.txt Pipfile pytest.ini tox.ini manage.py")

func isPython(f folder) bool {
	return f.has(pythonFiles...) || f.has("uv.lock", "poetry.lock", "pdm.lock", "environment.y*ml")
}

// pythonManagerOf returns uv, poetry, pdm or pipenv, or "" for a project that has only pip.
func pythonManagerOf(f folder) string {
	for _, m := range []string{"uv", "poetry", "pdm"} {
		if f.has(m + ".lock") {
			return m
		}
	}
	// pdm's build back end has tables under tool.pdm too, in projects that do not use pdm.
	for _, table := range []string{"poetry]", "poetry.", "uv]", "uv.", "pdm]", "pdm.scripts", "pdm.dev-dependencies"} {
		if f.mentions("[tool."+table, pyproject) {
			return table[:strings.IndexAny(table, "].")]
		}
	}
	if f.has("Pipfile") {
		return "pipenv"
	}
	for dir := range upward(f.dir) {
		if f.has(pyproject) && holds(filepath.Join(dir, pyproject), "[tool.uv.workspace]") {
			return "uv"
		}
	}
	return ""
}

func pythonInstall(manager string) string {
	if manager == "uv" {
		return "uv sync"
	}
	return manager + " install"
}

// pythonPackage gives a line only where the project is a package, and not just a home for its tools' settings.
func pythonPackage(line string) cell {
	return either(ifExists(line, "setup.py"), ifMentions(line, "[project]", pyproject), ifMentions(line, "[build-system]", pyproject))
}

func pythonMain(s site) string {
	return either(ifExists("python manage.py runserver", "manage.py"), ifExists("python main.py", "main.py"), ifExists("python app.py", "app.py"))(s)
}

// pythonRun prefers the project's one entry point, which its manager has installed.
func pythonRun(s site) string {
	root, _ := datafile.Read(s.path(pyproject)) // the manager reports a broken one
	entries := slices.Concat(root.Get("project", "scripts").Members(), root.Get("tool", "poetry", "scripts").Members())
	if len(entries) == 1 && isPlain(entries[0].Name) && !strings.HasPrefix(entries[0].Name, "-") {
		return shell.Quote(s.target.Kind, entries[0].Name)
	}
	return pythonMain(s)
}

// pythonTest chooses unittest only where it would find every test. Before Python 3.12 it passes when it finds none.
func pythonTest(s site) string {
	pytest := "pytest"
	if pythonManagerOf(s.folder) == "" {
		pytest = "python -m pytest" // which works where pytest's own program is not on PATH
	}
	if s.has("pytest.ini", "conftest.py") || s.mentions("pytest", pythonFiles...) {
		return pytest
	}
	if s.has("manage.py") {
		return "python manage.py test"
	}
	var lines []string
	for _, dir := range []string{".", "tests", "test"} {
		f := openFolder(s.path(dir))
		switch {
		case !f.has("test*.py", "*_test.py"):
		case !onlyUnittest(f, dir != "."):
			return pytest
		case dir == "." || f.has("__init__.py"):
			lines = append(lines, "python -m unittest")
		default:
			lines = append(lines, "python -m unittest discover -s "+dir)
		}
	}
	if len(slices.Compact(lines)) == 1 {
		return lines[0]
	}
	return pytest
}

// onlyUnittest reports whether a folder's tests are all of the kind, and in the place, that unittest finds.
func onlyUnittest(f folder, checkSubfolders bool) bool {
	for _, name := range f.names {
		sub := f.path(name)
		if checkSubfolders && !exists(sub, "__init__.py") && openFolder(sub).has("test*.py") {
			return false
		}
	}
	return !f.has("*_test.py", "conftest.py") && !slices.ContainsFunc(f.matching("test*.py"), func(name string) bool {
		return !f.mentions("TestCase", name) || f.mentions("pytest", name) || f.mentions("\ndef test", name)
	})
}
