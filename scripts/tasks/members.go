package tasks

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// maxFolders ends a search whose pattern takes in a whole disk.
	maxFolders = 20_000
	// maxMatchSteps ends one in which many patterns each take in many folders.
	maxMatchSteps = 1_000_000
)

// A memberSearch finds the folders of a workspace's members, by the rules of its manager.
type memberSearch struct {
	root     string
	manager  Manager
	wanted   []glob
	unwanted []glob
	listings map[string][]fs.DirEntry // by the path from root
	steps    int
}

// memberDirs returns the folders that the patterns take in. They need not hold a package.
func memberDirs(root string, m Manager, patterns []string) (dirs []string, err error) {
	s := &memberSearch{root: root, manager: m, listings: map[string][]fs.DirEntry{}}
	budget := maxPatterns
	for _, pattern := range patterns {
		if err := s.addPattern(pattern, &budget); err != nil {
			return nil, fmt.Errorf("the workspace pattern %.200q in %s: %w", pattern, root, err)
		}
	}
	for _, g := range s.wanted {
		found := s.walk(".", g, nil)
		slices.Sort(found)
		// bun takes in a folder that is named outright, whatever leaves it out.
		isNamed := m == Bun && !slices.ContainsFunc(g, func(s segment) bool { return !s.isPlain() })
		for _, rel := range slices.Compact(found) {
			s.steps += len(s.unwanted)
			if s.exhausted() {
				break
			}
			if isNamed || !slices.ContainsFunc(s.unwanted, func(g glob) bool { return g.matches(rel) }) {
				dirs = append(dirs, filepath.Join(root, filepath.FromSlash(rel)))
			}
		}
	}
	if s.exhausted() {
		err = fmt.Errorf("the workspace patterns in %s take in more than %d folders; narrow them", root, maxFolders)
	}
	return dirs, err
}

func (s *memberSearch) exhausted() bool {
	return len(s.listings) > maxFolders || s.steps > maxMatchSteps
}

func (s *memberSearch) addPattern(pattern string, budget *int) error {
	if len(pattern) > maxPattern {
		return fmt.Errorf("it is longer than %d bytes", maxPattern)
	}
	pattern = strings.ReplaceAll(pattern, `\`, "/")
	// pnpm and yarn berry take a first !( for a group, as in !(test)/*.
	bare := strings.TrimLeft(pattern, "!")
	if strings.HasPrefix(pattern, "!(") && (s.manager == Pnpm || s.manager == YarnBerry) {
		bare = pattern
	}
	negated := (len(pattern)-len(bare))%2 == 1
	if s.manager == Npm {
		bare = strings.TrimLeft(bare, "/")
	}
	if negated && s.manager == Yarn || strings.HasPrefix(bare, "/") { // yarn 1 leaves nothing out
		return nil
	}
	if s.manager == Npm && !negated {
		s.unwanted = slices.DeleteFunc(s.unwanted, func(g glob) bool { return liftedBy(g, path.Clean(bare)) })
	}
	alternatives, err := expandBraces(bare, budget)
	for _, alternative := range alternatives {
		g, err := parseGlob(alternative)
		if err != nil {
			return err
		}
		if negated {
			s.unwanted = append(s.unwanted, g)
		} else {
			s.wanted = append(s.wanted, g)
		}
	}
	return err
}

// liftedBy is npm's rule: a ! pattern is dropped whole if it matches the text of a later pattern.
// For this, a/** does not match a itself.
func liftedBy(unwanted glob, pattern string) bool {
	last := len(unwanted) - 1
	return unwanted.matches(pattern) && (!unwanted[last].isDeep() || !unwanted[:last].matches(pattern))
}

// walk appends the paths under rel that match the rest of a pattern.
func (s *memberSearch) walk(rel string, g glob, found []string) []string {
	s.steps++
	switch {
	case s.exhausted():
		return found
	case len(g) == 0:
		return append(found, rel)
	case g[0].isPlain():
		return s.walk(path.Join(rel, g[0].text), g[1:], found)
	case g[0].isDeep():
		found = s.walk(rel, g[1:], found)
	}
	for _, entry := range s.list(rel) {
		s.steps++
		switch name := entry.Name(); {
		case s.hides(g[0], name) || !g[0].matches(name):
		case !g[0].isDeep():
			found = s.walk(path.Join(rel, name), g[1:], found)
		case entry.IsDir():
			found = s.walk(path.Join(rel, name), g, found)
		default: // a link may loop, so it may be a member but is not searched
			found = s.walk(path.Join(rel, name), g[1:], found)
		}
	}
	return found
}

// hides keeps installed and hidden folders from wildcards, as the managers do.
func (s *memberSearch) hides(pattern segment, name string) bool {
	if strings.HasPrefix(name, ".") {
		seesHidden := strings.HasPrefix(pattern.text, "!(") && (s.manager == Pnpm || s.manager == YarnBerry)
		return !seesHidden && !strings.HasPrefix(pattern.text, ".")
	}
	return name == "node_modules" || name == "bower_components" && s.manager == Pnpm
}

func (s *memberSearch) list(rel string) []fs.DirEntry {
	entries, known := s.listings[rel]
	if !known {
		entries, _ = os.ReadDir(filepath.Join(s.root, filepath.FromSlash(rel))) // what is no folder holds no member
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Type().IsRegular() })
		s.listings[rel] = slices.Clone(entries)
	}
	return entries
}
