package scripts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

// A Target is the shell that a line will be typed into.
type Target struct {
	Kind shell.Kind
	Cwd  string // empty if it is not to be relied on

	goos string // set by tests, to write for another system
}

func (t Target) system() dialect { return dialectOf(cmp.Or(t.goos, runtime.GOOS)) }

// windowsShell reports whether the shell writes paths with backslashes.
func (t Target) windowsShell() bool {
	return t.system() == windows && (t.Kind == shell.Cmd || t.Kind.IsPowerShell())
}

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
	Resolved string // the translated command with its arguments
	Line     string // what to type: Resolved, wrapped as the options need
	Note     string // what the caller should know of how the command was chosen

	original string
	args     []string
	dir      string
	venv     venv
	target   Target
}

// Plan looks up a project's command, and writes it for the target.
func (c Config) Plan(project, key string, args []string, o Options, t Target) (Plan, error) {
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

func plan(command string, rules table, args []string, o Options, t Target) (p Plan, err error) {
	p = Plan{original: strings.TrimSpace(command), args: args, target: t}
	if p.original == "" {
		return p, errors.New("the command is empty; give it a value with setProjectCommand")
	}
	if p.dir, err = home.Folder(t.Cwd, cmp.Or(o.Cwd, t.Cwd)); err != nil {
		return p, fmt.Errorf("cwd: %w", err)
	}
	src := parse(p.original)
	j := job{stderr: o.StderrFile}
	if j.kind, err = t.runner(o.Shell, src); err != nil {
		return p, err
	}
	if j.env, err = variables(o.Env, j.kind); err != nil {
		return p, err
	}
	if p.venv, err = chooseVenv(o, p.dir, src, t.system()); err != nil {
		return p, err
	}
	j.command = p.original
	if o.ActivateVenv != "off" {
		j.command = p.venv.keepPipInside(src, p.dir)
	}
	j.command = t.translate(j.command, p.venv.keepRulesInside(rules, t.system()), j.kind)
	j.shape = parse(j.command)
	if p.Resolved, err = t.withArgs(j.shape, args, j.kind); err != nil {
		return p, err
	}
	j.command, j.dir, j.venv = p.Resolved, p.dir, p.venv
	p.Line, err = t.line(j)
	return p, err
}

// runner returns the kind of shell that is to run the command.
func (t Target) runner(option string, src source) (shell.Kind, error) {
	switch option {
	case "", "auto":
		if t.Kind == shell.Fish && src.needsBourne() {
			return shell.Bash, nil
		}
		return t.Kind, nil
	case "bash":
		return shell.Bash, nil
	case "powershell":
		switch {
		case t.Kind.IsPowerShell():
			return t.Kind, nil
		case t.system() == windows:
			return shell.WindowsPS, nil // the one that every Windows has
		}
		return shell.PowerShell, nil
	case "cmd":
		if t.system() != windows || t.Kind != shell.Cmd && !t.Kind.IsPowerShell() {
			return "", errors.New("shell cmd needs a cmd or PowerShell session on Windows; use auto")
		}
		return shell.Cmd, nil
	}
	return "", fmt.Errorf("unknown shell %.50q; use auto, bash, powershell or cmd", option)
}

func (t Target) translate(command string, rules table, kind shell.Kind) string {
	switch {
	case t.system() != windows:
		return rules.translate(command, t.system())
	case kind == shell.Cmd:
		return forCmd(rules.translate(command, windows))
	case kind.IsPowerShell():
		return rules.translate(command, powerShell)
	}
	return command // Git Bash has the Unix commands, and no python3
}

func variables(env map[string]string, kind shell.Kind) ([]variable, error) {
	var vars []variable
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !syntax.ValidName(name) {
			return nil, fmt.Errorf("env: %.100q is not a variable's name; use letters, digits and _", name)
		}
		if err := checkWord(env[name], kind); err != nil {
			return nil, fmt.Errorf("env %s: %w", name, err)
		}
		vars = append(vars, variable{name, env[name]})
	}
	return vars, nil
}
