package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/files/jsonfile"
	"termbridge/scripts/internal/folder"
)

// jsonSection returns the members of a top-level object that holds tasks.
func jsonSection(f *jsonfile.File, name string) ([]jsonfile.Member, error) {
	section := f.Get(name)
	if section.Exists() && !section.IsObject() {
		return nil, section.Errorf(`%q should be an object, as in {"test": "..."}`, name)
	}
	return section.Members(), nil
}

// jsonTexts returns a string, or the strings of a list.
func jsonTexts(v jsonfile.Value) (texts []string) {
	for _, element := range append(v.Elements(), v) {
		if text, ok := element.Text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func isDenoWorkspace(path string) bool { return folder.Holds(path, `"workspace"`) }

func readDeno(in *reading) error {
	f, err := jsonfile.Read(in.main)
	if err != nil {
		return err
	}
	tasks, err := jsonSection(f, "tasks")
	for _, task := range tasks {
		command, isText := task.Text()
		if !isText && !task.IsObject() {
			return task.Errorf("the task %.100q should be a string or an object", task.Name)
		}
		if !isText {
			command, _ = task.Get("command").Text()
		}
		description, _ := task.Get("description").Text()
		in.add(Script{
			Name: task.Name, Description: description, private: jsonfile.IsComment(task.Name),
			Command: cmp.Or(command, dependencySummary(jsonTexts(task.Get("dependencies")))),
			accepts: func(args []string) error { return cmp.Or(appendedRule(command).check(args), denoQuotes(args)) },
		})
	}
	return err
}

// denoQuotes refuses what gets through the double quotes that deno puts around each arg.
func denoQuotes(args []string) error {
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, `\`) || strings.HasPrefix(arg, "~") }); i >= 0 {
		return fmt.Errorf(`would not get args[%d] as text; it may not start with ~ or end with \`, i)
	}
	return refuseHolding(args, `\"`, "`")
}

func readComposer(in *reading) error {
	f, err := jsonfile.Read(in.main)
	if err != nil {
		return err
	}
	if list := f.Get("scripts"); list.IsEmptyList() { // as PHP writes an empty object
		return nil
	}
	scripts, err := jsonSection(f, "scripts")
	if err != nil {
		return err
	}
	steps, notes, otherNames := map[string][]string{}, textsByName(f.Get("scripts-descriptions")), textsByName(f.Get("scripts-aliases"))
	judge := func(name string) (argRule, []string) { return composerRule(steps, name) }
	for _, script := range scripts {
		name := script.Name
		steps[name] = jsonTexts(script.Value)
		in.add(Script{
			Name: name, Command: summary(steps[name]...), Description: strings.Join(notes[name], " "),
			aliases: otherNames[name], private: jsonfile.IsComment(name),
			accepts: func(args []string) error { return strictest(name, judge).check(args) },
		})
	}
	return nil
}

func textsByName(section jsonfile.Value) map[string][]string {
	texts := map[string][]string{}
	for _, m := range section.Members() {
		texts[m.Name] = jsonTexts(m.Value)
	}
	return texts
}

// composerRule follows composer, which gives a script's args to each of its steps.
func composerRule(steps map[string][]string, name string) (rule argRule, others []string) {
	for _, step := range steps[name] {
		first, _, _ := strings.Cut(step, " ")
		switch {
		case first == "@putenv" || strings.Contains(step, "@no_additional_args"):
		case first == "@composer": // it joins these args with no quotes
			rule = max(rule, plainWords)
		case first != "@php" && strings.HasPrefix(first, "@"):
			others = append(others, first[1:])
		case strings.Contains(step, "@additional_args"):
			rule = max(rule, pastedRule(strings.ReplaceAll(step, "@additional_args", quotedMark)))
		default:
			rule = max(rule, appendedRule(step))
		}
	}
	return rule, others
}
