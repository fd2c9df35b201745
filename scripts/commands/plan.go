package commands

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/python"
)

// Options apply to one command.
type Options struct {
	Shell        string // auto or "", bash, powershell or cmd
	ActivateVenv string // auto or "", on or off
	VenvPath     string
	Cwd          string
	Env          map[string]string
	StderrFile   string // if set, stderr goes there
}

// A Plan is a project command made ready for one shell.
type Plan struct {
	Resolved      string // the translated command with its arguments
	shell.Wrapped        // Resolved, wrapped as the options need
	Note          string // what the caller should know of how the command was chosen

	original string
	args     []string
	dir      string
	venv     python.Venv
	target   shell.Target
}

// Plan looks up a project's command, and writes it for the target.
func (c Config) Plan(project, key string, args []string, o Options, t shell.Target) (Plan, error) {
	dir, err := home.Folder(t.Cwd, cmp.Or(o.Cwd, t.Cwd))
	if err != nil {
		return Plan{}, fmt.Errorf("cwd: %w", err)
	}
	command, err := c.command(project, key, dir, t)
	if err != nil {
		return Plan{}, err
	}
	rules, err := c.table()
	if err != nil {
		return Plan{}, err
	}
	line := command.line
	if command.withArgs != nil && len(args) > 0 {
		line, args, err = command.withArgs(args)
		if err != nil {
			return Plan{}, err
		}
	}
	if path, err := home.Folder(dir, o.VenvPath); err == nil && o.VenvPath != "" { // the command may run above dir
		o.VenvPath = path
	}
	if command.ownVenv && o.VenvPath == "" && cmp.Or(o.ActivateVenv, "auto") == "auto" {
		o.ActivateVenv = "off"
	}
	o.Cwd = cmp.Or(command.dir, dir)
	p, err := plan(line, rules, args, o, t)
	p.Note = command.note
	return p, err
}

func plan(command string, rules table, args []string, o Options, t shell.Target) (p Plan, err error) {
	p = Plan{original: strings.TrimSpace(command), args: args, target: t}
	if p.original == "" {
		return p, errors.New("the command is empty; give it a value with setProjectCommand")
	}
	if p.dir, err = home.Folder(t.Cwd, cmp.Or(o.Cwd, t.Cwd)); err != nil {
		return p, fmt.Errorf("cwd: %w", err)
	}
	src := shell.ParseSource(p.original)
	j := shell.Job{Stderr: o.StderrFile}
	if j.Kind, err = t.Runner(o.Shell, src); err != nil {
		return p, err
	}
	if j.Env, err = variables(o.Env, j.Kind); err != nil {
		return p, err
	}
	if p.venv, err = chooseVenv(o, p.dir, src, t); err != nil {
		return p, err
	}
	j.Command = p.original
	if o.ActivateVenv != "off" {
		j.Command = keepPipInside(p.venv, src, p.dir)
	}
	runner := shell.Target{Kind: j.Kind, GOOS: t.GOOS}
	j.Shape = shell.ParseSource(keepRulesInside(p.venv, rules, runner.Commands()).translate(j.Command, runner.Commands()))
	if p.Resolved, err = runner.WithArgs(j.Shape, args); err != nil {
		return p, err
	}
	j.Command, j.Dir = p.Resolved, p.dir
	j.Venv = shell.Venv{Dir: p.venv.Dir, Bin: p.venv.Bin, HasActivate: p.venv.Has("activate")}
	p.Wrapped, err = t.Wrap(j)
	return p, err
}

func variables(env map[string]string, kind shell.Kind) ([]shell.Variable, error) {
	var vars []shell.Variable
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !syntax.ValidName(name) {
			return nil, fmt.Errorf("env: %.100q is not a variable's name; use letters, digits and _", name)
		}
		if err := shell.CheckWord(kind, env[name]); err != nil {
			return nil, fmt.Errorf("env %s: %w", name, err)
		}
		vars = append(vars, shell.Variable{Name: name, Value: env[name]})
	}
	return vars, nil
}
