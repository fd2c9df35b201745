package tasks

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/files/textfile"
	"termbridge/internal/text/lazy"
	"termbridge/scripts/internal/folder"
)

// A makefile is GNU make's input, read without evaluating it: both sides of a conditional count.
type makefile struct {
	*reading
	vars         makeVariables
	recipePrefix string
	seen         map[string]bool   // files
	notes        map[string]string // descriptions that name their target
}

// A makeCursor is the place in one file.
type makeCursor struct {
	path       string
	text       []byte
	offset     int   // of the current line
	conditions []int // the offsets of the open conditionals
	defines    []int // and of the open defines
	inRule     bool
	targets    []int // those of the current rule, in tasks
	recipe     int   // how many lines it has so far
	comments   []string
	// keepComments is set by the lines that often stand between a description and its rule.
	keepComments bool
}

func readMakefile(in *reading) error {
	m := &makefile{
		reading: in, vars: makeVariables{values: map[string]string{}}, recipePrefix: "\t",
		seen: map[string]bool{}, notes: map[string]string{},
	}
	err := m.read(in.main)
	for i, task := range in.tasks {
		in.tasks[i].Description = cmp.Or(m.notes[task.Name], task.Description)
	}
	return err
}

func (m *makefile) read(path string) error {
	m.seen[path] = true
	text, err := m.text(path)
	if err != nil {
		return err
	}
	c := &makeCursor{path: path, text: text}
	for all := string(text); c.offset < len(all) && !m.full(); {
		length := continuedLine(all[c.offset:])
		if err := m.line(c, strings.ReplaceAll(all[c.offset:c.offset+length], "\\\n", " ")); err != nil {
			return err
		}
		c.offset += length + 1
	}
	switch {
	case m.full():
	case len(c.defines) > 0:
		return textfile.ErrorAt(path, text, c.defines[0], "this define has no endef")
	case len(c.conditions) > 0:
		return textfile.ErrorAt(path, text, c.conditions[0], "this conditional has no endif")
	}
	return nil
}

// continuedLine measures the first line, with those that a backslash joins to it.
func continuedLine(text string) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		}
	}
	return len(text)
}

func (m *makefile) line(c *makeCursor, line string) error {
	trimmed := strings.TrimSpace(line)
	if len(c.defines) > 0 {
		if !strings.HasPrefix(line, m.recipePrefix) {
			c.skipDefine(trimmed)
		}
		return nil
	}
	if recipe, ok := strings.CutPrefix(line, m.recipePrefix); ok && c.inRule {
		m.addRecipe(c, recipe)
		return nil
	}
	code, comment := trimmed, ""
	if at := indexOutsideReferences(trimmed, "#"); at >= 0 {
		code, comment = strings.TrimSpace(trimmed[:at]), trimmed[at:]
	}
	if code == "" {
		m.addComment(c, comment)
		return nil
	}
	if c.conditional(code) {
		return nil
	}
	if strings.HasPrefix(line, "\u00a0") {
		return textfile.SyntaxErrorAt(c.path, c.text, c.offset, "")
	}
	c.inRule, c.targets, c.recipe, c.keepComments = false, nil, 0, false
	err := m.statement(c, line, code, comment)
	if !c.keepComments {
		c.comments = nil
	}
	return err
}

func firstWord(text string) (word, rest string) {
	if at := strings.IndexAny(text, " \t"); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// withoutModifiers drops the words that may stand before an assignment or a define.
func withoutModifiers(code string) string {
	for {
		word, rest := firstWord(code)
		if !slices.Contains([]string{"export", "override", "private", "unexport"}, word) || strings.HasPrefix(rest, ":") {
			return code
		}
		code = rest
	}
}

func (c *makeCursor) skipDefine(line string) {
	switch word, _ := firstWord(withoutModifiers(line)); {
	case word == "define":
		c.defines = append(c.defines, c.offset)
	case word == "endef" || strings.HasPrefix(word, "endef#"):
		c.defines = c.defines[:len(c.defines)-1]
	}
}

// conditional follows ifeq and its kin, and reports whether the line is one of them.
func (c *makeCursor) conditional(code string) bool {
	word, rest := firstWord(code)
	if strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=") {
		return false
	}
	word, _, _ = strings.Cut(word, "(")
	switch word {
	case "ifeq", "ifneq", "ifdef", "ifndef":
		c.conditions = append(c.conditions, c.offset)
	case "endif", "else":
		if len(c.conditions) == 0 {
			return false
		}
		if word == "endif" {
			c.conditions = c.conditions[:len(c.conditions)-1]
		}
	default:
		return false
	}
	return true
}

// onlyPrints matches the functions that often stand on a line of their own, and make no rule.
var onlyPrints = lazy.MustCompile(`^\$[({](?:info|warning|error)\s`)

func (m *makefile) statement(c *makeCursor, line, code, comment string) error {
	bare := withoutModifiers(code)
	word, rest := firstWord(bare)
	if name, operator, value, ok := makeAssignment(bare); ok && word != "define" {
		m.vars.assign(name, operator, value, len(c.conditions) > 0)
		if name == ".RECIPEPREFIX" {
			m.recipePrefix = cmp.Or(value, "\t")[:1]
		}
		return nil
	}
	colon := indexOutsideReferences(code, ":")
	isDirective := !strings.HasPrefix(rest, ":")
	switch {
	case isDirective && word == "define":
		c.defines = append(c.defines, c.offset)
	case isDirective && (word == "include" || word == "-include" || word == "sinclude"):
		return m.include(c, rest, word != "include")
	case bare != code || isDirective && slices.Contains([]string{"vpath", "undefine", "load", "-load"}, word):
	case strings.HasPrefix(line, m.recipePrefix) && len(c.conditions) == 0 && !strings.HasPrefix(code, "$"):
		return textfile.ErrorAt(c.path, c.text, c.offset, "a recipe with no target above it")
	case colon >= 0:
		m.addRule(c, code[:colon], strings.TrimPrefix(code[colon+1:], ":"), comment)
	case len(c.conditions) > 0 || strings.HasPrefix(code, "$") || strings.HasPrefix(code, "."):
		if strings.HasPrefix(code, "$") && !onlyPrints.MatchString(code) {
			m.addPattern(unknown)
		}
		c.inRule = true // make may skip it or expand it to a rule, and BSD make's directives start with a dot
	default:
		return textfile.SyntaxErrorAt(c.path, c.text, c.offset, "neither a rule nor an assignment; start a line of a recipe with a tab")
	}
	return nil
}

// maxUnreadIncludes is how many are named, so that the tasks are not crowded out.
const maxUnreadIncludes = 3

// include passes over a missing file, which a rule may make.
func (m *makefile) include(c *makeCursor, names string, optional bool) error {
	expanded := m.vars.expand(names, 0)
	// An optional one is mostly a compiler's list of headers.
	mayHaveTargets := !optional || strings.Contains(names+expanded, ".mk")
	if strings.Contains(expanded, unknown) && mayHaveTargets && len(m.problems) < maxUnreadIncludes {
		m.problems = append(m.problems, textfile.ErrorAt(c.path, c.text, c.offset, "only make can find this include, so its targets are not listed; run_script still runs them"))
	}
	for name := range strings.FieldsSeq(expanded) {
		if strings.Contains(name, unknown) || len(name) > maxMakeValue {
			m.addPattern(unknown)
			continue
		}
		paths := m.glob(name)
		if m.exhausted() {
			return m.tooLarge()
		}
		if paths == nil && !optional {
			m.addPattern(unknown)
		}
		for _, path := range paths {
			// A compiler's lists of headers hold no task, and there may be thousands.
			if m.seen[path] || filepath.Ext(path) == ".d" {
				continue
			}
			if err := m.read(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// glob returns the files that an include names, with wildcards in any part of its path.
func (m *makefile) glob(pattern string) (paths []string) {
	parent, last := filepath.Split(filepath.Clean(pattern))
	dirs := []string{namedBy(m.main, parent)}
	if strings.ContainsAny(parent, "*?[") {
		dirs = slices.DeleteFunc(m.glob(parent), func(dir string) bool { return folder.Open(dir).Names == nil })
	}
	for _, dir := range dirs {
		if m.files++; m.exhausted() { // so that a long list of missing files ends too
			return nil
		}
		for _, name := range folder.Open(dir).Matching(last) {
			if !strings.HasPrefix(name, ".") || strings.HasPrefix(last, ".") {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}
