package tasks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"termbridge/internal/shell"
	"termbridge/internal/test/testenv"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/internal/python"
)

// sample makes a project of one runner's files in testdata, each saved through a function.
func sample(t *testing.T, runner string, save func(string) string) string {
	t.Helper()
	dir, source := tree(t, files{"show": "#!/bin/sh\nprintf GOT; printf '[%s]' \"$@\"; echo"}), os.DirFS(filepath.Join("testdata", runner))
	must(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(source, name)
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		if !strings.HasPrefix(text, "#!/bin/sh") {
			text = save(text)
		}
		put(t, dir, name, text)
		return err
	}))
	return dir
}

func asItIs(text string) string { return text }

// listing has a line for each script that needs no package.
func listing(t *testing.T, dir string) (lines []string, problems error) {
	t.Helper()
	project, err := OpenProject(dir, "")
	if err != nil {
		return nil, err
	}
	for _, file := range project.own() {
		for _, s := range file.Scripts {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s = %s # %s", s.Name, s.Command, s.Description), " # "))
		}
	}
	return lines, errors.Join(project.Problems...)
}

var sampleListings = map[string]string{
	"make": `docker/build = docker build . # Builds the image
		all = (runs $(BIN), test) # Builds and tests
		test = ./show $(WHAT) # Runs the tests, all of them
		clean = rm -f a b: c ... # Removes what was built
		app = touch $@
		fmt = go $@ # Checks the source
		vet = go $@ # Checks the source
		one = echo ci ... # A pair
		two = echo ci ... # A pair
		a.o = cc $<
		b.o = cc $<`,
	"just": `imported = echo imported # From another file
		tools::lint = echo lint # In a module
		test = ./show "$@" # Runs the tests (args: [args...])
		pasted = ./show {{flags}} # (args: [flags...])
		greet = ./show "{{ name }}" ... # Greets someone (args: [name] [other])
		quoted = ./show {{quote(word)}} # (args: word)
		option = ./show {{level}} # (args: [level])
		all = (runs test, pasted)
		system = echo unix`,
	"task": `test = ./show {{.CLI_ARGS}} # Runs the tests
		short = echo short
		steps = echo one ...
		merged = ./show "{{.CLI_ARGS}}" # From an anchor
		all = (runs test)
		docs:publish = echo publish # Publishes
		docs:serve = echo serve
		publish = echo publish # Publishes`,
	"mise": `short = echo short
		steps = echo one ...
		test = ./show # Runs the tests
		lint:all = (runs short)
		pasted = ./show "{{usage.word}}"
		variable = ./show "$usage_word"
		mine = echo mine
		db:migrate = ./mise-tasks/db/migrate.sh # Migrates`,
	"deno": `short = echo short
		test = ./show # Runs the tests
		all = (runs short, test)`,
	"composer": `test = ./show # Runs the tests
		all = @putenv A=1 ...
		deps = @composer --version
		open = ./show a;
		post-install-cmd = echo installed`,
	"pdm": `short = echo short
		test = ./show # Runs the tests
		pasted = ./show
		placed = ./show {args} | cat
		all = (runs test, pasted)`,
	"poe": `short = echo short
		all = (runs short, test)
		piped = ./show | cat
		again = test
		test = ./show # Runs the tests
		greet = ./show $name
		publish = docs:publish
		included = echo included`,
}

func TestTasksReadTheSameAsPeopleSaveThem(t *testing.T) {
	unixOnly(t)
	for runner, want := range sampleListings {
		for form, save := range map[string]func(string) string{
			"clean":       asItIs,
			"BOM":         func(text string) string { return "\ufeff" + text },
			"CRLF":        strings.NewReplacer("\n", "\r\n").Replace,
			"CR":          strings.NewReplacer("\n", "\r").Replace,
			"no last end": strings.TrimSpace,
			"UTF-16": func(text string) string {
				encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
				return encoded
			},
		} {
			dir := sample(t, runner, save)
			lines, err := listing(t, dir)
			if got := strings.Join(lines, "\n\t\t"); err != nil || got != want || folder.Exists(dir, "ran") {
				t.Errorf("%s, %s: %v; ran=%v; got\n\t\t%s", runner, form, err, folder.Exists(dir, "ran"), got)
			}
		}
	}
}

// sampleCalls are runs of the samples' tasks: the args arrive as they are, unless there is a refusal.
var sampleCalls = map[string][]struct {
	name    string
	args    []string
	refusal string
}{
	"make": {
		{"test", []string{"WHAT=a/b"}, ""}, {"test", []string{"clean"}, "only NAME=value"}, {"test", []string{"-n"}, "only NAME=value"},
		{"test", []string{"WHAT=$(shell id)"}, "only NAME=value"}, {"test", []string{"SHELL=id"}, "only NAME=value"},
	},
	"just": {
		{"t", awkwardArgs, ""}, {"pasted", []string{"-k", "a=b"}, ""}, {"quoted", []string{"it's $(id)"}, ""},
		{"pasted", []string{"a b"}, "args[0] as text"}, {"greet", []string{"a b"}, ""}, {"greet", []string{"$(id)"}, "args[0] as text"},
		{"quoted", []string{"a", "all"}, "at most"}, {"all", []string{"test"}, "no place for args"},
	},
	"task": {
		{"t", awkwardArgs, ""}, {"all", []string{"a b"}, ""}, {"merged", []string{"plain"}, ""}, {"merged", []string{"$(id)"}, "args[0] as text"},
		{"test", []string{"{{.RAN}}"}, "as text"}, {"short", []string{"a"}, "no place for args"},
	},
	"mise": {
		{"t", append([]string{"--help", ":::"}, awkwardArgs...), ""}, {"db:migrate", awkwardArgs, ""}, {"variable", []string{"$(id)"}, ""},
		{"pasted", []string{"a b"}, ""}, {"pasted", []string{"$(id)"}, "args[0] as text"}, {"lint:all", []string{"a"}, "no place for args"},
	},
	"deno": {
		{"test", []string{"--", "$(id)", "", "it's", `"q"`, "a  b", "*", "; id", `a\$b`, "a~b", "$HOME", "a\nb", "--cwd"}, ""},
		{"test", []string{`a\`, "; id"}, "as text"}, {"test", []string{`\"; id; "`}, "as text"}, {"test", []string{"~"}, "as text"},
		{"all", []string{"a"}, "no place for args"},
	},
	"composer": {
		{"all", append([]string{"--help"}, awkwardArgs...), ""}, {"deps", []string{"; id"}, "args[0] as text"}, {"open", []string{"id"}, "no place for args"},
	},
	"pdm": {
		{"test", []string{"--", "`id`", "", "it's", "a  b", "*", "~", "; id", `a\`, "--help"}, ""}, {"placed", awkwardArgs, ""},
		{"test", []string{"$HOME"}, "as text"}, {"pasted", []string{"; id"}, "args[0] as text"}, {"all", []string{"a b"}, "args[0] as text"},
	},
	"poe": {
		{"again", awkwardArgs, ""}, {"piped", []string{"a"}, "no place for args"}, {"greet", []string{"--name", "a b"}, "args[1] as text"},
	},
}

func TestArgsThatARunnerWouldChangeAreRefused(t *testing.T) {
	unixOnly(t)
	for runner, calls := range sampleCalls {
		dir := sample(t, runner, asItIs)
		for _, c := range calls {
			if _, err := lineFor(dir, c.name, c.args); c.refusal != "" {
				wantError(t, err, c.refusal)
			} else if err != nil {
				t.Error(err)
			}
		}
	}
}

func lineFor(dir, name string, args []string) (string, error) {
	project, err := OpenProject(dir, "")
	if err != nil {
		return "", err
	}
	s, err := project.Script(name, "")
	if err != nil {
		return "", err
	}
	w, err := s.Line(args, shell.Target{Kind: shell.Bash, Cwd: dir})
	return w.Line, err
}

func TestRealRunners(t *testing.T) {
	for runner, c := range map[string]struct{ list, name string }{
		// This is make's own database, without what it says is no target, and what is private by custom.
		"make":     {`make -pRrq none 2>/dev/null | sed -e '1,/^# Files/d' -e '/^# Not a target/{N;d;}'`, `(?m)^([a-z][^\s:=%]*)::?(?: [^=\n]*)?$`},
		"just":     {"just --summary", `(\S+)`},
		"task":     {"task --list-all", `(?m)^\* (\S+):`},
		"mise":     {"mise tasks ls --no-header", `(?m)^(\S+)`},
		"deno":     {"deno task", `(?m)^- (\S+)`},
		"composer": {"composer run-script --list", `(?m)^  (\S+)`},
		"pdm":      {"pdm run --list", `(?m)^│ ([a-z]\S*)`},
	} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, runner)
			dir := sample(t, runner, asItIs)
			lines, err := listing(t, dir)
			must(t, err)
			if runner == "pdm" { // or it makes one, with pip, which takes seconds
				runIn(t, shell.Bash, dir, "", "python3 -m venv --without-pip .venv")
			}
			out, errs, _ := runIn(t, shell.Bash, dir, "", c.list)
			var ours, theirs []string
			for _, line := range lines {
				ours = append(ours, strings.Fields(line)[0])
			}
			for _, match := range regexp.MustCompile(c.name).FindAllStringSubmatch(out, -1) {
				theirs = append(theirs, match[1])
			}
			if !slices.Equal(slices.Sorted(slices.Values(ours)), slices.Sorted(slices.Values(theirs))) {
				t.Errorf("ours   %v\ntheirs %v\n%s", ours, theirs, errs)
			}
			for _, call := range sampleCalls[runner] {
				if call.refusal != "" {
					continue
				}
				line, err := lineFor(dir, call.name, call.args)
				must(t, err)
				want := "GOT" + strings.ReplaceAll(bracketed(call.args), "WHAT=", "") + "\n"
				if out, errs, exit := runIn(t, shell.Bash, dir, "", line); !strings.HasSuffix(out, want) || exit != 0 || folder.Exists(dir, "pwned") {
					t.Errorf("%s\ngot  %q\nwant %q\n%s", line, out, want, errs)
				}
			}
		})
	}
}

func TestABrokenFileIsNamedAndHidesNoOther(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"Makefile", "a:\n    echo spaces\n", "line 2, column 1: neither a rule"},
		{"Makefile", "A = 1\n\techo x\n", "line 2, column 1: a recipe with no target"},
		{"Makefile", "a:\nifdef A\nb:\n", "line 2, column 1: this conditional has no endif"},
		{"Makefile", "\ndefine A\nb:\n", "line 2, column 1: this define has no endef"},
		{"Makefile", "a\x00:\x00", "save the file as UTF-8"},
		{"justfile", "a:\n  x\nb\n  y\n", "line 3, column 1: neither a recipe"},
		{"justfile", "a:\n  x\nb := 'c\n", "line 3, column 6: a string that is never closed"},
		{"justfile", "a:\n\u00a0 x\n", "line 2, column 1: a no-break space"},
		{"justfile", "a:\n  x {{b\n", "line 2, column 5: a {{ that is never closed"},
		{"justfile", "\na b!: c\n", "line 2, column 1: a stray !"},
		{"justfile", "\nimport 'none.just'\n", "line 2, column 1: there is no file"},
		{"Taskfile.yml", "version: '3'\ntasks:\n\ta: b\n", "line 3"},
		{"Taskfile.yml", "version: '3'\ntasks:\n\u00a0 a: b\n", "line 3, column 1: a no-break space"},
		{"Taskfile.yml", "version: '3'\ntasks: [a]\n", "line 2: tasks should hold"},
		{"Taskfile.yml", "version: '3'\ntasks:\n  a: *b\n", "line 3"},
		{"Taskfile.yml", "version: '3'\nincludes:\n  a: .\n", "line 3"},
		{"Taskfile.yml", "version: '3'\ntasks: &a\n  <<: *a\n", "aliases"},
		{"mise.toml", "[tasks]\na = “b”\n", "line 2, column 5: a curly quote"},
		{"mise.toml", "[tasks]\na = 'b'\na = 'c'\n", "line 3"},
		{"mise.toml", "\ntasks = 'a'\n", "line 2: tasks should hold"},
		{"deno.json", "{\n\"tasks\": {\"a\": 1}}", "line 2, column 16"},
		{"composer.json", "{\n\"scripts\": {\"a\" \"b\"}}", "line 2, column 17"},
		{"pyproject.toml", "[tool.pdm.scripts]\n[tool.poe.tasks]\na = \n", "line 3"},
		{Manifest, "{\n\"scripts\": [1]}", "line 2, column 12"},
		{"Makefile", strings.Repeat("#", 10_000_001), "larger than 10 MB"},
	} {
		other, text := "Makefile", "kept:\n\tx"
		if c.name == other {
			other = "justfile"
		}
		dir := tree(t, files{c.name: c.text, other: text})
		lines, err := listing(t, dir)
		wantError(t, err, filepath.Join(dir, c.name))
		wantError(t, err, c.want)
		if _, lineErr := lineFor(dir, "kept", nil); fmt.Sprint(lines) != "[kept = x]" || lineErr != nil || strings.Contains(fmt.Sprint(err), "\n") {
			t.Errorf("%.40q: listed %q, %v, %v", c.text, lines, err, lineErr)
		}
	}
}

func TestWhichRunnerGetsAName(t *testing.T) {
	dir := tree(t, files{
		Manifest: `{"scripts": {"test": "x"}}`, "Makefile": "test:\nlint:\nroot:", "justfile": "lint:\n", "mise.toml": "tasks.up = 'x'",
		"api/Makefile": "test:\n", "api/mise.toml": "tasks.down = 'x'",
		"broken/" + Manifest: `{"scripts": {"test": `, "broken/Makefile": "test:",
	})
	elsewhere := tree(t, files{"Makefile": "test:"})
	for _, c := range []struct{ from, name, runner, want string }{
		{dir, "test", "", "npm in ."},
		{dir, "test", "make", "make in ."},
		{dir, "lint", "", "set runner to one of make, just"},
		{dir, "lint", "just", "just in ."},
		{dir, "root", "npm", `no script "root" for npm; it has npm [test], make [test, lint, root], just [lint], mise [up]`},
		{dir, "test", "rake", "unknown runner"},
		{dir + "/api", "test", "", "set runner to make."},
		{dir + "/api", "test", "make", "make in api"},
		{dir + "/api", "root", "", "no script"},
		{dir + "/api", "up", "", "mise in ."},
		{dir + "/broken", "test", "", "line 1"},
		{dir + "/broken", "test", "make", "make in broken"},
		{elsewhere, "test", "", "make in .."},
		{elsewhere, "test", "npm", "npm in ."},
	} {
		project, err := OpenProject(filepath.Clean(c.from), filepath.Join(dir, Manifest))
		must(t, err)
		s, err := project.Script(c.name, c.runner)
		rel, _ := filepath.Rel(dir, s.dir)
		if got := fmt.Sprintf("%s in %s %s %v", s.Runner, rel, s.Note, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	confined, err := OpenConfined(filepath.Join(dir, Manifest))
	must(t, err)
	_, err = confined.Script("root", "")
	wantError(t, err, "it has npm [test]")
	_, err = confined.Script("test", "make")
	wantError(t, err, "--tools scripts")
}

func TestHowTasksAreStarted(t *testing.T) {
	unixOnly(t)
	const poe = "[tool.poe.tasks]\na = 'x'\n"
	for _, c := range []struct {
		project    files
		name, want string
	}{
		{files{python.Manifest: poe}, "a", "poe a"},
		{files{python.Manifest: poe, ".venv/bin/python": "", ".venv/bin/poe": ""}, "a", "./.venv/bin/poe a"},
		{files{python.Manifest: poe + "[dependency-groups]\ndev = ['poethepoet']", "uv.lock": ""}, "a", "uv run poe a"},
		{files{"poe_tasks.yaml": "tasks: {a: x}"}, "a", "poe a"},
		{files{"justfile": "[arg('b', long)]\na b='':\n"}, "a", "just --one a"},
		{files{"deno.json": `{"tasks": {"a*": "x"}}`}, "a*", "rename the task"},
		{files{"Makefile": "-f:"}, "-f", "rename the task"},
		{files{"Taskfile.yml": "version: 3\ntasks: {'a:*': x, b: x}"}, "a:*", "no script"},
	} {
		line, err := lineFor(tree(t, c.project), c.name, nil)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && line != c.want {
			t.Errorf("%v: got %q, %v; want %q", c.project, line, err, c.want)
		}
	}
}

func FuzzTaskFiles(f *testing.F) {
	for _, name := range []string{"make/Makefile", "just/justfile", "task/Taskfile.yml", "mise/mise.toml", "poe/pyproject.toml"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"Makefile", "justfile", "Taskfile.yml", "mise.toml", python.Manifest} {
			put(t, dir, name, text)
		}
		found, _ := Above([]string{dir})
		for _, file := range found {
			for _, s := range file.Scripts {
				if _, err := s.Line([]string{"a b"}, shell.Target{Kind: shell.Bash, Cwd: dir}); s.Name == "" || s.Runner == "make" && err == nil {
					t.Errorf("%s lists %q, and its args gave %v", file.Runner, s.Name, err)
				}
			}
		}
	})
}
