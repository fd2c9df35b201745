package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Replaced is an entry for one of the servers whose tools termbridge offers under the same names.
type Replaced struct {
	Name   string // of the entry
	Server string
	hasEnv bool
}

func findReplaced(servers map[string]Entry) []Replaced {
	var found []Replaced
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		entry := servers[name]
		// The command decides: someone who has switched by changing it keeps the old name.
		words := strings.ToLower(entry.Command + " " + strings.Join(entry.Args, " "))
		for _, server := range []string{"iterm-mcp", "smart-shell-mcp", "mcp-npm-scripts"} {
			if name != serverName && strings.Contains(words, server) {
				found = append(found, Replaced{Name: name, Server: server, hasEnv: len(entry.Env) > 0})
			}
		}
	}
	return found
}

// Advice says how to switch.
func (r Replaced) Advice(c Client) string {
	advice := fmt.Sprintf("The entry %q runs %s, which termbridge replaces. To switch, remove that entry: the tools keep their names.", r.Name, r.Server)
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
