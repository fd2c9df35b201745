package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/internal/text/excerpt"
)

// terminalTools returns the terminal group. Without that group, the agent still needs three
// of them for a command that it started; session.Options.OnlyFrom confines them to those.
func (r *registry) terminalTools() []server.ServerTool {
	tools := []server.ServerTool{r.waitForTerminal(), r.readCommandOutput(), r.sendControlCharacter()}
	if !r.has(groupTerminal) {
		return tools
	}
	return append(tools, r.runCommand(), r.writeToTerminal(), r.readTerminalOutput(), r.sendKeys(), r.readScreen(),
		r.listCommands(), r.listSessions(), r.openSession(), r.closeSession())
}

func (r *registry) runCommand() server.ServerTool {
	type args struct {
		sessionArg
		waitArgs
		Command string `json:"command"`
		Cwd     string `json:"cwd"`
		Remote  bool   `json:"remote"`
	}
	return newTool("run_command",
		"Run a shell command, of any number of lines, in the user's live terminal. Returns a status line, then its output. "+
			"cd and variables persist. After a timeout it keeps running.",
		runs, func(ctx context.Context, a args) (reply, error) {
			wait, err := a.wait()
			if err != nil {
				return reply{}, err
			}
			return status(r.Sessions.Run(ctx, session.Run{
				Session: a.Session, Command: a.Command, Cwd: a.Cwd, Wait: wait, Remote: a.Remote, Tool: "run_command",
			}))
		},
		mcp.WithString("command", mcp.Required()), timeoutParam(), untilParam(), tailParam(),
		mcp.WithString("cwd", mcp.Description("Folder for this command only")),
		mcp.WithBoolean("remote", mcp.Description("A shell prompt is showing behind ssh or docker exec")),
		mcp.WithString("session", mcp.Description(`An id from list_sessions, or "active" to follow the user's focus. Default: the current one`)))
}

const awaitTool = "wait_for_terminal"

func (r *registry) waitForTerminal() server.ServerTool {
	type args struct {
		sessionArg
		waitArgs
		AskUser string `json:"ask_user"`
	}
	return newTool(awaitTool, "Wait for the running command to end or want input. Returns a status line, then only new output.",
		reads, func(ctx context.Context, a args) (reply, error) {
			wait, err := a.wait()
			if err != nil {
				return reply{}, err
			}
			if strings.TrimSpace(a.AskUser) != "" {
				return status(r.Sessions.Ask(ctx, a.Session, a.AskUser, wait))
			}
			return status(r.Sessions.Await(ctx, a.Session, wait))
		}, timeoutParam(), untilParam(), tailParam(),
		mcp.WithString("ask_user", mcp.Description("Tells the user what to do in the terminal, such as log in; waits until that command ends")),
		mcp.WithString("session", mcp.Description(`"any": the first of yours to end, ask or print errors`)))
}

func (r *registry) readCommandOutput() server.ServerTool {
	type args struct {
		sessionArg
		CommandID *int   `json:"command_id"`
		Offset    int    `json:"offset"`
		Limit     int    `json:"limit"`
		Column    int    `json:"column"`
		Search    string `json:"search"`
	}
	return newTool("read_command_output", "Page or search the whole output of a command, yours or the user's.",
		reads, func(ctx context.Context, a args) (reply, error) {
			search, err := session.Pattern("search", a.Search)
			if err != nil {
				return reply{}, err
			}
			return status(r.Sessions.Page(ctx, a.Session, a.CommandID, excerpt.Query{Offset: a.Offset, Limit: a.Limit, Column: a.Column, Search: search}))
		},
		mcp.WithInteger("command_id", mcp.Description("Default: your last")),
		mcp.WithInteger("offset", mcp.Description("First line, from 1; negative counts from the end")),
		mcp.WithInteger("limit", mcp.Description("Most lines")),
		mcp.WithInteger("column", mcp.Description("Where to resume a long line")),
		mcp.WithString("search", mcp.Description("Regex: only matching lines, numbered")), sessionParam())
}

func (r *registry) listCommands() server.ServerTool {
	const defaultLimit = 10
	type args struct {
		sessionArg
		Limit  int  `json:"limit"`
		Failed bool `json:"failed"`
	}
	return newTool("list_commands", "List recent commands, the user's too, with exit status and an id for read_command_output. Start here when the user's command failed.",
		reads, func(ctx context.Context, a args) (reply, error) {
			return status(r.Sessions.Commands(ctx, a.Session, cmp.Or(a.Limit, defaultLimit), a.Failed))
		},
		mcp.WithInteger("limit", mcp.Description("Default 10")),
		mcp.WithBoolean("failed", mcp.Description("Only those that failed")), sessionParam())
}

func (r *registry) writeToTerminal() server.ServerTool {
	type args struct {
		sessionArg
		Command string `json:"command"`
	}
	return newTool("write_to_terminal",
		"Type text and Enter into whatever is in front, such as a REPL, and wait. Returns a line count for read_terminal_output "+
			"and the state, not the output. At a shell, prefer run_command.",
		runs, func(ctx context.Context, a args) (reply, error) {
			result, err := r.Sessions.Write(ctx, a.Session, a.Command)
			if err != nil || result.IsError() {
				return status(result, err)
			}
			lines := result.Lines
			result.Lines = 0
			return reply{text: fmt.Sprintf("%d lines %s", lines, result.Status())}, nil
		}, mcp.WithString("command", mcp.Required()), sessionParam())
}

func (r *registry) readTerminalOutput() server.ServerTool {
	const defaultLines = 25
	type args struct {
		sessionArg
		Lines int `json:"linesOfOutput"`
	}
	return newTool("read_terminal_output", "Read the terminal's last lines, including what the user ran.",
		reads, func(ctx context.Context, a args) (reply, error) {
			result, err := r.Sessions.ReadTail(ctx, a.Session, cmp.Or(a.Lines, defaultLines))
			if result.State != "" {
				return status(result, err)
			}
			if result.Elsewhere != "" {
				result.Text += "\n[" + result.Elsewhere + "]"
			}
			if result.Also != "" {
				result.Text += "\n[" + result.AlsoField() + "]"
			}
			return reply{text: result.Text}, err
		}, mcp.WithInteger("linesOfOutput", mcp.Description("Default 25")), sessionParam())
}

func (r *registry) sendControlCharacter() server.ServerTool {
	type args struct {
		sessionArg
		Letter string `json:"letter"`
	}
	return newTool("send_control_character", "Send one control character, with no Enter. C interrupts.",
		runs, func(ctx context.Context, a args) (reply, error) {
			result, err := r.Sessions.Control(ctx, a.Session, a.Letter)
			if result.State != "" {
				return status(result, err)
			}
			return reply{text: strings.TrimSpace("Sent Control-" + strings.ToUpper(a.Letter) + " " + result.AlsoField())}, err
		}, mcp.WithString("letter", mcp.Required(), mcp.Description(`A-Z, one of @[\]^_? or ESC`)), sessionParam())
}

const keysTool = "send_keys"

func (r *registry) sendKeys() server.ServerTool {
	type args struct {
		sessionArg
		Text           string   `json:"text"`
		Keys           []string `json:"keys"`
		TimeoutSeconds *float64 `json:"timeout_seconds"`
		Until          string   `json:"until"`
	}
	return newTool(keysTool, "Type text as it is, then press keys: for REPLs, questions, menus and editors. Returns a status line, then new lines, the screen, or its changed rows.",
		runs, func(ctx context.Context, a args) (reply, error) {
			wait, err := waitArgs{TimeoutSeconds: a.TimeoutSeconds, Until: a.Until}.wait()
			if err != nil {
				return reply{}, err
			}
			return status(r.Sessions.SendKeys(ctx, a.Session, a.Text, a.Keys, wait))
		},
		mcp.WithString("text"),
		mcp.WithArray("keys", mcp.WithStringItems(), mcp.Description("Such as enter, tab, escape, up, f5, ctrl+c, alt+x")),
		timeoutParam(), untilParam(), sessionParam())
}

func (r *registry) readScreen() server.ServerTool {
	return newTool("read_screen", "Read the whole screen, after a status line with the cursor's row,column and what is selected.",
		reads, func(ctx context.Context, a sessionArg) (reply, error) {
			return status(r.Sessions.ReadScreen(ctx, a.Session))
		}, sessionParam())
}
