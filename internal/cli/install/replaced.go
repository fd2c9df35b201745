package install

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A Replaced is an entry for one of the servers whose tools termbridge offers under the same names.
type Replaced struct {
	Name    string // of the entry
	Server  string
	project string // the folder that the entry is for, if it is not for all
	hasEnv  bool
}

// replacedServers have a package's name, and that of the program that it installs.
var replacedServers = []struct{ name, program string }{
	{"iterm-mcp", "iterm-mcp"}, {"smart-shell-mcp", "smart-shell"}, {"mcp-npm-scripts", "mcp-npm-scripts"},
}

func findReplaced(servers map[string]Entry, project string) []Replaced {
	var found []Replaced
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		entry := servers[name]
		if name == serverName || entry.startsUs() { // someone who has switched by changing the command keeps the old name
			continue
		}
		words := strings.ToLower(entry.Command + " " + strings.Join(entry.Args, " "))
		// The entry's name counts too: one that runs a clone may say no more than dist/server.js.
		names := []string{strings.ToLower(name), entry.program()}
		for _, server := range replacedServers {
			if strings.Contains(words, server.name) || slices.Contains(names, server.name) || slices.Contains(names, server.program) {
				found = append(found, Replaced{Name: name, Server: server.name, project: project, hasEnv: len(entry.Env) > 0})
			}
		}
	}
	return found
}

// Advice says how to switch.
func (r Replaced) Advice(c Client) string {
	entry := fmt.Sprintf("%q", r.Name)
	if r.project != "" {
		entry += " of the project " + filepath.Clean(r.project)
	}
	advice := fmt.Sprintf("The entry %s runs %s, which termbridge replaces. To switch, remove that entry: the tools keep their names.", entry, r.Server)
	switch r.Server {
	case "smart-shell-mcp":
		advice += " Its project-commands.json and command-map.json work as they are, under a project's src/ or in termbridge's config folder."
	case "mcp-npm-scripts":
		advice += fmt.Sprintf(" To allow only one package's scripts, as it does, run `termbridge install %s PACKAGE --tools scripts`.", c.Name)
	}
	if r.hasEnv {
		advice += " Commands now run in your own shell, so set the variables of its env block there."
	}
	return advice
}
