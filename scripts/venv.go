package scripts

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

// A venv is a Python virtual environment, or the zero value for none.
type venv struct{ dir, bin string }

var pythonTools = strings.Fields("python pip uvicorn pytest flask django django-admin poetry pipenv py")

// programName reduces a command's first word to what it runs: python3.12 and Python.exe are python.
func programName(w shell.Word) string {
	return strings.TrimRight(strings.TrimSuffix(strings.ToLower(w.Text), ".exe"), "0123456789.")
}

// runs reports whether one of the line's commands is one of these programs.
func runs(s shell.Source, programs ...string) bool {
	return slices.ContainsFunc(s.Calls(), func(words []shell.Word) bool { return slices.Contains(programs, programName(words[0])) })
}

func chooseVenv(o Options, dir string, src shell.Source, t shell.Target) (venv, error) {
	switch o.ActivateVenv {
	case "on":
	case "off":
		return venv{}, nil
	case "", "auto":
		if !runs(src, pythonTools...) {
			return venv{}, nil
		}
	default:
		return venv{}, fmt.Errorf("unknown activateVenv %.50q; use auto, on or off", o.ActivateVenv)
	}
	if o.VenvPath != "" {
		path, err := home.Folder(dir, o.VenvPath)
		if v, ok := venvAt(path, t); err == nil && ok {
			return v, nil
		}
		return venv{}, fmt.Errorf("venvPath: %.500s is not a virtual environment (looked from %s); make one with python -m venv", o.VenvPath, dir)
	}
	v := nearestVenv(dir, t)
	if v.dir == "" && o.ActivateVenv == "on" {
		return venv{}, fmt.Errorf("there is no .venv, venv or env in %s or above; give venvPath, or make one with python -m venv .venv", dir)
	}
	return v, nil
}

func nearestVenv(dir string, t shell.Target) venv {
	for at := range upward(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if v, ok := venvAt(filepath.Join(at, name), t); ok {
				return v
			}
		}
	}
	return venv{}
}

func venvAt(dir string, t shell.Target) (venv, bool) {
	v := venv{dir, filepath.Join(dir, "bin")}
	if t.OnWindows() {
		v.bin = filepath.Join(dir, "Scripts")
	}
	return v, v.has("activate") || v.has("python") || v.has("python3") || exists(dir, "pyvenv.cfg")
}

func (v venv) has(program string) bool {
	return v.bin != "" && (exists(v.bin, program) || exists(v.bin, program+".exe"))
}

func (v venv) program(name string) string { return filepath.Join(v.bin, name) }

func (v venv) madeByUv() bool {
	return v.dir != "" && holds(filepath.Join(v.dir, "pyvenv.cfg"), "\nuv = ")
}

// keepPipInside rewrites each pip that the environment lacks, as uv's do. The shell would go on
// along PATH to the system's, and change that Python instead.
func (v venv) keepPipInside(src shell.Source, dir string) string {
	var edits []shell.Word
	for _, words := range src.Calls() {
		pip := words[0]
		switch {
		case programName(pip) != "pip" || v.has(pip.Text):
			continue
		case v.has("pip"):
			pip.Text = "pip"
		case v.madeByUv() || v.dir == "" && isUvProject(dir):
			pip.Text = "uv pip"
		case v.dir != "":
			pip.Text = "python -m pip"
		}
		edits = append(edits, pip)
	}
	return src.Replace(edits)
}

func isUvProject(dir string) bool {
	for at := range upward(dir) {
		if f := openFolder(at); isPython(f) {
			return pythonManagerOf(f) == "uv"
		}
	}
	return false
}

// keepRulesInside drops the rules that would lead out of the environment, as python to py does.
func (v venv) keepRulesInside(rules table, c column) table {
	rules = maps.Clone(rules)
	for _, program := range []string{"python", "pip"} {
		if text, _ := rules[program].replacement(c); v.has(program) && !v.has(text) {
			delete(rules, program)
		}
	}
	return rules
}
