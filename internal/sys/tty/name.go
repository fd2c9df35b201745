package tty

import (
	"path/filepath"
	"slices"
	"strings"
)

// Limits on Process.Args, since a command line may be megabytes long.
const (
	maxArgs     = 32
	maxArgBytes = 256
)

var (
	shells       = []string{"sh", "bash", "zsh", "fish", "dash", "ksh", "ash", "csh", "tcsh", "pwsh"}
	interpreters = []string{"node", "python", "Python", "ruby", "perl", "php"}
)

func newProcess(pid int, args []string) Process {
	p := Process{PID: pid}
	for _, arg := range args[:min(len(args), maxArgs)] {
		p.Args = append(p.Args, strings.Clone(strings.ToValidUTF8(arg[:min(len(arg), maxArgBytes)], "")))
	}
	return p
}

// Name returns the program's base name, without the dash of a login shell.
func (p Process) Name() string {
	if len(p.Args) == 0 || p.Args[0] == "" {
		return ""
	}
	name := p.Args[0]
	// Some programs put a title there, such as "npm exec @scope/tool" or "tmux: client".
	if word, _, titled := strings.Cut(name, " "); titled && filepath.Base(word) == word {
		name = strings.TrimSuffix(word, ":")
	}
	return strings.TrimPrefix(filepath.Base(name), "-")
}

// Program returns a short name for the job that a person would recognise, or "" if there is no job.
func (f Front) Program() string {
	if len(f.Job) == 0 {
		return f.Child
	}
	for _, p := range f.Job {
		if script := p.script(); script != "" {
			return script
		}
		// A shell that leads a loop or a "-c" says less than what it is running.
		if name := p.Name(); !slices.Contains(shells, name) {
			return name
		}
	}
	return f.Job[0].Name()
}

// script returns the name that was typed when a "#!" line started this process: the
// kernel turns "yarn" into "node /usr/bin/yarn" and "./deploy.sh" into "sh ./deploy.sh".
func (p Process) script() string {
	if len(p.Args) < 2 || !strings.Contains(p.Args[1], "/") || strings.HasPrefix(p.Args[1], "-") {
		return ""
	}
	name, script := p.Name(), filepath.Base(p.Args[1])
	if slices.Contains(shells, name) ||
		filepath.Ext(script) == "" && slices.Contains(interpreters, strings.TrimRight(name, "0123456789.")) {
		return script
	}
	return ""
}
