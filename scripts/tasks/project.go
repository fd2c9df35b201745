// Package tasks reads the scripts of package.json and the tasks of other runners, and runs nothing.
//
// A Project holds those that can be run from a folder. Project.Script finds one, and Script.Line
// writes the call to its runner.
package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/scripts/internal/folder"
)

// A Project is all that can be run by name from a folder: the scripts of a Node.js workspace,
// and the tasks of other runners.
type Project struct {
	Workspace
	tasks []Package // from the folder and those above it
	// borrowed is set if the workspace is not the folder's own, so that its names yield to the tasks'.
	borrowed bool
	// confined is set where only package.json counts.
	confined bool
	// unread is the fault in the nearest package.json, at unreadPath. No task may take its names meanwhile.
	unread     error
	unreadPath string
}

// OpenProject returns what can be run from dir. Where no package.json is at or above dir, the
// package at fallback, if any, stands in. A broken file is among the Problems, unless nothing else is there.
func OpenProject(dir, fallback string) (Project, error) {
	above := slices.Collect(folder.Upward(dir))
	p := Project{Workspace: Workspace{Root: dir}}
	tasks, problems := Above(above)
	path, _ := FindPackage(dir) // without one there may still be tasks
	for _, at := range above {
		if folder.Exists(at, PnpmWorkspace) && (path == "" || !folder.Within(at, path)) { // a root with no package of its own
			path = filepath.Join(at, Manifest)
			break
		}
	}
	path = cmp.Or(path, fallback)
	p.tasks, p.borrowed = tasks, !slices.Contains(above, filepath.Dir(path))
	if path != "" {
		p.Workspace, p.unread = Open(path)
		p.unreadPath = path
		p.note(p.unread)
	}
	p.Problems = append(p.Problems, problems...)
	switch {
	case len(p.Packages)+len(p.tasks) > 0:
		return p, nil
	case p.Problems != nil:
		return p, JoinFirstErrors(p.Problems)
	}
	return p, fmt.Errorf("%w in %s or above, and no other runner's tasks; give dir, a folder of the project", ErrNoPackage, dir)
}

// OpenConfined returns the package at path and its own members alone: no other runner's tasks,
// and no member that a symbolic link brings in from elsewhere.
func OpenConfined(path string) (Project, error) {
	w, err := withMembers(path, true)
	return Project{Workspace: w, confined: true}, err
}

// Only narrows the project to one package of the workspace, with the tasks in that package's folder.
func (p Project) Only(name string) (Project, error) {
	member, err := p.find(name)
	if err != nil {
		return p, err
	}
	only := Project{Workspace: Workspace{Root: p.Root, Packages: []Package{member}}, confined: p.confined}
	if !p.confined {
		only.tasks, only.Problems = Above([]string{member.dir})
	}
	return only, nil
}

// own returns the files whose names need no `package`.
func (p Project) own() []Package {
	nearest := p.Packages[:min(len(p.Packages), 1)]
	if p.borrowed {
		return slices.Concat(p.tasks, nearest)
	}
	return slices.Concat(nearest, p.tasks)
}

// Dir returns the folder of the nearest package or file of tasks.
func (p Project) Dir() string { return p.own()[0].dir }

// List returns the files whose names need no `package`, then the other members, each followed by the tasks in its folder.
func (p Project) List() (own, members []Package, problems []error) {
	own, problems = p.own(), slices.Clone(p.Problems)
	for _, member := range p.Packages[min(len(p.Packages), 1):] {
		members = append(members, member)
		if p.confined {
			continue
		}
		tasks, errs := Above([]string{member.dir})
		members = append(members, slices.DeleteFunc(tasks, func(file Package) bool {
			return slices.ContainsFunc(own, func(listed Package) bool { return listed.Path == file.Path })
		})...)
		for _, err := range errs {
			if !slices.ContainsFunc(p.Problems, func(known error) bool { return known.Error() == err.Error() }) {
				problems = append(problems, err)
			}
		}
	}
	return own, members, problems
}

// Script finds a script by its name. runner may be empty: package.json keeps its names, and any other
// must be one runner's alone. It never picks another package: running the wrong one's is worse than asking.
func (p Project) Script(name, runner string) (Script, error) {
	if runner != "" && !slices.Contains(Runners(), runner) {
		return Script{}, fmt.Errorf("unknown runner %.50q; use one of %s", runner, strings.Join(Runners(), ", "))
	}
	if runner != "" && runner != NodeRunner && p.confined {
		return Script{}, errors.New("with --tools scripts only the scripts of package.json can run; leave runner out")
	}
	mayBeUnread := p.unread != nil && runner == "" && !p.borrowed && folder.Holds(p.unreadPath, `"`+name+`"`)
	if mayBeUnread || p.unread != nil && runner == NodeRunner {
		return Script{}, fmt.Errorf("%w. Until it is mended, another runner's task of this name needs runner", p.unread)
	}
	var found []Script
	for _, file := range p.own() {
		s, ok := file.Script(name)
		isNew := !slices.ContainsFunc(found, func(other Script) bool { return other.Runner == s.Runner })
		if ok && isNew && (runner == "" || runner == s.Runner) {
			found = append(found, s)
		}
	}
	switch {
	case found == nil:
		return p.unlisted(name, runner)
	case found[0].Runner == NodeRunner:
		found[0].Note = nearerNamesake(found[0], found[1:])
		return found[0], nil
	}
	found = slices.DeleteFunc(found, func(s Script) bool { return s.Runner == NodeRunner })
	if len(found) > 1 {
		var names []string
		for _, s := range found {
			names = append(names, s.Runner)
		}
		return Script{}, fmt.Errorf("several runners have %.100q; set runner to one of %s", name, strings.Join(names, ", "))
	}
	return found[0], nil
}

// nearerNamesake tells of a task that a caller in a subfolder may have meant.
func nearerNamesake(chosen Script, others []Script) string {
	for _, other := range others {
		if other.dir != chosen.dir && folder.Within(chosen.dir, other.dir) {
			return fmt.Sprintf("This is the script of %s. For the task in %s, set runner to %s.", filepath.Join(chosen.dir, Manifest), other.dir, other.Runner)
		}
	}
	return ""
}

// unlisted is for a name that none of the folder's files lists. If no other package has it either, make may.
func (p Project) unlisted(name, runner string) (Script, error) {
	own, members, problems := p.List()
	what := fmt.Sprintf("%s has no script %.100q", p.Dir(), name)
	if runner != "" {
		what += " for " + runner
	}
	var others []string
	for _, file := range members {
		if _, ok := file.Script(name); ok && (runner == "" || runner == file.Runner) {
			others = append(others, p.Label(file))
		}
	}
	if others != nil {
		return Script{}, errors.Join(fmt.Errorf("%s; set package to one that has: %.1000s", what, strings.Join(others, ", ")), JoinFirstErrors(problems))
	}
	for _, file := range own {
		if s, ok := file.unlisted(name); ok && (runner == "" || runner == file.Runner) {
			return s, nil
		}
	}
	return Script{}, errors.Join(fmt.Errorf("%s; it has %s", what, NamesIn(own)), JoinFirstErrors(problems))
}

// NamesIn lists the scripts of some files for a message, and leaves room for all the files.
func NamesIn(files []Package) string {
	const room = 800
	var lists []string
	for _, file := range files {
		var names []string
		for _, s := range file.Scripts[:min(len(file.Scripts), room)] {
			names = append(names, s.Name)
		}
		list := strings.Join(names, ", ")
		if most := room / len(files); len(list) > most {
			list = fmt.Sprintf("%.*s...", most, list)
		}
		lists = append(lists, fmt.Sprintf("%s [%s]", file.Runner, list))
	}
	return cmp.Or(strings.Join(lists, ", "), "none")
}
