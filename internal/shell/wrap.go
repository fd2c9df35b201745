package shell

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// A wrapper is the part of a dialect that writes a project's command for its shell.
type wrapper interface {
	// wrap returns the line that runs j, which is in this dialect's syntax, from the shell t.
	wrap(t Target, j Job) string
	// respell returns the edits that replace the Bourne syntax which a shell of this kind lacks.
	respell(kind Kind, s Source) []Word
	// onWindows returns the commands that the shell has there.
	onWindows() CommandSet
}

// A Variable is an environment variable.
type Variable struct{ Name, Value string }

// A Venv is a Python virtual environment, or the zero value for none.
type Venv struct {
	Dir, Bin    string
	HasActivate bool // Bin has an activate script
}

// A Job is a command with the surroundings that it alone is to have.
type Job struct {
	Kind    Kind // whose syntax the command is in
	Command string
	Shape   Source // the command without its arguments, which are only text
	Dir     string
	Env     []Variable
	Venv    Venv
	Stderr  string // a file to append it to, if any; it must exist, for zsh's NO_CLOBBER

	tools []envTool // to run once in Dir
}

// Wrapped is a job made ready to type.
type Wrapped struct {
	Line string
	// Plain is Line without the steps that run direnv and mise. It is what the rules judge, and what is logged.
	Plain string
}

// Wrap writes the job so that it leaves the target's folder and variables as they were,
// even if it is interrupted.
func (t Target) Wrap(j Job) (Wrapped, error) {
	for _, text := range []string{j.Command, j.Dir, j.Venv.Dir} {
		if err := cmp.Or(CheckWord(j.Kind, text), CheckWord(t.Kind, text)); err != nil {
			return Wrapped{}, err
		}
	}
	if j.Venv.Dir != "" {
		j.Env = append(slices.Clip(j.Env), Variable{"VIRTUAL_ENV", j.Venv.Dir})
	}
	if j.Dir == t.Cwd && !t.FullPaths {
		j.Dir = ""
	}
	w := Wrapped{Plain: t.line(j)}
	j.tools = t.envToolsFor(j.Dir)
	w.Line = t.line(j)
	if (t.Kind == Cmd || j.Kind == Cmd) && utf8.RuneCountInString(w.Line) > maxCmdLine {
		return Wrapped{}, fmt.Errorf("cmd takes at most %d characters on a line; put the text in a file", maxCmdLine)
	}
	return w, nil
}

func (t Target) line(j Job) string {
	if len(j.tools) > 0 && j.Kind != t.Kind { // the hooks are the session's, so its own kind of shell goes to the folder
		inner := j
		inner.Dir, inner.Stderr, inner.tools = "", "", nil
		there := Target{Kind: t.Kind, Cwd: j.Dir, GOOS: t.GOOS}
		j = Job{Kind: t.Kind, Command: there.line(inner), Shape: ParseSource(string(j.Kind)), Dir: j.Dir, Stderr: j.Stderr, tools: j.tools}
	}
	line := j.Kind.dialect().wrap(t, j)
	if j.Stderr != "" {
		line += " 2>>" + Quote(t.Kind, j.Stderr)
	}
	return line
}

// InFolder returns a line that runs a command in dir, and leaves the target's own folder as it was.
func (t Target) InFolder(command, dir string) (string, error) {
	command = strings.TrimSpace(command)
	if dir == t.Cwd {
		return command, nil
	}
	w, err := t.Wrap(Job{Kind: t.Kind, Command: command, Shape: ParseSource(command), Dir: dir})
	return w.Line, err
}

// cd returns the command that leads from the target's folder to the job's.
func (j Job) cd(t Target) string {
	if t.FullPaths {
		return Cd(j.Kind, j.Dir)
	}
	return Cd(j.Kind, Shorten(t.Cwd, j.Dir))
}

// bare reports whether the command can be typed with nothing around it.
func (j Job) bare() bool { return j.Dir == "" && len(j.Env) == 0 && j.harmless() }

// harmless reports whether the command leaves its shell alone, and a redirection after it would cover all of it.
func (j Job) harmless() bool {
	return !j.Shape.isStateful() && (j.Stderr == "" || j.Shape.isPlainCall() && len(j.Shape.only().Redirs) == 0)
}

func (j Job) assignments() string {
	var b strings.Builder
	for _, v := range j.Env {
		b.WriteString(v.Name + "=" + Quote(j.Kind, v.Value) + " ")
	}
	return b.String()
}

// Shorten writes path from dir if it lies under it. The leading ./ keeps CDPATH and PATH out
// of it, and a name such as -P from being a flag.
func Shorten(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) && rel != "." {
		return "." + string(filepath.Separator) + rel
	}
	return path
}
