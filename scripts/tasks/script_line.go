package tasks

import (
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
)

// Line writes the call that has the script's own runner run it in its folder.
func (s Script) Line(args []string, t shell.Target) (shell.Wrapped, error) {
	program, words, err := s.Call(args, t)
	if err != nil {
		return shell.Wrapped{}, err
	}
	j := shell.Job{Kind: t.Kind, Shape: shell.ParseSource(program), Dir: s.dir}
	j.Command, err = t.WithArgs(j.Shape, words)
	if err != nil {
		return shell.Wrapped{}, err
	}
	return t.Wrap(j)
}

// Call returns the runner's program, as a line of shell, and the words that make it run the script with exactly args.
func (s Script) Call(args []string, t shell.Target) (program string, words []string, err error) {
	switch s.Runner {
	case NodeRunner:
		m := ManagerFor(s.dir)
		words, err = s.scriptWords(m, args)
		return m.ProgramIn(t), words, err
	case "poe":
		program = poeProgram(t, folder.Open(s.dir))
	default:
		program = s.Runner
	}
	words, err = s.taskWords(args)
	return program, words, err
}

func (s Script) taskWords(args []string) ([]string, error) {
	if strings.HasPrefix(s.Name, "-") || strings.ContainsAny(s.Name, "*?[{=") {
		return nil, fmt.Errorf("%s would take the name %.100q for an option, a variable or a pattern; rename the task", s.Runner, s.Name)
	}
	words := append(strings.Fields(s.verb), s.Name)
	if len(args) == 0 {
		return words, nil
	}
	if err := s.accepts(args); err != nil {
		return nil, fmt.Errorf("the %s task %.100q %w", s.Runner, s.Name, err)
	}
	if s.Runner == "pdm" && args[0] == "--" { // it drops the first
		words = append(words, "--")
	}
	return slices.Concat(words, strings.Fields(s.separator), args), nil
}
