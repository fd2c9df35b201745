package commands

import (
	"regexp"
	"slices"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/internal/files/textfile"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/internal/python"
	"termbridge/scripts/tasks"
)

// A projectKind says what the built-in keys mean where the project declares no script or task of their name.
type projectKind struct {
	is                        func(folder.Folder) bool
	install, run, test, build lineRule
	ownVenv                   bool
}

// projectKinds is the one table of built-in commands. In a folder of several kinds, the first that has a key gives it.
func projectKinds() []projectKind {
	marked := func(patterns ...string) func(folder.Folder) bool {
		return func(f folder.Folder) bool { return f.Has(patterns...) }
	}
	managedBy := func(manager string, build lineRule) projectKind {
		inside := always(manager + " run")
		return projectKind{
			is: func(f folder.Folder) bool { return python.IsProject(f) && python.Manager(f) == manager }, ownVenv: true,
			install: always(pythonInstall(manager)), run: through(inside, pythonRun), test: through(inside, pythonTest), build: build,
		}
	}
	maven, gradle := wrapper("mvn", "mvnw", "mvnw.cmd"), wrapper("gradle", "gradlew", "gradlew.bat")
	const gradleBuild = "build.gradle*"
	return []projectKind{
		{
			is:      func(f folder.Folder) bool { return tasks.ManifestIn(f.Dir) != "" || f.Has(tasks.PnpmWorkspace) },
			install: nodeInstall,
			run:     nodeDefault(tasks.Npm, ifExists("start", "server.js")),
			test:    nodeDefault(tasks.Bun, always("test")),
		},
		{
			is:      marked("deno.json", "deno.jsonc", "deno.lock"),
			install: always("deno install"),
			run:     either(ifExists("deno run main.ts", "main.ts"), ifExists("deno run main.js", "main.js")),
			test:    always("deno test"),
		},
		managedBy("uv", ifExists("uv build", python.Manifest)),
		managedBy("poetry", always("poetry build")),
		managedBy("pdm", always("pdm build")),
		managedBy("pipenv", nil),
		{
			is:      func(f folder.Folder) bool { return python.IsProject(f) && python.Manager(f) == "" },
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
func nodeInstall(s projectFolder) string {
	if tasks.KnownManager(s.Dir) == "" && s.Has("deno.lock") {
		return ""
	}
	return tasks.ManagerFor(s.Dir).ProgramIn(s.target) + " install"
}

// nodeDefault is for a command that one manager has even without a script.
func nodeDefault(m tasks.Manager, rest lineRule) lineRule {
	return func(s projectFolder) string {
		if tasks.ManagerFor(s.Dir) != m {
			return ""
		}
		return through(always(m.ProgramIn(s.target)), rest)(s)
	}
}

func cargoRun(s projectFolder) string {
	if folder.Exists(s.Dir, "src", "main.rs") || folder.Exists(s.Dir, "src", "bin") || s.Mentions("[[bin]]", "Cargo.toml") || s.Mentions("[workspace]", "Cargo.toml") {
		return "cargo run -- {args}"
	}
	return ""
}

// goRun runs the module's root if that is a program, or else its only one under cmd.
func goRun(s projectFolder) string {
	isMain, ignored := regexp.MustCompile(`(?m)^package main\b`), regexp.MustCompile(`(?m)^//go:build (ignore|tools)`)
	isProgram := func(f folder.Folder) bool {
		return slices.ContainsFunc(f.Matching("*.go"), func(name string) bool {
			text, _ := textfile.Read(f.Path(name)) // an unreadable file is no program
			return isMain.Match(text) && !ignored.Match(text) && !strings.HasSuffix(name, "_test.go")
		})
	}
	if isProgram(s.Folder) {
		return "go run ."
	}
	programs := slices.DeleteFunc(folder.Open(s.Path("cmd")).Names, func(name string) bool { return !isProgram(folder.Open(s.Path("cmd", name))) })
	if len(programs) == 1 {
		return "go run " + shell.Quote(s.target.Kind, "./cmd/"+programs[0])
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
func pythonPackage(line string) lineRule {
	return either(ifExists(line, "setup.py"), ifMentions(line, "[project]", python.Manifest), ifMentions(line, "[build-system]", python.Manifest))
}

func pythonMain(s projectFolder) string {
	return either(ifExists("python manage.py runserver", "manage.py"), ifExists("python main.py", "main.py"), ifExists("python app.py", "app.py"))(s)
}

// pythonRun prefers the project's one entry point, which its manager has installed.
func pythonRun(s projectFolder) string {
	root, _ := datafile.Read(s.Path(python.Manifest)) // the manager reports a broken one
	entries := slices.Concat(root.Get("project", "scripts").Members(), root.Get("tool", "poetry", "scripts").Members())
	if len(entries) == 1 && tasks.IsPlain(entries[0].Name) && !strings.HasPrefix(entries[0].Name, "-") {
		return shell.Quote(s.target.Kind, entries[0].Name)
	}
	return pythonMain(s)
}

// pythonTest chooses unittest only where it would find every test. Before Python 3.12 it passes when it finds none.
func pythonTest(s projectFolder) string {
	pytest := "pytest"
	if python.Manager(s.Folder) == "" {
		pytest = "python -m pytest" // which works where pytest's own program is not on PATH
	}
	if s.Has("pytest.ini", "conftest.py") || s.Mentions("pytest", python.Files...) {
		return pytest
	}
	if s.Has("manage.py") {
		return "python manage.py test"
	}
	var lines []string
	for _, dir := range []string{".", "tests", "test"} {
		f := folder.Open(s.Path(dir))
		switch {
		case !f.Has("test*.py", "*_test.py"):
		case !onlyUnittest(f, dir != "."):
			return pytest
		case dir == "." || f.Has("__init__.py"):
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
func onlyUnittest(f folder.Folder, checkSubfolders bool) bool {
	for _, name := range f.Names {
		sub := f.Path(name)
		if checkSubfolders && !folder.Exists(sub, "__init__.py") && folder.Open(sub).Has("test*.py") {
			return false
		}
	}
	return !f.Has("*_test.py", "conftest.py") && !slices.ContainsFunc(f.Matching("test*.py"), func(name string) bool {
		return !f.Mentions("TestCase", name) || f.Mentions("pytest", name) || f.Mentions("\ndef test", name)
	})
}
