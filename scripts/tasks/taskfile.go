package tasks

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/scripts/internal/folder"
)

func findTaskfile(f folder.Folder) string {
	return f.First("Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml",
		"Taskfile.dist.yml", "taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yaml")
}

// taskfiles are a Taskfile and those that it includes.
type taskfiles struct {
	*reading
	byName map[string]taskfileTask
}

// A taskfileScope is a file, with what the includes that led to it say of its tasks.
type taskfileScope struct {
	paths    []string // the includes that led here, and last the file itself
	prefix   string
	internal bool
	excluded []string         // names with their prefix
	shared   []datafile.Value // the vars and env that its tasks see
}

type taskfileTask struct {
	datafile.Value
	scope *taskfileScope
}

func readTaskfile(in *reading) error {
	return taskfiles{in, map[string]taskfileTask{}}.read(taskfileScope{paths: []string{in.main}})
}

func (t taskfiles) read(scope taskfileScope) error {
	root, err := t.data(scope.paths[len(scope.paths)-1])
	if err == nil {
		err = cmp.Or(root.Get("tasks").WantTable("tasks"), root.Get("includes").WantTable("includes"))
	}
	if err != nil {
		return err
	}
	if root.Exists() && !root.Get("version").Exists() {
		return root.Errorf(`a Taskfile needs a version; start it with version: "3"`)
	}
	scope.shared = append(slices.Clip(scope.shared), root.Get("vars"), root.Get("env"))
	for _, task := range root.Get("tasks").Members() {
		t.addTask(task, &scope)
	}
	for _, include := range root.Get("includes").Members() {
		if err := t.include(include, scope); err != nil {
			return err
		}
	}
	return nil
}

func (t taskfiles) addTask(task datafile.Member, scope *taskfileScope) {
	name := scope.prefix + task.Name
	if slices.Contains(scope.excluded, name) {
		return
	}
	t.byName[name] = taskfileTask{task.Value, scope}
	var aliases []string
	for _, alias := range task.Get("aliases").Texts() {
		aliases = append(aliases, scope.prefix+alias)
	}
	if task.Name == "default" && scope.prefix != "" {
		aliases = append(aliases, strings.TrimSuffix(scope.prefix, ":"))
	}
	commands, called := taskfileSteps(task.Value)
	t.add(Script{
		Name: name, Command: cmp.Or(summary(commands...), dependencySummary(called)), aliases: aliases,
		Description: cmp.Or(task.Get("desc").Text(), summary(task.Get("summary").Text())),
		private:     scope.internal || task.Get("internal").IsTrue() || strings.Contains(name, "*"),
		accepts:     func(args []string) error { return t.accepts(name, args) },
	})
}

// taskfileSteps returns a task's lines of shell, and the names of the tasks that it calls.
func taskfileSteps(task datafile.Value) (commands, called []string) {
	for _, dependency := range task.Get("deps").OneOrMany() {
		called = append(called, cmp.Or(dependency.Text(), dependency.Get("task").Text()))
	}
	steps := task.OneOrMany()
	if task.IsTable() {
		steps = slices.Concat(task.Get("cmds").OneOrMany(), task.Get("cmd").OneOrMany())
	}
	for _, step := range steps {
		if command := cmp.Or(step.Text(), step.Get("cmd").Text()); command != "" {
			commands = append(commands, command)
		}
		called = append(called, step.Get("task").Texts()...)
	}
	return commands, called
}

func (t taskfiles) include(include datafile.Member, scope taskfileScope) error {
	file := scope.paths[len(scope.paths)-1]
	written := cmp.Or(include.Text(), include.Get("taskfile").Text())
	path := strings.NewReplacer(
		"{{OS}}", runtime.GOOS, "{{ARCH}}", runtime.GOARCH, "{{.ROOT_DIR}}", t.Dir, "{{.TASKFILE_DIR}}", filepath.Dir(file),
	).Replace(strings.NewReplacer("{{ ", "{{", " }}", "}}").Replace(written))
	if strings.ContainsAny(path, "{$") || strings.Contains(path, "://") || strings.HasPrefix(path, "git@") {
		t.problems = append(t.problems, include.Errorf("only Task can find the include %.100q; run `task --list-all` for its tasks", include.Name))
		return nil
	}
	path = namedBy(file, path)
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path = findTaskfile(folder.Open(path))
	}
	missing := err != nil || path == ""
	switch {
	case missing && include.Get("optional").IsTrue():
		return nil
	case missing:
		return include.Errorf("there is no Taskfile at %.200s", written)
	case slices.Contains(scope.paths, path):
		return include.Errorf("%.200s includes itself", path)
	}
	scope.paths = append(slices.Clip(scope.paths), path)
	scope.shared = append(slices.Clip(scope.shared), include.Get("vars"))
	scope.internal = scope.internal || include.Get("internal").IsTrue()
	if !include.Get("flatten").IsTrue() {
		scope.prefix += include.Name + ":"
	}
	scope.excluded = slices.Clip(scope.excluded)
	for _, name := range include.Get("excludes").Texts() {
		scope.excluded = append(scope.excluded, scope.prefix+name)
	}
	return t.read(scope)
}

// accepts looks at how a task, and those that it calls, use CLI_ARGS. Task drops args that none uses.
func (t taskfiles) accepts(name string, args []string) error {
	const variable = "CLI_ARGS"
	whole := regexp.MustCompile(`\{\{-?\s*\.CLI_ARGS\s*(\|\s*default\s+"[^"]*"\s*)?-?\}\}`)
	used := false
	rule := strictest(name, func(name string) (rule argRule, others []string) {
		task, known := t.byName[name]
		if !known { // its name is a template or an alias, or its file was not read
			used = true
			return plainWords, nil
		}
		commands, called := taskfileSteps(task.Value)
		inCommands := 0
		for _, command := range commands {
			inCommands += len(whole.FindAllString(command, -1))
			rule = max(rule, pastedRule(whole.ReplaceAllString(command, quotedMark)))
		}
		everywhere := task.Count(variable)
		for _, shared := range task.scope.shared {
			everywhere += shared.Count(variable)
		}
		if everywhere > inCommands { // some go through a variable or a function
			rule = plainWords
		}
		used = used || everywhere > 0
		for _, other := range called {
			if fromRoot, ok := strings.CutPrefix(other, ":"); ok {
				others = append(others, fromRoot)
			} else {
				others = append(others, task.scope.prefix+other)
			}
		}
		return rule, others
	})
	if !used {
		rule = noArgs
	}
	return cmp.Or(rule.check(args), refuseHolding(args, "{{", "<no value>")) // Task reads args as a template
}
