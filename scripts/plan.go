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

	"termbridge/internal/shell"
)

// ErrNoCommand means that neither the project nor the defaults have the key.
var ErrNoCommand = errors.New("no such command")

// A Target is the shell that a line will be typed into.
type Target struct {
	Kind shell.Kind
	Cwd  string // empty if it is not to be relied on

	goos string // set by tests, to write for another system
}

func (t Target) system() dialect { return dialectOf(cmp.Or(t.goos, runtime.GOOS)) }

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

	original string
	args     []string
	dir      string
	venv     venv
	target   Target
}

// Plan looks up a project's command, and writes it for the target.
func (c Config) Plan(project, key string, args []string, o Options, t Target) (Plan, error) {
	command, err := c.Command(project, key)
	if err != nil {
		return Plan{}, err
	}
	rules, err := c.table()
	if err != nil {
		return Plan{}, err
	}
	return plan(command, rules, args, o, t)
}

// Command returns one of a project's commands, or ErrNoCommand.
func (c Config) Command(project, key string) (string, error) {
	commands, err := c.Commands(project)
	if err != nil {
		return "", err
	}
	var keys []string
	for _, command := range commands {
		if command.Key == key {
			return command.Line, checkSource(command.Line)
		}
		keys = append(keys, command.Key)
	}
	return "", fmt.Errorf("%w: project %.100q has no %.100q; its keys are [%.1000s], and setProjectCommand adds one",
		ErrNoCommand, project, key, strings.Join(keys, ", "))
}

func plan(command string, rules table, args []string, o Options, t Target) (p Plan, err error) {
	p = Plan{original: strings.TrimSpace(command), args: args, target: t}
	if p.original == "" {
		return p, errors.New("the command is empty; give it a value with setProjectCommand")
	}
	if p.dir, err = Resolve(t.Cwd, cmp.Or(o.Cwd, t.Cwd)); err != nil {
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
	j.command = t.translate(p.original, p.venv.spare(rules, t.system()), j.kind)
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
		case isPowerShell(t.Kind):
			return t.Kind, nil
		case t.system() == windows:
			return shell.WindowsPS, nil // the one that every Windows has
		}
		return shell.PowerShell, nil
	case "cmd":
		if t.system() != windows || t.Kind != shell.Cmd && !isPowerShell(t.Kind) {
			return "", errors.New("shell cmd needs a cmd or PowerShell session on Windows; use auto")
		}
		return shell.Cmd, nil
	}
	return "", fmt.Errorf("unknown shell %.50q; use auto, bash, powershell or cmd", option)
}

func isPowerShell(kind shell.Kind) bool { return kind == shell.PowerShell || kind == shell.WindowsPS }

func (t Target) translate(command string, rules table, kind shell.Kind) string {
	switch {
	case t.system() != windows:
		return rules.translate(command, t.system())
	case kind == shell.Cmd:
		return forCmd(rules.translate(command, windows))
	case isPowerShell(kind):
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
