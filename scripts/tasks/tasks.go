package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/internal/files/textfile"
	"termbridge/scripts/internal/folder"
)

// NodeRunner stands for the project's own Node.js manager, whichever that is.
const NodeRunner = "npm"

const (
	// maxTasks and maxTaskFiles are for one runner in one folder, with all that its file includes.
	maxTasks     = 100_000
	maxTaskFiles = 1000
)

// A runner is a program that runs named tasks from a file.
type runner struct {
	name string // also its program
	// find returns the runner's main file in a folder, or "".
	find func(folder.Folder) string
	// read adds that file's tasks. It runs nothing, since a runner's own listing may run the project's code.
	read func(*reading) error
	// verb stands between the program and a task's name, and separator between that and its args.
	verb, separator string
	// inherits reports whether the tasks in this file are offered even where a nearer folder has its own.
	inherits func(path string) bool
}

func named(patterns ...string) func(folder.Folder) string {
	return func(f folder.Folder) string { return f.First(patterns...) }
}

// runners are in the order in which a built-in command tries them: first those of a language's own manifest.
var runners = []runner{
	{name: "deno", find: named("deno.json", "deno.jsonc"), read: readDeno, verb: "task", inherits: isDenoWorkspace},
	{name: "composer", find: named("composer.json"), read: readComposer, verb: "run-script", separator: "--"},
	{name: "poe", find: findPoe, read: readPoe},
	{name: "pdm", find: findPdm, read: readPdm, verb: "run"},
	{name: "make", find: named("GNUmakefile", "makefile", "Makefile"), read: readMakefile},
	{name: "just", find: findJustfile, read: readJustfile},
	{name: "task", find: findTaskfile, read: readTaskfile, separator: "--"},
	{name: "mise", find: findMise, read: readMise, verb: "run", separator: "--", inherits: func(string) bool { return true }},
}

// Runners returns the names of all runners.
func Runners() []string {
	names := []string{NodeRunner}
	for _, r := range runners {
		names = append(names, r.name)
	}
	return names
}

// A reading is one runner's file, with those that it includes, while they are read.
type reading struct {
	folder.Folder
	main     string
	tasks    []Script
	places   map[string]int // in tasks, by name
	patterns []targetPattern
	problems []error // with parts that the rest does not depend on
	parser   datafile.Parser
	files    int
	bytes    int
}

// tasksIn returns a runner's tasks in a folder. Path is empty if it has no file there.
func (r runner) tasksIn(f folder.Folder) (Package, []error) {
	path := r.find(f)
	if path == "" {
		return Package{}, nil
	}
	in := &reading{Folder: f, main: path, places: map[string]int{}}
	err := r.read(in)
	if err == nil && in.full() {
		err = fmt.Errorf("%s has more than %d tasks, the most that termbridge reads", path, maxTasks)
	}
	p := Package{Runner: r.name, Path: path, dir: f.Dir}
	if err != nil {
		return p, []error{err}
	}
	p.patterns = in.patterns
	p.Scripts = slices.DeleteFunc(in.tasks, func(s Script) bool { return s.private })
	for i := range p.Scripts {
		s := &p.Scripts[i]
		s.Runner, s.dir, s.verb, s.separator = r.name, f.Dir, cmp.Or(s.verb, r.verb), r.separator
	}
	return p, in.problems
}

// add takes in a task, in place of an earlier one of its name.
func (in *reading) add(s Script) {
	s.Description = oneLine(s.Description)
	if place, seen := in.places[s.Name]; seen {
		in.tasks[place] = s
	} else if s.Name != "" && !in.full() {
		in.places[s.Name] = len(in.tasks)
		in.tasks = append(in.tasks, s)
	}
}

func (in *reading) full() bool { return len(in.tasks) > maxTasks }

// text reads one more file, within the limits that they all share.
func (in *reading) text(path string) ([]byte, error) {
	if in.exhausted() {
		return nil, in.tooLarge()
	}
	in.files++
	text, err := textfile.ReadLF(path)
	in.bytes += len(text)
	if in.exhausted() {
		return nil, in.tooLarge()
	}
	return text, err
}

func (in *reading) exhausted() bool { return in.files > maxTaskFiles || in.bytes > textfile.MaxSize }

func (in *reading) tooLarge() error {
	return fmt.Errorf("%s takes in more than %d files or 10 MB, the most that termbridge reads", in.main, maxTaskFiles)
}

// data reads one more file of YAML or TOML.
func (in *reading) data(path string) (datafile.Value, error) {
	text, err := in.text(path)
	if err != nil {
		return datafile.Value{}, err
	}
	return in.parser.Parse(path, text)
}

// namedBy resolves a path that a file names.
func namedBy(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// oneLine joins the lines of a description, and keeps no more than any list shows.
func oneLine(text string) string {
	const most = 4096
	var b strings.Builder
	for word := range strings.FieldsSeq(text) {
		if b.Len() > most {
			break
		}
		b.WriteString(" " + word)
	}
	return strings.TrimPrefix(b.String(), " ")
}

// summary shows a task's commands by their first line.
func summary(commands ...string) string {
	if len(commands) == 0 {
		return ""
	}
	first, _, more := strings.Cut(strings.TrimSpace(commands[0]), "\n")
	if more || len(commands) > 1 {
		return strings.TrimSpace(first) + " ..."
	}
	return first
}

// dependencySummary stands for the command of a task that only runs others.
func dependencySummary(dependencies []string) string {
	if len(dependencies) == 0 {
		return ""
	}
	return "(runs " + strings.Join(dependencies[:min(len(dependencies), 20)], ", ") + ")"
}

// Above returns, for each runner, the tasks of the nearest of these folders that has its file.
func Above(dirs []string) (found []Package, problems []error) {
	names := map[string]map[string]bool{} // by runner
	for _, dir := range dirs {
		f := folder.Open(dir)
		for _, r := range runners {
			nearer := names[r.name]
			if nearer != nil && (r.inherits == nil || !r.inherits(r.find(f))) {
				continue
			}
			p, errs := r.tasksIn(f)
			if p.Path == "" {
				continue
			}
			if nearer == nil {
				nearer = map[string]bool{}
				names[r.name] = nearer
			}
			p.Scripts = slices.DeleteFunc(p.Scripts, func(s Script) bool { return nearer[s.Name] })
			for _, s := range p.Scripts {
				nearer[s.Name] = true
			}
			if len(p.Scripts)+len(p.patterns) > 0 {
				found = append(found, p)
			}
			problems = append(problems, errs...)
		}
	}
	// poe and pdm read the same file, and find the same fault in it.
	return found, slices.CompactFunc(problems, func(a, b error) bool { return a.Error() == b.Error() })
}

// JoinFirstErrors joins the first five errors, which is enough for one message.
func JoinFirstErrors(problems []error) error { return errors.Join(problems[:min(len(problems), 5)]...) }
