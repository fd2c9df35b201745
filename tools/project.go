package tools

import "github.com/mark3labs/mcp-go/server"

// projectTools returns the project group. Its commands run with session.Run.Group set to groupProject.
func (r *registry) projectTools() []server.ServerTool { return nil }
