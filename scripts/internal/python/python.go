// Package python recognises a Python project, its manager and its virtual environment.
package python

import (
	"path/filepath"
	"strings"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
)

// Manifest is a Python project's main file.
const Manifest = "pyproject.toml"

// Files are those that make a folder a Python project, and name what it depends on.
var Files = strings.Fields("pyproject.toml setup.py setup.cfg requirements*.txt Pipfile pytest.ini tox.ini manage.py")

// IsProject reports whether a folder is a Python project's.
func IsProject(f folder.Folder) bool {
	return f.Has(Files...) || f.Has("uv.lock", "poetry.lock", "pdm.lock", "environment.y*ml")
}

// Manager returns uv, poetry, pdm or pipenv, or "" for a project that has only pip.
func Manager(f folder.Folder) string {
	for _, m := range []string{"uv", "poetry", "pdm"} {
		if f.Has(m + ".lock") {
			return m
		}
	}
	// pdm's build back end has tables under tool.pdm too, in projects that do not use pdm.
	for _, table := range []string{"poetry]", "poetry.", "uv]", "uv.", "pdm]", "pdm.scripts", "pdm.dev-dependencies"} {
		if f.Mentions("[tool."+table, Manifest) {
			return table[:strings.IndexAny(table, "].")]
		}
	}
	if f.Has("Pipfile") {
		return "pipenv"
	}
	for dir := range folder.Upward(f.Dir) {
		if f.Has(Manifest) && folder.Holds(filepath.Join(dir, Manifest), "[tool.uv.workspace]") {
			return "uv"
		}
	}
	return ""
}

// A Venv is a Python virtual environment, or the zero value for none.
type Venv struct{ Dir, Bin string }

// NearestVenv returns the first .venv, venv or env at or above dir.
func NearestVenv(dir string, t shell.Target) Venv {
	for at := range folder.Upward(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if v, ok := VenvAt(filepath.Join(at, name), t); ok {
				return v
			}
		}
	}
	return Venv{}
}

// VenvAt returns the environment that dir would be, and whether it is one.
func VenvAt(dir string, t shell.Target) (Venv, bool) {
	v := Venv{dir, filepath.Join(dir, "bin")}
	if t.OnWindows() {
		v.Bin = filepath.Join(dir, "Scripts")
	}
	return v, v.Has("activate") || v.Has("python") || v.Has("python3") || folder.Exists(dir, "pyvenv.cfg")
}

// Has reports whether a program is installed in the environment.
func (v Venv) Has(program string) bool {
	return v.Bin != "" && (folder.Exists(v.Bin, program) || folder.Exists(v.Bin, program+".exe"))
}

// Program returns the path of one of the environment's programs.
func (v Venv) Program(name string) string { return filepath.Join(v.Bin, name) }

// MadeByUv reports whether uv made the environment, which then has no pip.
func (v Venv) MadeByUv() bool {
	return v.Dir != "" && folder.Holds(filepath.Join(v.Dir, "pyvenv.cfg"), "\nuv = ")
}
