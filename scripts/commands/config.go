package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/files/jsonfile"
	"termbridge/internal/shell"
	"termbridge/scripts/internal/folder"
)

const (
	commandsFile = "project-commands.json"
	mapFile      = "command-map.json"
	maxName      = 500
)

// DefaultProject has the commands of every project that has none of its own.
const DefaultProject = "default"

// A Config finds project-commands.json and command-map.json. It reads them afresh each time.
type Config struct {
	// From are folders to look in, and above, for src/NAME. The first file found is used.
	From []string
	// Own is the folder of the user's own copies, used when there is no other.
	Own string
}

// A Command is a line of shell under a key.
type Command struct{ Key, Line string }

// find returns the path of a config file, and whether it is the user's own copy.
func (c Config) find(name string) (path string, own bool) {
	for _, from := range c.From {
		for dir := range folder.Upward(from) {
			if folder.Exists(dir, "src", name) {
				return filepath.Join(dir, "src", name), false
			}
		}
	}
	return filepath.Join(c.Own, name), true
}

// read takes a missing file for an empty one.
func read(path string) (*jsonfile.File, error) {
	f, err := jsonfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return jsonfile.Parse(path, nil)
	}
	return f, err
}

// stored returns the file in use, and the default commands with the project's own laid over them, in the file's order.
func (c Config) stored(project string) (*jsonfile.File, []Command, error) {
	path, _ := c.find(commandsFile)
	f, err := read(path)
	if err != nil {
		return nil, nil, err
	}
	commands, err := commandsIn(f, project)
	return f, commands, err
}

// projectsIn returns the names of the projects that a file has commands for.
func projectsIn(f *jsonfile.File) (names []string) {
	for _, m := range f.Root().Members() {
		if m.IsObject() && !isNote(m.Name) && m.Name != DefaultProject {
			names = append(names, m.Name)
		}
	}
	return names
}

// Files returns the paths of the project-commands.json and command-map.json in use, which need not exist.
func (c Config) Files() (commands, translations string) {
	commands, _ = c.find(commandsFile)
	translations, _ = c.find(mapFile)
	return commands, translations
}

// CheckCommands returns the first fault in the commands of any project.
func (c Config) CheckCommands() error {
	f, _, err := c.stored(DefaultProject)
	if err != nil {
		return err
	}
	for _, m := range f.Root().Members() {
		if m.IsObject() && !isNote(m.Name) {
			_, fault := sectionCommands(m)
			err = cmp.Or(err, fault)
		}
	}
	return err
}

// isNote spots the top-level members that are not projects or rules, such as $schema.
func isNote(name string) bool {
	return jsonfile.IsComment(name) || strings.HasPrefix(name, "$") || strings.HasPrefix(name, "_")
}

// misplaced explains a file whose content lacks the level that should hold it, and would else read as empty.
func misplaced(f *jsonfile.File, holder string, isContent func(jsonfile.Value) bool) error {
	if f.Get(holder).Exists() {
		return nil
	}
	var stray error
	for _, m := range f.Root().Members() {
		switch {
		case isNote(m.Name):
		case !isContent(m.Value):
			return nil
		case stray == nil:
			stray = m.Errorf(`%.100q is at the top level; put it inside "%s": {...}`, m.Name, holder)
		}
	}
	return stray
}

func commandsIn(f *jsonfile.File, project string) ([]Command, error) {
	if err := misplaced(f, DefaultProject, func(v jsonfile.Value) bool { _, isText := v.Text(); return isText }); err != nil {
		return nil, err
	}
	defaults, defaultsErr := sectionCommands(jsonfile.Member{Name: DefaultProject, Value: f.Get(DefaultProject)})
	own, ownErr := sectionCommands(jsonfile.Member{Name: project, Value: f.Get(project)})
	return overlay(defaults, own), cmp.Or(defaultsErr, ownErr)
}

func sectionCommands(section jsonfile.Member) (commands []Command, err error) {
	if section.Exists() && !section.IsObject() {
		return nil, section.Errorf(`%.100q should be an object, as in {"test": "npm test"}`, section.Name)
	}
	for _, m := range section.Members() {
		line, ok := m.Text()
		switch {
		case jsonfile.IsComment(m.Name) || !m.Exists():
		case !ok:
			return nil, m.Errorf("the command %.100q should be a string", m.Name)
		default:
			commands = append(commands, Command{m.Name, line})
		}
	}
	return commands, nil
}

// overlay lays some commands over others. A key keeps its first place.
func overlay(under, over []Command) (commands []Command) {
	places := map[string]int{}
	for _, command := range slices.Concat(under, over) {
		if place, seen := places[command.Key]; seen {
			commands[place] = command
			continue
		}
		places[command.Key] = len(commands)
		commands = append(commands, command)
	}
	return commands
}

// Set stores a project's command.
func (c Config) Set(project string, command Command) error {
	if project == "" || command.Key == "" || strings.TrimSpace(command.Line) == "" {
		return errors.New("the project's name, the key and the command must not be empty")
	}
	if max(len(project), len(command.Key)) > maxName {
		return fmt.Errorf("the project's name and the key may be %d bytes long; choose shorter ones", maxName)
	}
	if jsonfile.IsComment(command.Key) {
		return errors.New("a key that starts with // is a comment; choose another")
	}
	if err := checkSource(command.Line); err != nil {
		return err
	}
	path, _ := c.find(commandsFile)
	return jsonfile.Edit(path, func(f *jsonfile.File) error { return f.Set([]string{project, command.Key}, command.Line) })
}

// Remove deletes a project's own command, and reports whether it had one.
func (c Config) Remove(project, key string) (removed bool, err error) {
	path, _ := c.find(commandsFile)
	err = jsonfile.Edit(path, func(f *jsonfile.File) error {
		removed = f.Remove(project, key)
		return nil
	})
	return removed && err == nil, err
}

// table returns a project's own table, or else the built-in one with the user's additions.
func (c Config) table() (table, error) {
	path, own := c.find(mapFile)
	f, err := read(path)
	if err != nil {
		return nil, err
	}
	if err := misplaced(f, "base", jsonfile.Value.IsObject); err != nil {
		return nil, err
	}
	t := table{}
	if own {
		t = builtinTable()
	}
	return t, t.add(f)
}

// Translate rewrites a command for linux, darwin or windows (in cmd's syntax); "" is this
// machine's system. It also returns the system that it wrote for.
func (c Config) Translate(command, system string) (translated, used string, err error) {
	d := cmp.Or(column(system), shell.Target{Kind: shell.Cmd}.Commands())
	if !slices.Contains([]column{linux, darwin, windows}, d) {
		return "", "", fmt.Errorf("unknown os %.50q; use linux, darwin or windows", system)
	}
	if err := checkSource(command); err != nil {
		return "", "", err
	}
	t, err := c.table()
	if err != nil {
		return "", "", err
	}
	return t.translate(command, d), string(d), nil
}

func checkSource(command string) error {
	if len(command) > shell.MaxSource {
		return fmt.Errorf("the command is longer than %d KB; put it in a script file", shell.MaxSource>>10)
	}
	return nil
}
