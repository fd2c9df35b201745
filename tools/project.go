package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/session"
	"termbridge/scripts"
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

func projectParam() mcp.ToolOption { return mcp.WithString("projectName", mcp.Required()) }

// configFrom looks from dir, then from the server's working directory, then in the user's own folder.
func (r *registry) configFrom(dir string) scripts.Config {
	wd, _ := os.Getwd() // it may be gone, and is then passed over
	return scripts.Config{From: []string{dir, wd}, Own: r.Dirs.Config}
}

func (r *registry) sessionConfig(ctx context.Context, name string) (scripts.Config, error) {
	place, err := r.Sessions.Locate(ctx, name)
	return r.configFrom(place.Cwd), err
}

// echo masks and shortens a user's text for a result.
func (r *registry) echo(text string) string { return r.Sessions.Fit(text, echoRoom).Text }

func (r *registry) getProjectCommands() server.ServerTool {
	type result struct {
		ProjectName string      `json:"projectName"`
		Commands    commandList `json:"commands"`
		Hint        string      `json:"hint,omitempty"`
	}
	return newTool("getProjectCommands", "List a project's named commands, with the defaults.",
		reads, func(ctx context.Context, a projectArgs) (reply, error) {
			config, err := r.sessionConfig(ctx, a.Session)
			if err != nil {
				return reply{}, err
			}
			commands, err := config.Commands(a.ProjectName)
			if err != nil {
				return reply{}, err
			}
			res := result{ProjectName: fmt.Sprintf("%.200s", a.ProjectName)}
			room := session.ResultLimit - echoRoom // the rest is for the other fields
			for i, c := range commands {
				c.Line = r.Sessions.Fit(c.Line, room/2).Text
				if room -= size(encode(c.Key)) + size(encode(c.Line)) + len(":,"); room < 0 {
					res.Hint = fmt.Sprintf("%d more do not fit; read project-commands.json for them.", len(commands)-i)
					break
				}
				res.Commands = append(res.Commands, c)
			}
			return reply{text: encode(res)}, nil
		}, projectParam(), sessionParam())
}

// A commandList is a JSON object that keeps the file's order.
type commandList []scripts.Command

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
			config, err := r.sessionConfig(ctx, a.Session)
			if err == nil {
				err = config.Set(a.ProjectName, scripts.Command{Key: a.Key, Line: a.Value})
			}
			return reply{text: encode(result{a.ProjectName, a.Key, r.echo(a.Value)})}, err
		}, projectParam(), mcp.WithString("key", mcp.Required()), mcp.WithString("value", mcp.Required()), sessionParam())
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
		}, projectParam(), mcp.WithString("key", mcp.Required()), sessionParam())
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
			if err == nil && size(text) > session.ResultLimit { // a command with a gap in it would be of no use
				err = fmt.Errorf("the result would pass %d characters; translate the command in parts", session.ResultLimit)
			}
			return reply{text: text}, err
		}, mcp.WithString("rawCommand", mcp.Required()), mcp.WithString("os", mcp.Enum("linux", "darwin", "windows")), sessionParam())
}

// encode writes a result as JSON, leaving && and > readable.
func encode(result any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result) // results hold only strings, numbers and booleans
	return strings.TrimSpace(b.String())
}

func size(text string) int { return utf8.RuneCountInString(text) }
