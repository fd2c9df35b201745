package scripts

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"termbridge/internal/jsonfile"
)

const manifest = "package.json"

// ErrNoPackage means that there is no package.json at or above a folder.
var ErrNoPackage = errors.New("no package.json")

// A Package is a package.json.
type Package struct {
	Name    string // empty if it has none
	Path    string
	Scripts []Script // in the file's order

	workspaces []string
}

// Dir returns the package's folder.
func (p Package) Dir() string { return filepath.Dir(p.Path) }

// A Script is one that a package declares.
type Script struct {
	Name        string
	Command     string // for a wireit script, the command that wireit runs
	Description string

	body string
	dir  string
}

// FindPackage returns the path of the nearest package.json at or above dir, or ErrNoPackage.
func FindPackage(dir string) (string, error) {
	for at := dir; ; at = filepath.Dir(at) {
		if exists(at, manifest) {
			return filepath.Join(at, manifest), nil
		}
		if at == filepath.Dir(at) {
			return "", fmt.Errorf("%w in %s or above; give dir, a folder of the project", ErrNoPackage, dir)
		}
	}
}

// PackageAt returns the absolute path of the package.json that arg is, or is the folder of.
func PackageAt(arg string) (string, error) {
	folder := arg
	if filepath.Base(arg) == manifest {
		folder = filepath.Dir(arg)
	}
	dir, err := Resolve("", folder) // a client's config does not expand ~
	if err != nil || !exists(dir, manifest) {
		return "", fmt.Errorf("%s is neither a package.json nor a folder that has one; give the path of either", arg)
	}
	return filepath.Abs(filepath.Join(dir, manifest))
}

// ReadPackage reads a package.json.
func ReadPackage(path string) (Package, error) {
	f, err := jsonfile.Read(path)
	if err != nil {
		return Package{}, err
	}
	if !bytes.ContainsRune(f.Original(), '{') { // as for a moment while it is being saved
		return Package{}, f.Get("").Errorf("the file is empty; it should hold an object")
	}
	p := Package{Path: path}
	p.Name, _ = f.Get("name").Text()
	for _, pattern := range append(f.Get("workspaces").Elements(), f.Get("workspaces", "packages").Elements()...) {
		if text, ok := pattern.Text(); ok {
			p.workspaces = append(p.workspaces, text)
		}
	}
	declared := f.Get("scripts")
	if declared.Exists() && !declared.IsObject() {
		return Package{}, declared.Errorf(`"scripts" should be an object, as in {"test": "node --test"}`)
	}
	members, notes := declared.Members(), descriptions(f)
	for _, m := range members {
		body, ok := m.Text()
		if !ok || m.Name == "" || isComment(m.Name) || strings.HasPrefix(m.Name, "?") {
			continue
		}
		s := Script{Name: m.Name, Command: body, Description: notes[m.Name], body: body, dir: p.Dir()}
		if body == "wireit" {
			if command, ok := f.Get("wireit", m.Name, "command").Text(); ok {
				s.Command = command
			}
		}
		p.Scripts = append(p.Scripts, s)
	}
	return p, nil
}

// descriptions gathers what the conventions in use say of each script. npm has no field for it.
func descriptions(f *jsonfile.File) map[string]string {
	notes := map[string]string{}
	add := func(name string, value jsonfile.Value) {
		var words []string
		for _, part := range append(value.Elements(), value) {
			text, _ := part.Text()
			words = append(words, strings.Fields(text)...)
		}
		if notes[name] == "" {
			notes[name] = strings.Join(words, " ")
		}
	}
	for _, section := range []jsonfile.Value{f.Get("scripts-info"), f.Get("scriptsComments"), f.Get("ntl", "descriptions")} {
		for _, m := range section.Members() {
			add(m.Name, m.Value)
		}
	}
	for _, m := range f.Get("scripts").Members() {
		for _, prefix := range []string{"?", "//"} {
			if name, ok := strings.CutPrefix(m.Name, prefix); ok {
				add(strings.TrimSpace(name), m.Value)
			}
		}
	}
	for _, m := range f.Get("wireit").Members() {
		add(m.Name, m.Get("description"))
		if m.Get("service").Exists() {
			var service any // true, or an object of settings
			if m.Get("service").Decode(&service) == nil && service != false {
				notes[m.Name] = strings.TrimSpace(notes[m.Name] + " (keeps running)")
			}
		}
	}
	return notes
}
