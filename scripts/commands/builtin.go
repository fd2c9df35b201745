package commands

import (
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/internal/python"
	"termbridge/scripts/tasks"
)

// builtinKeys are the commands that a project has without storing any.
var builtinKeys = []string{"install", "run", "test", "build"}

// scriptNames are the names under which a project may declare each of them, the likeliest first.
var scriptNames = map[string][]string{"install": {"install"}, "run": {"start", "run", "dev"}, "test": {"test"}, "build": {"build"}}

// A projectFolder is the folder of the nearest project, with the scripts and tasks that are declared in it.
type projectFolder struct {
	folder.Folder
	target   shell.Target
	kinds    []projectKind
	files    []tasks.Package
	problems []error
}

// projectAt finds the nearest project at or above dir. The search ends there even if a key means
// nothing in it: the tests of the project around it are not its tests.
func projectAt(dir string, t shell.Target) projectFolder {
	var nearest, looseTests projectFolder
	for at := range folder.Upward(dir) {
		s := openProjectFolder(at, t)
		if looseTests.Dir == "" && s.kinds == nil && s.hasPythonTests() {
			looseTests = s
		}
		if s.kinds != nil || s.files != nil || s.problems != nil {
			nearest = s
			break
		}
	}
	// Python needs no manifest. Its tests mark a project, unless the one around them may run them.
	tasksAround := nearest.Dir != "" && nearest.Dir != looseTests.Dir && nearest.kinds == nil
	mayRunThem := python.IsProject(nearest.Folder) || tasksAround || nearest.Dir == looseTests.Dir && nearest.problems != nil
	if looseTests.Dir == "" || mayRunThem {
		return nearest
	}
	looseTests.kinds = []projectKind{{run: pythonMain, test: pythonTest}}
	return looseTests
}

func (s projectFolder) hasPythonTests() bool {
	return s.Has("test_*.py") || folder.Open(s.Path("tests")).Has("test_*.py")
}

func openProjectFolder(dir string, t shell.Target) projectFolder {
	s := projectFolder{Folder: folder.Open(dir), target: t}
	for _, kind := range projectKinds() {
		if kind.is(s.Folder) {
			s.kinds = append(s.kinds, kind)
		}
	}
	s.files, s.problems = tasks.Above([]string{dir})
	if path := tasks.ManifestIn(dir); path != "" {
		p, err := tasks.ReadPackage(path)
		if err != nil {
			s.problems = append([]error{err}, s.problems...)
		} else {
			s.files = append([]tasks.Package{p}, s.files...)
		}
	}
	return s
}

// command prefers what the project declares to its language's default. install is the other way
// round: as a script it is one of npm's hooks, and as a target it mostly installs the program itself.
func (s projectFolder) command(key string) (command, bool) {
	sources := []func(string) command{s.declared, s.conventional}
	if key == "install" {
		slices.Reverse(sources)
	}
	for _, source := range sources {
		if c := source(key); c.line != "" {
			c.dir = s.Dir
			return c, true
		}
	}
	return command{}, false
}

func (s projectFolder) declared(key string) command {
	for _, file := range s.files {
		for _, name := range scriptNames[key] {
			if script, ok := file.Script(name); ok {
				return s.scriptCommand(script)
			}
		}
	}
	return command{}
}

func (s projectFolder) scriptCommand(script tasks.Script) command {
	program, words, err := script.Call(nil, s.target)
	if err != nil {
		return command{}
	}
	// npm, pnpm and yarn have these two as commands of their own, but `bun test` is bun's test runner.
	isShort := script.Runner == tasks.NodeRunner && program != tasks.Bun.Program() && (script.Name == "test" || script.Name == "start")
	shown := words
	if isShort {
		shown = words[1:]
	}
	line := program
	for _, word := range shown {
		line += " " + shell.Quote(s.target.Kind, word)
	}
	return command{line: line, withArgs: func(args []string) (string, []string, error) {
		if script.Runner == tasks.NodeRunner && args[0] == "--" { // callers who know npm write this themselves
			args = args[1:]
		}
		if isShort && program == tasks.Pnpm.Program() { // which reads the flags after its short form
			line = program + " run " + script.Name
		}
		_, all, err := script.Call(args, s.target)
		if err != nil {
			return "", nil, err
		}
		return line, all[len(words):], nil
	}}
}

func (s projectFolder) conventional(key string) command {
	for _, kind := range s.kinds {
		rule := map[string]lineRule{"install": kind.install, "run": kind.run, "test": kind.test, "build": kind.build}[key]
		if rule == nil {
			continue
		}
		if line := rule(s); line != "" {
			c := withPlaceholder(line)
			c.ownVenv = kind.ownVenv
			return c
		}
	}
	return command{}
}

// withPlaceholder reads a line of the table, in which {args} marks a place other than the end.
func withPlaceholder(line string) command {
	before, after, _ := strings.Cut(line, " {args}")
	bare := strings.TrimSuffix(before, " --")
	return command{line: bare + after, withArgs: func(args []string) (string, []string, error) {
		if bare != before && !slices.Contains(args, "--") {
			args = append([]string{"--"}, args...)
		}
		return bare, slices.Concat(args, strings.Fields(after)), nil
	}}
}

// A lineRule gives the line for one key in one kind of project, or "" if the key means nothing there.
type lineRule func(projectFolder) string

func always(line string) lineRule { return func(projectFolder) string { return line } }

// ifExists gives a line if one of these files is there.
func ifExists(line string, patterns ...string) lineRule {
	return func(s projectFolder) string {
		if s.Has(patterns...) {
			return line
		}
		return ""
	}
}

// ifMentions gives a line if one of these files mentions a text.
func ifMentions(line, text string, patterns ...string) lineRule {
	return func(s projectFolder) string {
		if s.Mentions(text, patterns...) {
			return line
		}
		return ""
	}
}

// either gives the line of the first rule that has one.
func either(rules ...lineRule) lineRule {
	return func(s projectFolder) string {
		for _, c := range rules {
			if line := c(s); line != "" {
				return line
			}
		}
		return ""
	}
}

// through puts a program before a rule's line.
func through(program, rest lineRule) lineRule {
	return func(s projectFolder) string {
		if line := rest(s); line != "" {
			return program(s) + " " + line
		}
		return ""
	}
}

// wrapper gives the project's own copy of a build tool, here or in a module above, or else the tool.
func wrapper(tool, script, windowsScript string) lineRule {
	return func(s projectFolder) string {
		name := script
		if s.target.WindowsNative() {
			name = windowsScript
		}
		for dir := range folder.Upward(s.Dir) {
			if folder.Exists(dir, name) {
				return s.target.LocalProgram(s.Dir, filepath.Join(dir, name))
			}
		}
		return tool
	}
}
