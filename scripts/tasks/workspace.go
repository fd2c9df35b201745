package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/scripts/internal/folder"
)

// PnpmWorkspace lists the members of a pnpm workspace.
const PnpmWorkspace = "pnpm-workspace.yaml"

// A Workspace is a package with the others that belong with it.
type Workspace struct {
	Root     string    // the folder that declares them
	Packages []Package // first the one that was asked for
	Problems []error   // why others are missing
}

// Open returns the package at path, with its members and the rest of the workspace it is in.
func Open(path string) (Workspace, error) {
	own := filepath.Dir(path)
	w, err := withMembers(path, false)
	if err != nil {
		return w, err
	}
	for dir := range folder.Upward(own) {
		outerPath := ManifestIn(dir)
		if dir == own || outerPath == "" && !folder.Exists(dir, PnpmWorkspace) {
			continue
		}
		// A broken package.json further up need not keep this one from working.
		outer, err := withMembers(cmp.Or(outerPath, filepath.Join(dir, Manifest)), false)
		if err == nil && outer.holdsAll(w) && outer.prefer(own) {
			w = outer
		}
	}
	return w, nil
}

// Enter puts first the package that dir belongs to, and reports whether it is one of these.
func (w *Workspace) Enter(dir string) bool {
	nearest, err := FindPackage(folder.RealPath(dir))
	return err == nil && w.prefer(filepath.Dir(nearest))
}

func (w *Workspace) prefer(dir string) bool {
	dir = folder.RealPath(dir)
	i := slices.IndexFunc(w.Packages, func(p Package) bool { return folder.RealPath(p.dir) == dir })
	if i > 0 {
		w.Packages = slices.Concat(w.Packages[i:i+1], w.Packages[:i], w.Packages[i+1:])
	}
	return i >= 0
}

func (w Workspace) holdsAll(other Workspace) bool {
	dirs := map[string]bool{}
	for _, p := range w.Packages {
		dirs[folder.RealPath(p.dir)] = true
	}
	return !slices.ContainsFunc(other.Packages, func(p Package) bool { return !dirs[folder.RealPath(p.dir)] })
}

func withMembers(path string, confined bool) (Workspace, error) {
	w := Workspace{Root: filepath.Dir(path)}
	root, err := ReadPackage(path)
	if errors.Is(err, fs.ErrNotExist) && folder.Exists(w.Root, PnpmWorkspace) { // pnpm needs no root package
		root, err = Package{Runner: NodeRunner, Path: path, dir: w.Root}, nil
	}
	if err != nil {
		return w, err
	}
	w.Packages = []Package{root}
	if root.workspaces == nil && !folder.Exists(w.Root, PnpmWorkspace) {
		return w, nil
	}
	m, patterns := ManagerFor(w.Root), root.workspaces
	if m == Pnpm && folder.Exists(w.Root, PnpmWorkspace) {
		patterns, err = pnpmPatterns(filepath.Join(w.Root, PnpmWorkspace))
		w.note(err)
	}
	seen := map[string]bool{folder.RealPath(w.Root): true}
	w.addMembers(w.Root, m, patterns, confined, seen)
	for nested := 1; m == YarnBerry && nested < len(w.Packages); nested++ { // its members may have members
		w.addMembers(w.Packages[nested].dir, m, w.Packages[nested].workspaces, confined, seen)
	}
	return w, nil
}

func (w *Workspace) note(problem error) {
	if problem != nil {
		w.Problems = append(w.Problems, problem)
	}
}

func (w *Workspace) addMembers(root string, m Manager, patterns []string, confined bool, seen map[string]bool) {
	dirs, err := memberDirs(root, m, patterns)
	w.note(err)
	for _, dir := range dirs {
		path, target := m.manifestIn(dir), folder.RealPath(dir)
		if path == "" || seen[target] || confined && !folder.Within(folder.RealPath(commonParent(root, dir)), folder.RealPath(path)) {
			continue
		}
		seen[target] = true
		member, err := ReadPackage(path)
		if err == nil {
			w.Packages = append(w.Packages, member)
		}
		w.note(err)
	}
}

// commonParent returns root, or the folder above it to which a pattern climbed with .. to reach dir.
func commonParent(root, dir string) string {
	for !folder.Within(root, dir) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	return root
}

func pnpmPatterns(path string) ([]string, error) {
	root, err := datafile.Read(path)
	if err != nil {
		return nil, err
	}
	packages := root.Get("packages")
	// Without its quotes, a pattern such as !test is a YAML tag with no text.
	if packages.Exists() && (!packages.IsList() || len(packages.Texts()) < len(packages.OneOrMany())) {
		return nil, packages.Errorf(`want "packages:" and then a line such as - "apps/*" for each pattern, in quotes`)
	}
	return packages.Texts(), nil
}

// Folder returns a package's folder from the workspace's root, with forward slashes.
func (w Workspace) Folder(p Package) string {
	rel, err := filepath.Rel(w.Root, p.dir)
	if err != nil {
		return p.dir
	}
	return filepath.ToSlash(rel)
}

// Label returns what a caller can give as `package` to mean this one.
func (w Workspace) Label(p Package) string { return cmp.Or(p.Name, w.Folder(p)) }

// find returns a package by its name or its folder, or else by the end of either if only one ends so.
func (w Workspace) find(name string) (Package, error) {
	folder := path.Clean(filepath.ToSlash(name))
	var named, ending []Package
	var known []string
	for _, p := range w.Packages {
		if p.Name == name {
			named = append(named, p)
		}
		if strings.HasSuffix(p.Name, "/"+name) || strings.HasSuffix(w.Folder(p), "/"+folder) {
			ending = append(ending, p)
		}
		known = append(known, w.Label(p))
	}
	if len(named) == 1 {
		return named[0], nil
	}
	for _, p := range w.Packages {
		if w.Folder(p) == folder || p.dir == filepath.Clean(name) {
			return p, nil
		}
	}
	if named == nil {
		named = ending
	}
	if len(named) == 1 {
		return named[0], nil
	}
	if len(named) > 1 {
		var folders []string
		for _, p := range named {
			folders = append(folders, w.Folder(p))
		}
		return Package{}, fmt.Errorf("several packages match %.100q; set package to one of their folders: %.1000s", name, strings.Join(folders, ", "))
	}
	err := fmt.Errorf("no package %.100q in %s; there are [%.1000s]", name, w.Root, strings.Join(known, ", "))
	return Package{}, errors.Join(err, JoinFirstErrors(w.Problems))
}
