// Package commands works out what to type for a project's command, and runs nothing.
//
// A Config holds the stored commands and the translation table. Config.Plan turns a key into a
// Plan, falling back on the built-in command of the nearest project.
package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/scripts/tasks"
)

// ErrNoCommand means that a key is not stored, and has no meaning in the project at hand.
var ErrNoCommand = errors.New("no such command")

// A command is what a key stands for in one folder.
type command struct {
	line string
	note string

	// The rest are for built-in commands.
	dir string
	// withArgs returns the line and the words to follow it, where args cannot simply be appended.
	withArgs func(args []string) (line string, words []string, err error)
	ownVenv  bool // its manager chooses the Python environment
}

// A Menu is what each key would run in one folder.
type Menu struct {
	Commands []Command
	BuiltIn  []string // the keys that are not stored
	Dir      string   // where those run
	Notes    []string
}

// Menu returns a project's stored commands laid over the built-in ones for t.Cwd.
func (c Config) Menu(project string, t shell.Target) (Menu, error) {
	f, stored, err := c.stored(project)
	if err != nil {
		return Menu{}, err
	}
	var menu Menu
	here := projectAt(t.Cwd, t)
	for _, key := range builtinKeys {
		command, ok := here.command(key)
		if !ok {
			continue
		}
		menu.Commands = append(menu.Commands, Command{key, command.line})
		if !hasKey(stored, key) {
			menu.BuiltIn, menu.Dir = append(menu.BuiltIn, key), here.Dir
		}
	}
	menu.Commands = overlay(menu.Commands, stored)
	if project != DefaultProject && !f.Get(project).Exists() {
		menu.Notes = append(menu.Notes, unknownProject(project, projectsIn(f)))
	}
	if here.Dir == "" {
		menu.Notes = append(menu.Notes, fmt.Sprintf("No project was found in %s or above, so there are no built-in commands.", t.Cwd))
	}
	if here.problems != nil {
		menu.Notes = append(menu.Notes, notRead(here.problems))
	}
	return menu, nil
}

func hasKey(commands []Command, key string) bool {
	return slices.ContainsFunc(commands, func(c Command) bool { return c.Key == key })
}

func unknownProject(name string, known []string) string {
	text := fmt.Sprintf("The project name %.100q is unknown: nothing is stored for it.", name)
	if known != nil {
		text += fmt.Sprintf(" Known projects: %.300s.", strings.Join(known, ", "))
	}
	return text
}

func notRead(problems []error) string {
	if problems == nil {
		return ""
	}
	return fmt.Sprintf("Not read: %.600s.", tasks.JoinFirstErrors(problems))
}

// Check returns ErrNoCommand, or a file's fault, if a key cannot be run in dir.
func (c Config) Check(project, key, dir string) error {
	_, err := c.command(project, key, dir, shell.Target{})
	return err
}

func (c Config) command(project, key, dir string, t shell.Target) (command, error) {
	f, stored, err := c.stored(project)
	if err != nil {
		return command{}, err
	}
	if i := slices.IndexFunc(stored, func(c Command) bool { return c.Key == key }); i >= 0 {
		return command{line: stored[i].Line}, checkSource(stored[i].Line)
	}
	here := projectAt(dir, t)
	if found, ok := here.command(key); ok {
		found.note = notRead(here.problems)
		return found, nil
	}
	if here.problems != nil && slices.Contains(builtinKeys, key) { // the key may be in the broken file
		return command{}, tasks.JoinFirstErrors(here.problems)
	}
	var keys []string
	for _, builtin := range builtinKeys {
		if _, ok := here.command(builtin); ok && !hasKey(stored, builtin) {
			keys = append(keys, builtin)
		}
	}
	for _, c := range stored {
		keys = append(keys, c.Key)
	}
	text := fmt.Sprintf("project %.100q has no %.100q in %s; its keys are [%.300s], and setProjectCommand adds one.",
		project, key, dir, strings.Join(keys, ", "))
	switch {
	case here.Dir == "":
		text += " No project was found there or above; set options.cwd to the project's folder."
	case here.files != nil:
		text += fmt.Sprintf(" run_script runs these of %s: %s.", here.Dir, tasks.NamesIn(here.files))
	}
	if known := projectsIn(f); known != nil && project != DefaultProject && !f.Get(project).Exists() {
		text += " " + unknownProject(project, known)
	}
	return command{}, fmt.Errorf("%w: %s", ErrNoCommand, text)
}
