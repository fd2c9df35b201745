package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/scripts/commands"
	"termbridge/scripts/tasks"
)

// A scriptGroup is the scripts tools, with the package that the server started in.
type scriptGroup struct {
	*registry
	start string // its package.json; empty if there is none
	// confined is set when no other group is on, so that only start and its workspaces may run.
	confined bool
}

// addScriptTools offers the scripts group, and keeps it fresh until ctx ends.
func (r *registry) addScriptTools(ctx context.Context) (err error) {
	g := &scriptGroup{registry: r, confined: !r.has(groupTerminal) && !r.has(groupProject)}
	if r.Package != "" {
		if g.start, err = tasks.PackageAt(r.Package); err != nil {
			return err
		}
	} else if wd, err := os.Getwd(); err == nil {
		g.start, _ = tasks.FindPackage(wd) // without one, the tools still follow the session
	}
	r.add(g.listScripts(), g.runScript())
	if g.start != "" && !r.ReadOnly {
		tasks.Watch(ctx, g.start, g.refresher())
	}
	return nil
}

func argsParam() mcp.ToolOption {
	return mcp.WithArray("args", mcp.WithStringItems(), mcp.Description("Appended, each quoted"))
}

const defaultFolder = "Default: the session's cwd"

func folderParam(name string) mcp.ToolOption {
	return mcp.WithString(name, mcp.Description(defaultFolder))
}

func dirParam() mcp.ToolOption { return folderParam("dir") }

func packageParam() mcp.ToolOption {
	return mcp.WithString("package", mcp.Description("A workspace's name or folder"))
}

// project returns what a call may list or run: one package, if it names one.
func (g *scriptGroup) project(cwd, dir, packageName string) (tasks.Project, error) {
	from, err := home.Folder(cwd, dir)
	if err != nil && dir != "" {
		return tasks.Project{}, fmt.Errorf("dir: %w", err)
	}
	open := g.openProject
	if g.confined {
		open = g.openConfined
	}
	project, err := open(cmp.Or(from, cwd), dir != "")
	if err != nil || packageName == "" {
		return project, err
	}
	return project.Only(packageName)
}

// openProject returns the project at dir. If the call did not name dir, it falls back on the
// start-up package, and then on the server's working directory.
func (g *scriptGroup) openProject(dir string, named bool) (tasks.Project, error) {
	if named {
		return tasks.OpenProject(dir, "")
	}
	project, err := tasks.OpenProject(dir, g.start)
	if wd, _ := os.Getwd(); errors.Is(err, tasks.ErrNoPackage) && wd != "" && !home.Nowhere(wd) {
		if startUp, startErr := tasks.OpenProject(wd, ""); startErr == nil {
			return startUp, nil
		}
	}
	return project, err
}

func (g *scriptGroup) openConfined(dir string, named bool) (tasks.Project, error) {
	if g.start == "" {
		return tasks.Project{}, errors.New("with --tools scripts only the start-up package's scripts can run, and there is none; ask the user to add its path to termbridge's arguments")
	}
	project, err := tasks.OpenConfined(g.start)
	if err == nil && !project.Enter(dir) && named {
		err = fmt.Errorf("with --tools scripts only %s and its workspaces can be used; leave dir out", project.Root)
	}
	return project, err
}

func (g *scriptGroup) runScript() server.ServerTool {
	type args struct {
		sessionArg
		waitArgs
		Name    string   `json:"name"`
		Args    []string `json:"args"`
		Package string   `json:"package"`
		Runner  string   `json:"runner"`
		Dir     string   `json:"dir"`
	}
	return newTool("run_script", "Run a script or task from list_scripts in the live terminal. Returns a status line, then its output.",
		runs, func(ctx context.Context, a args) (reply, error) {
			wait, err := a.wait()
			if err != nil {
				return reply{}, err
			}
			return g.run(ctx, session.Run{Session: a.Session, Wait: wait, Tool: "run_script"}, a.Args, func(cwd string) (tasks.Script, error) {
				project, err := g.project(cwd, a.Dir, a.Package)
				if err != nil {
					return tasks.Script{}, err
				}
				return project.Script(a.Name, a.Runner)
			})
		},
		mcp.WithString("name", mcp.Required()), argsParam(), packageParam(),
		mcp.WithString("runner", mcp.Enum(tasks.Runners()...), mcp.Description("Only if names clash")),
		dirParam(), timeoutParam(), untilParam(), tailParam(), sessionParam())
}

// run calls find twice: to refuse a wrong name without opening a terminal, and again at the
// prompt, since the session may have moved while the call waited for its turn.
func (g *scriptGroup) run(ctx context.Context, run session.Run, args []string, find func(cwd string) (tasks.Script, error)) (reply, error) {
	place, err := g.Sessions.Locate(ctx, run.Session)
	if err != nil {
		return reply{}, err
	}
	if _, err := find(place.Cwd); err != nil {
		return reply{}, err
	}
	var script tasks.Script
	var target shell.Target
	run.Group = groupScripts
	run.Compose = func(place session.Place) (line shell.Wrapped, err error) {
		script, err = find(place.Cwd)
		if err != nil {
			return line, err
		}
		// A shell's idea of its folder outlives a rename, so a confined line names the package's in full.
		target = shell.Target{Kind: place.Kind, Cwd: place.Cwd, FullPaths: g.confined}
		return script.Line(args, target)
	}
	result, err := g.Sessions.Run(ctx, run)
	if err == nil && !result.IsError() {
		result.Hint = sentences(result.Hint, script.Note)
	}
	if result.Exit != nil && *result.Exit != 0 {
		result.Hint = sentences(result.Hint, commands.MissingRunner(script, *result.Exit, result.Text, target))
	}
	return status(result, err)
}

// sentences joins the hints that are not empty.
func sentences(hints ...string) string {
	return strings.Join(slices.DeleteFunc(hints, func(hint string) bool { return hint == "" }), " ")
}
