package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/log"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/scripts/tasks"
)

const (
	// maxScriptTools keeps a large package from using up a client's allowance of tools.
	maxScriptTools = 40
	// maxToolName leaves room, within the 64 characters that clients allow, for their mcp__termbridge__.
	maxToolName = 47
	// descriptionRoom is for each of a script's command, name and description; clients cut the whole at 2 KB.
	descriptionRoom = 600
)

// A scriptTool is what a client sees of one script.
type scriptTool struct{ script, description string }

// refresher returns the function that keeps one tool for each script of the start-up package.
func (g *scriptGroup) refresher() func(tasks.Package, error) {
	// The terminal tools' names are reserved even if that group is off, so that a script's name does not depend on --tools.
	all := &registry{Config: Config{Groups: []string{groupTerminal}}}
	reserved := map[string]bool{}
	for _, t := range append(all.terminalTools(), g.listScripts(), g.runScript()) {
		reserved[t.Tool.Name] = true
	}
	var offered map[string]scriptTool
	return func(p tasks.Package, err error) {
		if err != nil {
			log.Warn("the script tools stay as they were", "err", err)
			return
		}
		wanted := map[string]scriptTool{}
		var added []server.ServerTool
		taken := maps.Clone(reserved)
		for _, s := range p.Scripts[:min(len(p.Scripts), maxScriptTools)] {
			name := toolName(s.Name, taken)
			wanted[name] = scriptTool{s.Name, g.describeScript(s, name)}
			if wanted[name] != offered[name] {
				added = append(added, g.toolFor(name, wanted[name]))
			}
		}
		// What is left of offered is the tools whose scripts have gone.
		maps.DeleteFunc(offered, func(name string, _ scriptTool) bool { return taken[name] })
		g.replace(slices.Collect(maps.Keys(offered)), added...)
		offered = wanted
	}
}

// toolName names a script as mcp-npm-scripts does, and marks the name as taken.
func toolName(script string, taken map[string]bool) string {
	parts := strings.FieldsFunc(strings.ToLower(script), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
	base := strings.Trim(strings.Join(parts, "_"), "_")
	if base == "" {
		base = "script"
	}
	ending := func(suffix string) string {
		return strings.TrimRight(base[:min(len(base), maxToolName-len(suffix))], "_") + suffix
	}
	name := ending("")
	for n := 2; taken[name]; n++ {
		name = ending(fmt.Sprintf("_%d", n))
	}
	taken[name] = true
	return name
}

func (g *scriptGroup) describeScript(s tasks.Script, tool string) string {
	text := "npm script: " + g.Sessions.Fit(s.Command, descriptionRoom).Text
	if tool != s.Name {
		text += fmt.Sprintf(" (original name: %.*s)", descriptionRoom, s.Name)
	}
	if s.Description != "" {
		text += "\n" + g.Sessions.Fit(s.Description, descriptionRoom).Text
	}
	return text
}

func (g *scriptGroup) toolFor(name string, t scriptTool) server.ServerTool {
	type args struct {
		sessionArg
		Args []string `json:"args"`
	}
	return newTool(name, t.description, runs, func(ctx context.Context, a args) (reply, error) {
		return g.run(ctx, session.Run{Session: a.Session, Tool: name}, a.Args, func(string) (tasks.Script, error) {
			// The file is read again: the list of tools may be a moment behind it.
			p, err := tasks.ReadPackage(g.start)
			if err != nil {
				return tasks.Script{}, err
			}
			return tasks.Project{Workspace: tasks.Workspace{Root: p.Dir(), Packages: []tasks.Package{p}}}.Script(t.script, "")
		})
	}, argsParam(), sessionParam())
}
