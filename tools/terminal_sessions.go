package tools

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/terminal"
)

func (r *registry) listSessions() server.ServerTool {
	return newTool("list_sessions", "List terminal sessions: id, title, cwd, state, unread lines, which is active.",
		reads, func(ctx context.Context, _ struct{}) (reply, error) {
			text, err := r.Sessions.List(ctx)
			return reply{text: text}, err
		})
}

func (r *registry) openSession() server.ServerTool {
	type args struct {
		Name      string `json:"name"`
		Cwd       string `json:"cwd"`
		Placement string `json:"placement"`
	}
	return newTool("open_session", "Open another terminal, as for a dev server. Pass its id as session to use it.",
		adds, func(ctx context.Context, a args) (reply, error) {
			return status(r.Sessions.Open(ctx, terminal.OpenOptions(a)))
		},
		mcp.WithString("name", mcp.Description("To use as its id")), mcp.WithString("cwd", mcp.Description("The folder to start in")),
		mcp.WithString("placement", mcp.Enum("tab", "window", "split"), mcp.Description("iTerm2 and tmux only")))
}

func (r *registry) closeSession() server.ServerTool {
	return newTool("close_session", "End a session that was opened for you, and what runs in it.",
		changes, func(ctx context.Context, a sessionArg) (reply, error) {
			return status(r.Sessions.CloseSession(ctx, a.Session))
		}, mcp.WithString("session", mcp.Required()))
}
