package rules

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"termbridge/internal/files/jsonfile"
	"termbridge/internal/text/lazy"
)

// A rule is the first words of a command.
type rule struct {
	action Action
	text   string
	words  []word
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

//go:embed starter.jsonc
var starter []byte

// WriteStarter writes a first file of rules at path, unless something is there.
func WriteStarter(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("%w; set TERMBRIDGE_HOME to a folder that you can write to", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left as it is; edit it, or move it away first", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(starter)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // half a file would have every command asked
	}
	return nil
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
				s.strict = append(s.strict, r.spellings()...)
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
		r.words = append(r.words, word{text: homePrefix.ReplaceAllString(w, homeMark+"$1")})
	}
	return r, nil
}

// npmShortcuts are the scripts that npm runs with or without "run".
var npmShortcuts = []string{"test", "start", "stop", "restart"}

// spellings returns the rule, and the other way to run the same script: run_script types "npm run test" for "npm test".
func (r rule) spellings() []rule {
	other := r
	// pnpm and yarn run any script without "run", unless they have a command of that name. Allow rules take no such risk.
	runsAnyScriptByName := r.words[0].text != "npm" && r.action != Allow
	switch w := r.words; {
	case len(w) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn"}, w[0].text):
		return []rule{r}
	case slices.Contains(npmShortcuts, w[1].text):
		other.words = slices.Insert(slices.Clone(w), 1, word{text: "run"})
	case w[1].text == "run" && len(w) > 2 && (slices.Contains(npmShortcuts, w[2].text) || runsAnyScriptByName):
		other.words = slices.Delete(slices.Clone(w), 1, 2)
	default:
		return []rule{r}
	}
	return []rule{r, other}
}

// isForeign spots what comes with text pasted from a document, and would keep a rule from ever matching.
func isForeign(r rune) bool {
	return !unicode.IsGraphic(r) || strings.ContainsRune("‘’“”–—", r)
}
