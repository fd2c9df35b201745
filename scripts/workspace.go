package scripts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"termbridge/internal/textfile"
)

const (
	pnpmWorkspace = "pnpm-workspace.yaml"
	// maxFolders ends a search whose pattern takes in a whole disk.
	maxFolders = 20_000
)

// A Workspace is a package with the others that belong with it.
type Workspace struct {
	Root     string    // the folder that declares them
	Packages []Package // first the one that was asked for
	Problems []error   // why others are missing
}

// Open returns the package at path, with its members and the rest of the workspace it is in.
func Open(path string) (Workspace, error) {
	own, err := withMembers(path, false)
	if err != nil || len(own.Packages) > 1 {
		return own, err
	}
	for dir := range upward(own.Root) {
		if dir == own.Root || !exists(dir, manifest) && !exists(dir, pnpmWorkspace) {
			continue
		}
		// A broken package.json further up need not keep this one from working.
		if outer, err := withMembers(filepath.Join(dir, manifest), false); err == nil && outer.prefer(own.Root) {
			return outer, nil
		}
	}
	return own, nil
}

// OpenConfined returns the package at path and its own members alone, without any that a
// symbolic link brings in from elsewhere.
func OpenConfined(path string) (Workspace, error) { return withMembers(path, true) }

// Enter puts first the package that dir belongs to, and reports whether it is one of these.
func (w *Workspace) Enter(dir string) bool {
	nearest, err := FindPackage(realPath(dir))
	return err == nil && w.prefer(filepath.Dir(nearest))
}

func (w *Workspace) prefer(dir string) bool {
	dir = realPath(dir)
	i := slices.IndexFunc(w.Packages, func(p Package) bool { return realPath(p.Dir()) == dir })
	if i > 0 {
		w.Packages = slices.Concat(w.Packages[i:i+1], w.Packages[:i], w.Packages[i+1:])
	}
	return i >= 0
}

func withMembers(path string, confined bool) (Workspace, error) {
	w := Workspace{Root: filepath.Dir(path)}
	root, err := ReadPackage(path)
	if err == nil {
		w.Packages = append(w.Packages, root)
	} else if !errors.Is(err, fs.ErrNotExist) || !exists(w.Root, pnpmWorkspace) { // pnpm needs no root package
		return w, err
	}
	patterns, err := pnpmPatterns(w.Root)
	if err != nil {
		w.Problems = append(w.Problems, err)
	}
	if patterns == nil {
		patterns = root.workspaces
	}
	dirs, err := memberDirs(w.Root, patterns, confined)
	if err != nil {
		w.Problems = append(w.Problems, err)
	}
	for _, dir := range dirs {
		if member, err := ReadPackage(filepath.Join(dir, manifest)); err != nil {
			w.Problems = append(w.Problems, err)
		} else {
			w.Packages = append(w.Packages, member)
		}
	}
	if len(w.Packages) == 0 {
		return w, fmt.Errorf("%w in %s", ErrNoPackage, w.Root)
	}
	return w, nil
}

func pnpmPatterns(dir string) ([]string, error) {
	path := filepath.Join(dir, pnpmWorkspace)
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		Packages []string `yaml:"packages"`
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf(`%s: %.300s; want "packages:" and then a line such as - "apps/*" for each pattern, quoted, and indented with spaces`,
			path, strings.Join(strings.Fields(err.Error()), " "))
	}
	return file.Packages, nil
}

// memberDirs returns the folders with a package.json that the patterns take in. One that
// starts with ! leaves folders out.
func memberDirs(root string, patterns []string, confined bool) (dirs []string, err error) {
	var wanted, unwanted []string
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(strings.ReplaceAll(pattern, `\`, "/"), "!")
		if negated {
			unwanted = append(unwanted, path.Clean(pattern))
		} else {
			wanted = append(wanted, path.Clean(pattern))
		}
	}
	seen, budget := map[string]bool{realPath(root): true}, maxFolders
	for _, pattern := range wanted {
		top := root
		for strings.HasPrefix(pattern, "../") {
			top, pattern = filepath.Dir(top), pattern[len("../"):]
		}
		var options []doublestar.GlobOption
		if strings.Contains(pattern, "**") {
			options = append(options, doublestar.WithNoFollow()) // links may loop
		}
		matches, globErr := doublestar.Glob(sourceFS{os.DirFS(top), &budget}, pattern, options...)
		if globErr != nil {
			err = fmt.Errorf("the workspace pattern %q in %s: %w", pattern, root, globErr)
		}
		slices.Sort(matches)
		for _, match := range matches {
			dir := filepath.Join(top, filepath.FromSlash(match))
			if !exists(dir, manifest) || slices.ContainsFunc(unwanted, func(p string) bool { return doublestar.MatchUnvalidated(p, match) }) {
				continue
			}
			if target := realPath(dir); !seen[target] && (!confined || within(realPath(top), realPath(filepath.Join(dir, manifest)))) {
				seen[target], dirs = true, append(dirs, dir)
			}
		}
	}
	if budget < 0 {
		err = fmt.Errorf("the workspace patterns in %s take in more than %d folders; narrow them", root, maxFolders)
	}
	return dirs, err
}

// sourceFS hides installed and hidden folders from wildcards, as the managers do.
type sourceFS struct {
	fs.FS
	budget *int // of folders to read
}

func (s sourceFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.FS, name) }

func (s sourceFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if *s.budget--; *s.budget < 0 {
		return nil, nil
	}
	entries, err := fs.ReadDir(s.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Type().IsRegular() || e.Name() == "node_modules" || strings.HasPrefix(e.Name(), ".")
	}), err
}

// Folder returns a package's folder from the workspace's root, with forward slashes.
func (w Workspace) Folder(p Package) string {
	rel, err := filepath.Rel(w.Root, p.Dir())
	if err != nil {
		return p.Dir()
	}
	return filepath.ToSlash(rel)
}

// Script finds a script in the package with this name or folder. With none, it looks in the
// first package. It never picks another package by itself: running the wrong one's is worse than asking.
func (w Workspace) Script(name, packageName string) (Script, error) {
	p, err := w.Package(packageName)
	if err != nil {
		return Script{}, err
	}
	var names, others []string
	for _, s := range p.Scripts {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	for _, other := range w.Packages {
		if slices.ContainsFunc(other.Scripts, func(s Script) bool { return s.Name == name }) {
			others = append(others, cmp.Or(other.Name, w.Folder(other)))
		}
	}
	if others != nil {
		return Script{}, fmt.Errorf("%s has no script %.100q; set package to one that has: %.1000s", p.Path, name, strings.Join(others, ", "))
	}
	return Script{}, fmt.Errorf("%s has no script %.100q; it has [%.1000s]", p.Path, name, strings.Join(names, ", "))
}

// Package finds a package by its name or folder; "" is the first.
func (w Workspace) Package(name string) (Package, error) {
	if name == "" {
		return w.Packages[0], nil
	}
	var named []Package
	var known []string
	for _, p := range w.Packages {
		if p.Name == name {
			named = append(named, p)
		}
		known = append(known, cmp.Or(p.Name, w.Folder(p)))
	}
	if len(named) == 1 {
		return named[0], nil
	}
	for _, p := range w.Packages {
		if w.Folder(p) == path.Clean(filepath.ToSlash(name)) || p.Dir() == filepath.Clean(name) {
			return p, nil
		}
	}
	if len(named) > 1 {
		return Package{}, fmt.Errorf("several packages are named %q; set package to a folder, such as %s", name, w.Folder(named[1]))
	}
	err := fmt.Errorf("no package %.100q in %s; there are [%.1000s]", name, w.Root, strings.Join(known, ", "))
	return Package{}, errors.Join(append([]error{err}, w.Problems[:min(len(w.Problems), 5)]...)...)
}
