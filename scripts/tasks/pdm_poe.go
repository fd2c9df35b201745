package tasks

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/internal/python"
)

// findPdm and findPoe pass over a pyproject.toml that does not speak of them, whatever its faults.
func findPdm(f folder.Folder) string {
	if f.Mentions("pdm", python.Manifest) {
		return f.Path(python.Manifest)
	}
	return ""
}

func findPoe(f folder.Folder) string {
	if f.Mentions("poe", python.Manifest) {
		root, err := datafile.Read(f.Path(python.Manifest))
		if err != nil || root.Get("tool", "poe").Exists() {
			return f.Path(python.Manifest)
		}
	}
	return f.First("poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json")
}

func readPdm(in *reading) error {
	root, err := in.data(in.main)
	if err != nil {
		return err
	}
	section := root.Get("tool", "pdm", "scripts")
	scripts := map[string]datafile.Value{}
	judge := func(name string) (argRule, []string) { return pdmRule(scripts[name]) }
	for _, script := range section.Members() {
		name := script.Name
		scripts[name] = script.Value
		in.add(Script{
			Name: name, Description: script.Get("help").Text(), private: strings.HasPrefix(name, "_"),
			Command: cmp.Or(summary(script.Text()), summary(strings.Join(script.Get("cmd").Texts(), " ")),
				summary(script.Get("shell").Text()), script.Get("call").Text(), dependencySummary(script.Get("composite").Texts())),
			accepts: func(args []string) error {
				if script.Get("shell").Exists() {
					return strictest(name, judge).check(args)
				}
				// pdm expands variables in the words of a command.
				return cmp.Or(strictest(name, judge).check(args), refuseHolding(args, "$", "{pdm}"))
			},
		})
	}
	return section.WantTable("tool.pdm.scripts")
}

func pdmRule(script datafile.Value) (rule argRule, others []string) {
	placeholder := regexp.MustCompile(`\{args(:[^}]*)?\}`)
	for _, step := range script.Get("composite").Texts() {
		first, _, _ := strings.Cut(strings.TrimSpace(step), " ")
		others = append(others, first)
	}
	shellLine := script.Get("shell").Text()
	if shellLine != "" && !placeholder.MatchString(shellLine) { // pdm appends these args with no quotes
		return max(plainWords, appendedRule(shellLine)), nil
	}
	for _, field := range []datafile.Value{script, script.Get("cmd"), script.Get("shell"), script.Get("composite")} {
		for _, line := range field.Texts() {
			if field.IsList() && placeholder.FindString(line) == line {
				continue // one word of a command, which is all args
			}
			rule = max(rule, pastedRule(placeholder.ReplaceAllString(line, quotedMark)))
		}
	}
	return rule, others
}

// poeTasks are those of poe's main file and its includes.
type poeTasks struct {
	*reading
	byName      map[string]datafile.Value
	seen        map[string]bool // files
	defaultType string
}

func readPoe(in *reading) error {
	p := &poeTasks{reading: in, byName: map[string]datafile.Value{}, seen: map[string]bool{}}
	return p.read(in.main)
}

func (p *poeTasks) read(path string) error {
	p.seen[path] = true
	config, err := p.data(path)
	if err != nil {
		return err
	}
	if nested := config.Get("tool", "poe"); nested.Exists() {
		config = nested
	}
	p.defaultType = cmp.Or(p.defaultType, config.Get("default_task_type").Text(), "cmd")
	tasks := config.Get("tasks").Members()
	for _, group := range config.Get("groups").Members() {
		tasks = append(tasks, group.Get("tasks").Members()...)
	}
	for _, task := range tasks {
		p.addTask(task)
	}
	for _, include := range config.Get("include").OneOrMany() {
		included := namedBy(path, cmp.Or(include.Text(), include.Get("path").Text()))
		if _, err := os.Stat(included); errors.Is(err, fs.ErrNotExist) || p.seen[included] {
			continue // poe only warns
		}
		if err := p.read(included); err != nil {
			return err
		}
	}
	if script := config.Get("include_script"); script.Exists() {
		p.problems = append(p.problems, script.Errorf("the tasks of include_script are known only to poe; run `poe` to list them"))
	}
	return config.Get("tasks").WantTable("tasks")
}

// addTask keeps the first task of a name, since a file comes before those that it includes.
func (p *poeTasks) addTask(task datafile.Member) {
	if _, known := p.byName[task.Name]; known {
		return
	}
	p.byName[task.Name] = task.Value
	command := summary(task.Text())
	for _, kind := range []string{"cmd", "shell", "script", "expr", "ref"} {
		command = cmp.Or(command, summary(task.Get(kind).Text()))
	}
	p.add(Script{
		Name: task.Name, Description: task.Get("help").Text(), private: strings.HasPrefix(task.Name, "_"),
		Command: cmp.Or(command, dependencySummary(task.Texts()), dependencySummary(task.Get("sequence").Texts()), dependencySummary(task.Get("parallel").Texts())),
		accepts: func(args []string) error { return strictest(task.Name, p.rule).check(args) },
	})
}

func (p *poeTasks) rule(name string) (argRule, []string) {
	task := p.byName[name]
	content := func(kind string) string {
		if kind == p.defaultType {
			return cmp.Or(task.Text(), task.Get(kind).Text())
		}
		return task.Get(kind).Text()
	}
	asVariables := task.Get("args").Exists() || task.Count("POE_EXTRA_ARGS") > 0
	switch line := cmp.Or(content("cmd"), content("shell")); {
	case asVariables && line != "": // which the line may split, or expand as a pattern
		return pastedRule(regexp.MustCompile(`\$\w+|\$\{[^}]*\}`).ReplaceAllString(line, rawMark)), nil
	case asVariables && content("script") == "":
		return plainWords, nil
	case content("ref") != "":
		first, _, _ := strings.Cut(strings.TrimSpace(content("ref")), " ")
		return anyText, []string{first}
	case content("cmd") != "" || content("script") != "":
		return anyText, nil
	}
	return noArgs, nil // poe would drop them
}

// poeProgram finds a poe that is one of the project's dependencies, and so is not on PATH.
func poeProgram(t shell.Target, f folder.Folder) string {
	if v := python.NearestVenv(f.Dir, t); v.Has("poe") {
		return t.LocalProgram(f.Dir, v.Program("poe"))
	}
	if m := python.Manager(f); m != "" && f.Mentions("poethepoet", python.Manifest, "Pipfile") {
		return m + " run poe"
	}
	return "poe"
}
