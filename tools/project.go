package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/text/excerpt"
	"termbridge/scripts/commands"
)

// echoRoom is the most characters of a name or a command that a result repeats.
const echoRoom = 1500

// projectTools returns the project group. Its names and fields are those of smart-shell-mcp.
func (r *registry) projectTools() []server.ServerTool {
	return []server.ServerTool{r.executeCommand(), r.getProjectCommands(), r.setProjectCommand(), r.removeProjectCommand(), r.translateCommand()}
}

// projectArgs and projectParam are the arguments of every tool that reads a project's commands.
type projectArgs struct {
	sessionArg
	ProjectName string `json:"projectName"`
}

func projectParam() mcp.ToolOption {
	return mcp.WithString("projectName", mcp.Required(), mcp.Description("A label, not a path"))
}

// projectOrDefault is for the tools that change nothing in the file, where the name may be left out.
func projectOrDefault() mcp.ToolOption {
	return mcp.WithString("projectName", mcp.Description(`A label, not a path. Default: "default"`))
}

func (a projectArgs) project() string { return cmp.Or(a.ProjectName, commands.DefaultProject) }

func keyParam(name string) mcp.ToolOption {
	return mcp.WithString(name, mcp.Required(), mcp.Description("Such as test"))
}

// configFrom looks from dir, then from the server's working directory, then in the user's own folder.
func (r *registry) configFrom(dir string) commands.Config {
	wd, _ := os.Getwd() // it may be gone, and is then passed over
	return commands.Config{From: []string{dir, wd}, Own: r.Dirs.Config}
}

func (r *registry) sessionConfig(ctx context.Context, name string) (commands.Config, error) {
	place, err := r.Sessions.Locate(ctx, name)
	return r.configFrom(place.Cwd), err
}

// echo masks and shortens a user's text for a result.
func (r *registry) echo(text string) string { return r.Sessions.Fit(text, echoRoom).Text }

func (r *registry) getProjectCommands() server.ServerTool {
	type args struct {
		projectArgs
		Cwd string `json:"cwd"`
	}
	type result struct {
		ProjectName string      `json:"projectName"`
		Commands    commandList `json:"commands"`
		BuiltIn     []string    `json:"builtIn,omitempty"`
		ProjectDir  string      `json:"projectDir,omitempty"`
		Hint        string      `json:"hint,omitempty"`
	}
	return newTool("getProjectCommands", "List what executeCommand would run here for each key.",
		reads, func(ctx context.Context, a args) (reply, error) {
			place, err := r.Sessions.Locate(ctx, a.Session)
			if err != nil {
				return reply{}, err
			}
			dir, err := home.Folder(place.Cwd, a.Cwd)
			if err != nil && a.Cwd != "" {
				return reply{}, fmt.Errorf("cwd: %w", err)
			}
			dir = cmp.Or(dir, place.Cwd)
			menu, err := r.configFrom(dir).Menu(a.project(), shell.Target{Kind: place.Kind, Cwd: dir})
			if err != nil {
				return reply{}, err
			}
			res := result{
				ProjectName: fmt.Sprintf("%.200s", a.project()), BuiltIn: menu.BuiltIn, ProjectDir: menu.Dir, Hint: r.echo(sentences(menu.Notes...)),
			}
			const lastHintRoom = 100
			room := session.ResultLimit - excerpt.Length(encode(res)) - lastHintRoom
			for i, c := range menu.Commands {
				c.Line = r.Sessions.Fit(c.Line, room/2).Text
				room -= excerpt.Length(encode(c.Key)) + excerpt.Length(encode(c.Line)) + len(":,")
				if room < 0 {
					res.Hint = sentences(res.Hint, fmt.Sprintf("%d more do not fit; read project-commands.json for them.", len(menu.Commands)-i))
					break
				}
				res.Commands = append(res.Commands, c)
			}
			return reply{text: encode(res)}, nil
		}, projectOrDefault(), folderParam("cwd"), sessionParam())
}

// A commandList is a JSON object that keeps the file's order.
type commandList []commands.Command

func (l commandList) MarshalJSON() ([]byte, error) {
	members := make([]string, len(l))
	for i, c := range l {
		members[i] = encode(c.Key) + ":" + encode(c.Line)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (r *registry) setProjectCommand() server.ServerTool {
	type result struct {
		ProjectName string `json:"projectName"`
		Key         string `json:"key"`
		Value       string `json:"value"`
	}
	type args struct {
		sessionArg
		result
	}
	return newTool("setProjectCommand", `Store a shell command under a key. Project "default" is for all projects.`,
		changes, func(ctx context.Context, a args) (reply, error) {
			if err := r.Sessions.CheckMask(a.Value); err != nil {
				return reply{}, fmt.Errorf("nothing was stored: %w", err)
			}
			config, err := r.sessionConfig(ctx, a.Session)
			if err == nil {
				err = config.Set(a.ProjectName, commands.Command{Key: a.Key, Line: a.Value})
			}
			return reply{text: encode(result{a.ProjectName, a.Key, r.echo(a.Value)})}, err
		}, projectParam(), keyParam("key"), mcp.WithString("value", mcp.Required(), mcp.Description("The command")), sessionParam())
}

func (r *registry) removeProjectCommand() server.ServerTool {
	type args struct {
		projectArgs
		Key string `json:"key"`
	}
	type result struct {
		ProjectName string `json:"projectName"`
		Key         string `json:"key"`
		Removed     bool   `json:"removed"`
	}
	return newTool("removeProjectCommand", "Remove a project's own command.",
		changes, func(ctx context.Context, a args) (reply, error) {
			config, err := r.sessionConfig(ctx, a.Session)
			if err != nil {
				return reply{}, err
			}
			removed, err := config.Remove(a.ProjectName, a.Key)
			return reply{text: encode(result{fmt.Sprintf("%.1000s", a.ProjectName), fmt.Sprintf("%.1000s", a.Key), removed})}, err
		}, projectParam(), keyParam("key"), sessionParam())
}

func (r *registry) translateCommand() server.ServerTool {
	type args struct {
		sessionArg
		RawCommand string `json:"rawCommand"`
		OS         string `json:"os"`
	}
	type result struct {
		OS         string `json:"os"`
		Original   string `json:"original"`
		Translated string `json:"translated"`
	}
	return newTool("translateCommand", "Rewrite a command for an OS (windows: cmd's syntax), without running it.",
		reads, func(ctx context.Context, a args) (reply, error) {
			config, err := r.sessionConfig(ctx, a.Session)
			if err != nil {
				return reply{}, err
			}
			translated, system, err := config.Translate(a.RawCommand, a.OS)
			text := encode(result{system, a.RawCommand, translated})
			if err == nil && excerpt.Length(text) > session.ResultLimit { // a command with a gap in it would be of no use
				err = fmt.Errorf("the result would pass %d characters; translate the command in parts", session.ResultLimit)
			}
			return reply{text: text}, err
		}, mcp.WithString("rawCommand", mcp.Required()), mcp.WithString("os", mcp.Enum("linux", "darwin", "windows"), mcp.Description("Default: this one")), sessionParam())
}

// encode writes a result as JSON, leaving && and > readable.
func encode(result any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result) // results hold only strings, numbers and booleans
	return strings.TrimSpace(b.String())
}
