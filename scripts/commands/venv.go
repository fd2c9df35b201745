package commands

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
	"termbridge/scripts/internal/python"
)

var pythonTools = strings.Fields("python pip uvicorn pytest flask django django-admin poetry pipenv py")

// programName reduces a command's first word to what it runs: python3.12 and Python.exe are python.
func programName(w shell.Word) string {
	return strings.TrimRight(strings.TrimSuffix(strings.ToLower(w.Text), ".exe"), "0123456789.")
}

// runs reports whether one of the line's commands is one of these programs.
func runs(s shell.Source, programs ...string) bool {
	return slices.ContainsFunc(s.Calls(), func(words []shell.Word) bool { return slices.Contains(programs, programName(words[0])) })
}

func chooseVenv(o Options, dir string, src shell.Source, t shell.Target) (python.Venv, error) {
	switch o.ActivateVenv {
	case "on":
	case "off":
		return python.Venv{}, nil
	case "", "auto":
		if !runs(src, pythonTools...) {
			return python.Venv{}, nil
		}
	default:
		return python.Venv{}, fmt.Errorf("unknown activateVenv %.50q; use auto, on or off", o.ActivateVenv)
	}
	if o.VenvPath != "" {
		path, err := home.Folder(dir, o.VenvPath)
		if v, ok := python.VenvAt(path, t); err == nil && ok {
			return v, nil
		}
		return python.Venv{}, fmt.Errorf("venvPath: %.500s is not a virtual environment (looked from %s); make one with python -m venv", o.VenvPath, dir)
	}
	v := python.NearestVenv(dir, t)
	if v.Dir == "" && o.ActivateVenv == "on" {
		return python.Venv{}, fmt.Errorf("there is no .venv, venv or env in %s or above; give venvPath, or make one with python -m venv .venv", dir)
	}
	return v, nil
}

// keepPipInside rewrites each pip that the environment lacks, as uv's do. The shell would go on
// along PATH to the system's, and change that Python instead.
func keepPipInside(v python.Venv, src shell.Source, dir string) string {
	var edits []shell.Word
	for _, words := range src.Calls() {
		pip := words[0]
		switch {
		case programName(pip) != "pip" || v.Has(pip.Text):
			continue
		case v.Has("pip"):
			pip.Text = "pip"
		case v.MadeByUv() || v.Dir == "" && isUvProject(dir):
			pip.Text = "uv pip"
		case v.Dir != "":
			pip.Text = "python -m pip"
		}
		edits = append(edits, pip)
	}
	return src.Replace(edits)
}

func isUvProject(dir string) bool {
	for at := range folder.Upward(dir) {
		if f := folder.Open(at); python.IsProject(f) {
			return python.Manager(f) == "uv"
		}
	}
	return false
}

// keepRulesInside drops the rules that would lead out of the environment, as python to py does.
func keepRulesInside(v python.Venv, rules table, c column) table {
	rules = maps.Clone(rules)
	for _, program := range []string{"python", "pip"} {
		if text, _ := rules[program].replacement(c); v.Has(program) && !v.Has(text) {
			delete(rules, program)
		}
	}
	return rules
}
