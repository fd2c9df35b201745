package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/session"
	"termbridge/scripts"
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
		if g.start, err = scripts.PackageAt(r.Package); err != nil {
			return err
		}
	} else if wd, err := os.Getwd(); err == nil {
		g.start, _ = scripts.FindPackage(wd) // without one, the tools still follow the session
	}
	r.add(g.listScripts(), g.runScript())
	if g.start != "" && !r.ReadOnly {
		scripts.Watch(ctx, g.start, g.refresher())
	}
	return nil
}

func argsParam() mcp.ToolOption { return mcp.WithArray("args", mcp.WithStringItems()) }

func dirParam() mcp.ToolOption {
	return mcp.WithString("dir", mcp.Description("Default: the session's cwd"))
}

// workspace returns the packages that a call means: those at dir, or else at the session's
// cwd, or else the ones that the server started with.
func (g *scriptGroup) workspace(cwd, dir string) (scripts.Workspace, error) {
	from := cwd
	if dir != "" {
		var err error
		if from, err = scripts.Resolve(cwd, dir); err != nil {
			return scripts.Workspace{}, fmt.Errorf("dir: %w", err)
		}
	}
	if g.confined {
		if g.start == "" {
			return scripts.Workspace{}, errors.New("with --tools scripts only the start-up package's scripts can run, and there is none; ask the user to add its path to termbridge's arguments")
		}
		w, err := scripts.OpenConfined(g.start)
		if err == nil && !w.Enter(from) && dir != "" {
			err = fmt.Errorf("with --tools scripts only %s and its workspaces can be used; leave dir out", w.Root)
		}
		return w, err
	}
	path, err := scripts.FindPackage(from)
	if err != nil && (dir != "" || g.start == "") {
		return scripts.Workspace{}, err
	}
	return scripts.Open(cmp.Or(path, g.start))
}

func (g *scriptGroup) listScripts() server.ServerTool {
	type args struct {
		sessionArg
		Dir     string `json:"dir"`
		Package string `json:"package"`
	}
	return newTool("list_scripts", "List the package.json scripts of a project and its workspaces.",
		reads, func(ctx context.Context, a args) (reply, error) {
			place, err := g.Sessions.Locate(ctx, a.Session)
			if err != nil {
				return reply{}, err
			}
			w, err := g.workspace(place.Cwd, a.Dir)
			if err != nil {
				return reply{}, err
			}
			if a.Package != "" {
				p, err := w.Package(a.Package)
				if err != nil {
					return reply{}, err
				}
				w.Packages, w.Problems = []scripts.Package{p}, nil
			}
			const hint = "\nSome did not fit; set package to list one package."
			list := g.Sessions.Fit(describeWorkspace(w), session.ResultLimit-len(hint))
			if list.Omitted > 0 && len(w.Packages) > 1 {
				list.Text += hint
			}
			return reply{text: list.Text}, nil
		}, dirParam(), mcp.WithString("package"), sessionParam())
}

func describeWorkspace(w scripts.Workspace) string {
	var lines []string
	for _, p := range w.Packages {
		lines = append(lines, fmt.Sprintf("package %s (%s)", cmp.Or(p.Name, w.Folder(p)), p.Dir()))
		for _, s := range p.Scripts {
			line := "  " + s.Name + ": " + s.Command
			if s.Description != "" {
				line += "  # " + s.Description
			}
			lines = append(lines, strings.ReplaceAll(line, "\n", `\n`))
		}
		if len(p.Scripts) == 0 {
			lines = append(lines, "  no scripts")
		}
	}
	for _, problem := range w.Problems {
		lines = append(lines, "not read: "+problem.Error())
	}
	return strings.Join(lines, "\n")
}

func (g *scriptGroup) runScript() server.ServerTool {
	type args struct {
		sessionArg
		waitArgs
		Name    string   `json:"name"`
		Args    []string `json:"args"`
		Package string   `json:"package"`
		Dir     string   `json:"dir"`
	}
	return newTool("run_script", "Run a package.json script with the project's package manager, in the live terminal. Returns a status line, then its output.",
		runs, func(ctx context.Context, a args) (reply, error) {
			wait, err := a.wait()
			if err != nil {
				return reply{}, err
			}
			return g.run(ctx, session.Run{Session: a.Session, Wait: wait, Tool: "run_script"}, a.Args, func(cwd string) (scripts.Script, error) {
				w, err := g.workspace(cwd, a.Dir)
				if err != nil {
					return scripts.Script{}, err
				}
				return w.Script(a.Name, a.Package)
			})
		},
		mcp.WithString("name", mcp.Required()), argsParam(), mcp.WithString("package", mcp.Description("A workspace's name or folder")),
		dirParam(), timeoutParam(), untilParam(), sessionParam())
}

// run calls find twice: to refuse a wrong name without opening a terminal, and again at the
// prompt, since the session may have moved while the call waited for its turn.
func (g *scriptGroup) run(ctx context.Context, run session.Run, args []string, find func(cwd string) (scripts.Script, error)) (reply, error) {
	place, err := g.Sessions.Locate(ctx, run.Session)
	if err != nil {
		return reply{}, err
	}
	if _, err := find(place.Cwd); err != nil {
		return reply{}, err
	}
	run.Group = groupScripts
	run.Compose = func(place session.Place) (string, error) {
		script, err := find(place.Cwd)
		if err != nil {
			return "", err
		}
		target := scripts.Target{Kind: place.Kind, Cwd: place.Cwd}
		if g.confined {
			// A shell's idea of its folder outlives a rename, so the line names the package's in full.
			target.Cwd = ""
		}
		return script.Line(args, target)
	}
	return status(g.Sessions.Run(ctx, run))
}
