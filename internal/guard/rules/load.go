package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode"

	"termbridge/internal/files/jsonfile"
	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// A rule is the first words of a command.
type rule struct {
	action Action
	text   string
	words  []string
}

// Load reads the rules at path. A missing file leaves the built-in rules; for a broken one, see Err.
func Load(path string) *Set {
	s := &Set{}
	s.home, _ = os.UserHomeDir() // without it, ~ and $HOME are still known
	file, err := jsonfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, linkErr := os.Readlink(path); linkErr == nil {
			s.broken = fmt.Errorf("%s links to %s, which does not exist", path, target)
		}
		return s
	}
	if err == nil {
		err = s.read(file.Root())
	}
	s.broken = err
	return s
}

var actions = map[string]Action{"allow": Allow, "ask": Ask, "deny": Deny}

// read refuses what it does not know, since a misspelt "deny" would otherwise guard nothing.
func (s *Set) read(root jsonfile.Value) error {
	if repeated, ok := root.Repeated(); ok {
		return repeated.Errorf("%q is given twice; join the two lists", repeated.Name)
	}
	for _, list := range root.Members() {
		action, known := actions[list.Name]
		switch {
		case list.Name == "$schema", known && !list.Exists():
			continue
		case !known:
			return list.Errorf(`unknown key %.40q; use "allow", "ask" or "deny"`, list.Name)
		case !list.IsArray():
			return list.Errorf(`%q must be a list, as in ["git push"]`, list.Name)
		}
		for _, element := range list.Elements() {
			text, ok := element.Text()
			if !ok {
				return element.Errorf(`a rule must be a string, as in "git push"`)
			}
			r, err := newRule(action, text)
			if err != nil {
				return element.Errorf("the rule %.60q %v", text, err)
			}
			if action == Allow {
				s.allow = append(s.allow, r.spellings()...)
			} else {
				s.strict = append(append(s.strict, r.spellings()...), r.plainly()...)
			}
		}
	}
	return nil
}

var (
	// ruleWord is a word with its quotes. A backslash is plain, for the paths of Windows.
	ruleWord   = lazy.MustCompile(`(?:[^ '"]|'[^']*'|"[^"]*")+`)
	quotedPart = lazy.MustCompile(`'[^']*'|"[^"]*"`)
	assignment = lazy.MustCompile(`^[A-Za-z_]\w*\+?=`)
	homePrefix = lazy.MustCompile(`^(?:~|\$HOME|\$\{HOME\})(/|$)`)
)

func newRule(action Action, text string) (rule, error) {
	text = strings.Join(strings.Fields(text), " ")
	r := rule{action: action, text: text}
	bare := quotedPart.ReplaceAllString(text, "")
	switch {
	case text == "":
		return r, errors.New("is empty; remove it")
	case strings.ContainsFunc(text, isForeign):
		return r, errors.New("holds an invisible character, a curly quote or a long dash; type it again")
	case strings.ContainsAny(bare, `'"`):
		return r, errors.New("has a quote that is not closed")
	case strings.Contains(strings.ReplaceAll(bare, "/*", ""), "*"):
		return r, errors.New("has a wildcard; give only the command's first words, and any arguments may follow them")
	case strings.ContainsAny(bare, "|&;<>()`"):
		return r, errors.New("is more than one command's first words; each command of a line is judged by itself")
	case assignment.MatchString(text):
		return r, errors.New("starts with an assignment; start with the command's name")
	}
	for _, w := range ruleWord.FindAllString(text, -1) {
		w = quotedPart().ReplaceAllStringFunc(w, func(part string) string { return part[1 : len(part)-1] })
		r.words = append(r.words, homePrefix.ReplaceAllString(w, homeMark+"$1"))
	}
	return r, nil
}

// npmShortcuts are the scripts that npm runs with or without "run".
var npmShortcuts = []string{"test", "start", "stop", "restart"}

// spellings returns the rule, and the other way to run the same script: run_script types "npm run test" for "npm test".
func (r rule) spellings() []rule {
	other := r
	switch w := r.words; {
	case len(w) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn"}, w[0]):
		return []rule{r}
	case slices.Contains(npmShortcuts, w[1]):
		other.words = slices.Insert(slices.Clone(w), 1, "run")
	case w[1] == "run" && len(w) > 2 && (slices.Contains(npmShortcuts, w[2]) || w[0] != "npm" && r.action != Allow):
		other.words = slices.Delete(slices.Clone(w), 1, 2)
	default:
		return []rule{r}
	}
	return []rule{r, other}
}

// plainly returns the rule for the program's other name, if it has one: "pip install" for "python -m pip install".
func (r rule) plainly() []rule {
	var words []word
	for _, text := range r.words {
		words = append(words, word{text: text})
	}
	other := rule{action: r.action, text: r.text}
	for _, w := range sameProgram(words, shell.POSIX) {
		other.words = append(other.words, w.text)
	}
	if slices.Equal(other.words, r.words) {
		return nil
	}
	return []rule{other}
}

// isForeign spots what comes with text pasted from a document, and would keep a rule from ever matching.
func isForeign(r rune) bool {
	return !unicode.IsGraphic(r) || strings.ContainsRune("‘’“”–—", r)
}
