package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// addComment keeps the lines that may describe the next rule, or that name the target they describe.
func (m *makefile) addComment(c *makeCursor, comment string) {
	const mostLines = 5 // more is a licence or a heading, and no description
	text := strings.TrimSpace(strings.TrimLeft(comment, "#"))
	name, description, named := strings.Cut(text, ": ")
	switch {
	case strings.Trim(text, "-=*#_ ") == "" || strings.HasPrefix(text, "@"): // a gap, a rule or a heading
		c.comments = nil
	case named && strings.HasPrefix(comment, "##") && IsPlain(name) && len(m.notes) < maxTasks:
		m.notes[name] = oneLine(description)
		c.comments = []string{text}
	case len(c.comments) < mostLines:
		c.comments = append(c.comments, text)
	}
}

func (m *makefile) addRule(c *makeCursor, targets, rest, comment string) {
	prerequisites, recipe := rest, ""
	if at := indexOutsideReferences(rest, ";"); at >= 0 {
		prerequisites, recipe = rest[:at], rest[at+1:]
	}
	description := ""
	if strings.HasPrefix(comment, "##") {
		description = oneLine(strings.TrimLeft(comment, "#"))
	}
	_, _, _, setsVariable := makeAssignment(withoutModifiers(strings.TrimSpace(prerequisites)))
	above := oneLine(strings.Join(c.comments, " "))
	if above == "" && !strings.HasPrefix(comment, "##") {
		above = oneLine(strings.TrimLeft(comment, "#"))
	}
	c.inRule, c.keepComments = !setsVariable, setsVariable || strings.TrimSpace(targets) == ".PHONY"
	command := dependencySummary(strings.Fields(oneLine(prerequisites)))
	for name := range strings.FieldsSeq(m.vars.expand(strings.TrimSuffix(strings.TrimSpace(targets), "&"), 0)) {
		name = strings.TrimPrefix(name, "./")
		if name == ".DEFAULT" {
			name = "%"
		}
		if strings.ContainsAny(name, "%"+unknown) {
			if !setsVariable {
				m.addPattern(name)
			}
			continue
		}
		// Special targets and suffix rules start with a dot, and by custom private ones with _.
		if strings.ContainsAny(name, `*?()\`) || strings.IndexAny(name, "._") == 0 {
			continue
		}
		if description != "" && len(m.notes) < maxTasks {
			m.notes[name] = description
		}
		if setsVariable {
			continue
		}
		if _, known := m.places[name]; !known {
			m.add(Script{Name: name, Command: command, accepts: makeAccepts})
		}
		if place, known := m.places[name]; known && len(c.targets) < maxTasks {
			m.tasks[place].Description = cmp.Or(m.tasks[place].Description, above)
			c.targets = append(c.targets, place)
		}
	}
	m.addRecipe(c, recipe)
}

// A targetPattern stands for the targets that only make can list: those of a pattern rule, or with a computed name.
type targetPattern struct{ prefix, suffix string }

// addPattern takes a target's name in which a % or unknown text may be anything.
func (m *makefile) addPattern(name string) {
	const wild = "%" + unknown
	p := targetPattern{name[:strings.IndexAny(name, wild)], name[strings.LastIndexAny(name, wild)+1:]}
	if len(m.patterns) < maxTasks {
		m.patterns = append(m.patterns, p)
	}
}

// unlisted returns a target that a Makefile does not list, if make may have a rule for it.
func (p Package) unlisted(name string) (Script, bool) {
	mayHave := slices.ContainsFunc(p.patterns, func(t targetPattern) bool {
		rest, ok := strings.CutPrefix(name, t.prefix)
		return ok && strings.HasSuffix(rest, t.suffix)
	})
	return Script{Name: name, Runner: p.Runner, dir: p.dir, accepts: makeAccepts}, mayHave && IsPlain(name) && strings.IndexAny(name, "._-") != 0
}

func (m *makefile) addRecipe(c *makeCursor, line string) {
	line = strings.TrimLeft(strings.TrimSpace(line), "@-+ ")
	if line == "" || strings.HasPrefix(line, "#") {
		return
	}
	c.comments = nil
	c.recipe++
	if c.recipe > 2 || len(c.targets) == 0 {
		return
	}
	command := oneLine(line)
	if c.recipe == 2 {
		command = m.tasks[c.targets[0]].Command + " ..."
	}
	for _, place := range c.targets {
		m.tasks[place].Command = command
	}
}

// makeAccepts allows only variables. make takes any other word for an option or one more target,
// and expands a value before it pastes that into a recipe.
func makeAccepts(args []string) error {
	for i, arg := range args {
		name, _, assigns := strings.Cut(arg, "=")
		steersMake := name == "SHELL" || name == "MFLAGS" || strings.Contains(name, "MAKE")
		if !assigns || !syntax.ValidName(name) || !IsPlain(arg) || steersMake {
			return fmt.Errorf("cannot take args[%d]: make takes only NAME=value, of letters, digits and %s; use run_command for more", i, plainMarks)
		}
	}
	return nil
}
