package tasks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/files/datafile"
	"termbridge/internal/files/home"
	"termbridge/internal/files/jsonfile"
	"termbridge/internal/files/textfile"
	"termbridge/scripts/internal/folder"
)

// Manifest is a Node.js package's file.
const Manifest = "package.json"

// ErrNoPackage means that there is no package.json at or above a folder.
var ErrNoPackage = errors.New("no package.json")

// A Package is a package.json, or another runner's file of tasks.
type Package struct {
	Name    string // empty if it has none
	Runner  string
	Path    string
	Scripts []Script // in the file's order

	dir        string
	workspaces []string
	patterns   []targetPattern // of a Makefile
}

// Dir returns the folder in which its scripts run.
func (p Package) Dir() string { return p.dir }

// Script finds one by its name, or else by an alias.
func (p Package) Script(name string) (Script, bool) {
	i := slices.IndexFunc(p.Scripts, func(s Script) bool { return s.Name == name })
	if i < 0 {
		i = slices.IndexFunc(p.Scripts, func(s Script) bool { return slices.Contains(s.aliases, name) })
	}
	if i < 0 {
		return Script{}, false
	}
	return p.Scripts[i], true
}

// A Script is one that a package declares, or another runner's task.
type Script struct {
	Name        string
	Runner      string
	Command     string // as it is shown: for wireit the command that it runs, and for a task the first line
	Description string
	Note        string // what its caller should know of how it was chosen

	dir  string
	body string // for package.json

	// The rest are for tasks.
	aliases         []string
	private         bool
	verb, separator string
	accepts         func(args []string) error
}

// ManifestIn returns the path of the package's file in dir, or "". pnpm alone reads two more kinds.
func (m Manager) manifestIn(dir string) string {
	for _, name := range []string{Manifest, "package.json5", "package.yaml"} {
		if (name == Manifest || m == Pnpm) && folder.Exists(dir, name) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// ManifestIn asks for the manager only where it matters: Haskell has a package.yaml too.
func ManifestIn(dir string) string {
	path := Pnpm.manifestIn(dir)
	if path == "" || filepath.Base(path) == Manifest {
		return path
	}
	return ManagerFor(dir).manifestIn(dir)
}

// FindPackage returns the path of the nearest package.json at or above dir, or ErrNoPackage.
func FindPackage(dir string) (string, error) {
	for at := dir; ; at = filepath.Dir(at) {
		if path := ManifestIn(at); path != "" {
			return path, nil
		}
		if at == filepath.Dir(at) {
			return "", fmt.Errorf("%w in %s or above; give dir, a folder of the project", ErrNoPackage, dir)
		}
	}
}

// PackageAt returns the absolute path of the package.json that arg is, or is the folder of.
func PackageAt(arg string) (string, error) {
	named := arg
	if filepath.Base(arg) == Manifest {
		named = filepath.Dir(arg)
	}
	dir, err := home.Folder("", named)
	if err != nil || !folder.Exists(dir, Manifest) {
		return "", fmt.Errorf("%s is neither a package.json nor a folder that has one; give the path of either", arg)
	}
	return filepath.Abs(filepath.Join(dir, Manifest))
}

// ReadPackage reads a package.json, or what pnpm takes in its place.
func ReadPackage(path string) (Package, error) {
	p := Package{Runner: NodeRunner, Path: path, dir: filepath.Dir(path)}
	read := p.readJSON
	if filepath.Ext(path) == ".yaml" {
		read = p.readYAML
	}
	if err := read(); err != nil {
		return Package{}, err
	}
	return p, nil
}

func (p *Package) add(name, body, command, description string) {
	if name != "" && !jsonfile.IsComment(name) && !strings.HasPrefix(name, "?") {
		p.Scripts = append(p.Scripts, Script{Name: name, Runner: NodeRunner, Command: command, Description: description, body: body, dir: p.dir})
	}
}

func (p *Package) readYAML() error {
	root, err := datafile.Read(p.Path)
	if err != nil {
		return err
	}
	p.Name = root.Get("name").Text()
	for _, m := range root.Get("scripts").Members() {
		p.add(m.Name, m.Text(), m.Text(), "")
	}
	return root.Get("scripts").WantTable("scripts")
}

func (p *Package) readJSON() error {
	f, err := readManifest(p.Path)
	if err != nil {
		return err
	}
	if !bytes.ContainsRune(f.Original(), '{') { // as for a moment while it is being saved
		return f.Get("").Errorf("the file is empty; it should hold an object")
	}
	declared, err := jsonSection(f, "scripts")
	if err != nil {
		return err
	}
	p.Name, _ = f.Get("name").Text()
	if !f.Get("workspaces").IsObject() {
		p.workspaces = jsonTexts(f.Get("workspaces"))
	} else {
		p.workspaces = jsonTexts(f.Get("workspaces", "packages"))
	}
	notes, wired := descriptions(f, declared), map[string]string{}
	for _, m := range f.Get("wireit").Members() {
		wired[m.Name], _ = m.Get("command").Text()
	}
	for _, m := range declared {
		body, isText := m.Text()
		switch {
		case body == "wireit":
			p.add(m.Name, body, cmp.Or(wired[m.Name], body), notes[m.Name])
		case isText:
			p.add(m.Name, body, body, notes[m.Name])
		}
	}
	return nil
}

func readManifest(path string) (*jsonfile.File, error) {
	if filepath.Ext(path) != ".json5" {
		return jsonfile.Read(path)
	}
	text, err := textfile.ReadLF(path)
	if err != nil {
		return nil, err
	}
	return jsonfile.Parse(path, jsonfile.FromJSON5(text))
}

// descriptions gathers what the conventions in use say of each script. npm has no field for it.
func descriptions(f *jsonfile.File, declared []jsonfile.Member) map[string]string {
	notes := map[string]string{}
	add := func(name string, value jsonfile.Value) {
		if notes[name] == "" {
			notes[name] = oneLine(strings.Join(jsonTexts(value), " "))
		}
	}
	for _, section := range []jsonfile.Value{f.Get("scripts-info"), f.Get("scriptsComments"), f.Get("ntl", "descriptions")} {
		for _, m := range section.Members() {
			add(m.Name, m.Value)
		}
	}
	for _, m := range declared {
		for _, prefix := range []string{"?", "//"} {
			if name, ok := strings.CutPrefix(m.Name, prefix); ok {
				add(strings.TrimSpace(name), m.Value)
			}
		}
	}
	for _, m := range f.Get("wireit").Members() {
		add(m.Name, m.Get("description"))
		if service := m.Get("service"); service.Exists() && !service.IsFalse() { // true, or an object of settings
			notes[m.Name] = strings.TrimSpace(notes[m.Name] + " (keeps running)")
		}
	}
	return notes
}
