package tools

import (
	"context"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/session"
)

// An effect is the most that a tool can do, from which its hints follow.
type effect int

const (
	reads   effect = iota // changes nothing
	adds                  // makes something new, on this machine
	changes               // replaces or removes something, on this machine
	runs                  // whatever a command can
)

// A reply is a tool's text, and whether the model is to take it as a failure.
type reply struct {
	text   string
	failed bool
}

// status replies with a status line and the terminal's text.
func status(r session.Result, err error) (reply, error) {
	return reply{r.String(), r.IsError()}, err
}

// newTool joins a schema to a handler that takes its arguments as a struct.
// The handler's error becomes a tool error, which the model can read.
func newTool[Args any](name, description string, e effect, handle func(context.Context, Args) (reply, error), params ...mcp.ToolOption) server.ServerTool {
	tool := mcp.NewTool(name, append(params, mcp.WithDescription(description))...)
	// The other hints' defaults are the cautious ones, and each costs words in every request.
	tool.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(e == reads), DestructiveHint: new(e >= changes)}
	return server.ServerTool{Tool: tool, Handler: func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if err := ctx.Err(); err != nil { // mcp-go runs a call that was cancelled in its queue
			return nil, err
		}
		var args Args
		if err := req.BindArguments(&args); err != nil {
			return mcp.NewToolResultErrorf("bad arguments: %.300v; see the schema of %s", err, name), nil
		}
		defer reportProgress(ctx, req)()
		r, err := handle(ctx, args)
		if err != nil {
			r = reply{fmt.Sprintf("%.2000s", err), true}
		}
		result := mcp.NewToolResultText(r.text)
		result.IsError = r.failed
		return result, nil
	}}
}

// progressGap is the time between two progress notifications.
const progressGap = time.Second

// reportProgress tells a client that asked for it that the call is alive, until stop.
func reportProgress(ctx context.Context, req mcp.CallToolRequest) (stop func()) {
	if req.Params.Meta == nil || req.Params.Meta.ProgressToken == nil {
		return func() {}
	}
	done, start := make(chan struct{}), time.Now()
	go func() {
		ticker := time.NewTicker(progressGap)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case now := <-ticker.C:
				// mcp-go takes only a map, and a dropped notification does no harm.
				_ = server.ServerFromContext(ctx).SendNotificationToClient(ctx, string(mcp.MethodNotificationProgress), map[string]any{
					"progressToken": req.Params.Meta.ProgressToken,
					"progress":      now.Sub(start).Round(time.Millisecond).Seconds(),
					"message":       "waiting for the terminal",
				})
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// sessionArg and sessionParam are the argument of every tool that touches a terminal.
type sessionArg struct {
	Session string `json:"session"`
}

func sessionParam() mcp.ToolOption { return mcp.WithString("session") }

// waitArgs, timeoutParam and untilParam are the arguments of every tool that waits for a command.
type waitArgs struct {
	TimeoutSeconds *float64 `json:"timeout_seconds"`
	Until          string   `json:"until"`
}

func timeoutParam() mcp.ToolOption {
	return mcp.WithNumber("timeout_seconds", mcp.Description("Default 30, at most 50"))
}

func untilParam() mcp.ToolOption {
	return mcp.WithString("until", mcp.Description("Regex: return once output matches"))
}

func (a waitArgs) wait() (w session.Wait, err error) {
	if s := a.TimeoutSeconds; s != nil && *s < 0 {
		return w, fmt.Errorf("timeout_seconds is %v; give 0 to 50", *s)
	} else if s != nil {
		w.Timeout = new(time.Duration(min(*s, session.MaxWait.Seconds()) * float64(time.Second)))
	}
	w.Until, err = session.Pattern("until", a.Until)
	return w, err
}
