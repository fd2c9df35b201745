package tools

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// onWarmStack runs each call on one goroutine, until ctx ends, if that is free. mcp-go's workers take
// calls in rotation, so otherwise every call grows a stack anew, and all hundred stay in memory.
func onWarmStack(ctx context.Context) server.ToolHandlerMiddleware {
	calls := make(chan func())
	go func() {
		for {
			select {
			case call := <-calls:
				call()
			case <-ctx.Done():
				return
			}
		}
	}()
	return func(next server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(ctx context.Context, req mcp.CallToolRequest) (result *mcp.CallToolResult, err error) {
			done := make(chan struct{})
			select {
			case calls <- func() { result, err = next(ctx, req); close(done) }:
				<-done
				return result, err
			default:
				return next(ctx, req)
			}
		}
	}
}
