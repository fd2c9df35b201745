package scripts

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A venv is a Python virtual environment, or the zero value for none.
type venv struct{ dir, bin string }

var pythonTools = strings.Fields("python pip uvicorn pytest flask django django-admin poetry pipenv py")

// programName reduces a command's first word to what it runs: python3.12 and Python.exe are python.
func programName(w word) string {
	return strings.TrimRight(strings.TrimSuffix(strings.ToLower(w.text), ".exe"), "0123456789.")
}

// runs reports whether one of the line's commands is one of these programs.
func (s source) runs(programs ...string) bool {
	return slices.ContainsFunc(s.calls(), func(words []word) bool { return slices.Contains(programs, programName(words[0])) })
}

func chooseVenv(o Options, dir string, src source, system dialect) (venv, error) {
	switch o.ActivateVenv {
	case "on":
	case "off":
		return venv{}, nil
	case "", "auto":
		if !src.runs(pythonTools...) {
			return venv{}, nil
		}
	default:
		return venv{}, fmt.Errorf("unknown activateVenv %.50q; use auto, on or off", o.ActivateVenv)
	}
	if o.VenvPath != "" {
		path, err := Resolve(dir, o.VenvPath)
		if v, ok := venvAt(path, system); err == nil && ok {
			return v, nil
		}
		return venv{}, fmt.Errorf("venvPath: %.500s is not a virtual environment (looked from %s); make one with python -m venv", o.VenvPath, dir)
	}
	for at := range upward(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if v, ok := venvAt(filepath.Join(at, name), system); ok {
				return v, nil
			}
		}
	}
	if o.ActivateVenv == "on" {
		return venv{}, fmt.Errorf("there is no .venv, venv or env in %s or above; give venvPath, or make one with python -m venv .venv", dir)
	}
	return venv{}, nil
}

func venvAt(dir string, system dialect) (venv, bool) {
	v := venv{dir, filepath.Join(dir, "bin")}
	if system == windows {
		v.bin = filepath.Join(dir, "Scripts")
	}
	return v, v.has("activate") || v.has("python") || v.has("python3") || exists(dir, "pyvenv.cfg")
}

func (v venv) has(program string) bool {
	return v.bin != "" && (exists(v.bin, program) || exists(v.bin, program+".exe"))
}

// spare drops the rules that would lead out of the environment, as python to py does.
func (v venv) spare(rules table, system dialect) table {
	rules = maps.Clone(rules)
	for _, program := range []string{"python", "pip"} {
		if v.has(program) && !v.has(rules[program][system]) {
			delete(rules, program)
		}
	}
	return rules
}
