package tools

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/internal/files/home"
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
	if home.PrivacyDenied(r.Cwd, r.Text) {
		r.Hint = strings.TrimSpace(r.Hint + " " + home.PrivacyAdvice)
	}
	return reply{r.String(), r.IsError()}, err
}

// newTool joins a schema to a handler that takes its arguments as a struct.
// The handler's error becomes a tool error, which the model can read.
func newTool[Args any](name, description string, e effect, handle func(context.Context, Args) (reply, error), params ...mcp.ToolOption) server.ServerTool {
	tool := mcp.NewTool(name, append(params, mcp.WithDescription(description))...)
	// The other hints' defaults are the cautious ones, and each costs words in every request.
	tool.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(e == reads), DestructiveHint: new(e >= changes)}
	input := schemaOf(tool)
	return server.ServerTool{Tool: tool, Handler: func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if err := ctx.Err(); err != nil { // it was cancelled just as its turn came
			return nil, err
		}
		var args Args
		if err := input.bind(req.Params.RawArguments, &args); err != nil {
			return mcp.NewToolResultErrorf("%s did nothing: %v", name, err), nil
		}
		r, err := handle(session.StartCall(ctx), args)
		if err != nil {
			r = reply{fmt.Sprintf("%.2000s", err), true}
			if home.PrivacyDenied("", r.text) {
				r.text += "\n" + home.PrivacyAdvice
			}
		}
		result := mcp.NewToolResultText(r.text)
		result.IsError = r.failed
		return result, nil
	}}
}

// sessionArg and sessionParam are the argument of every tool that touches a terminal.
type sessionArg struct {
	Session string `json:"session"`
}

func sessionParam() mcp.ToolOption { return mcp.WithString("session") }

// waitArgs, timeoutParam, untilParam and tailParam are the arguments of every tool that waits for a command.
type waitArgs struct {
	TimeoutSeconds *float64 `json:"timeout_seconds"`
	Until          string   `json:"until"`
	Tail           *int     `json:"tail"`
}

const timeoutArgument = "timeout_seconds"

// timeoutParam gets its description from describeWait.
func timeoutParam() mcp.ToolOption { return mcp.WithNumber(timeoutArgument) }

// describeWait tells the model this server's limit, if the tool waits.
func describeWait(tool *mcp.Tool, limit time.Duration) {
	if _, waits := tool.InputSchema.Properties[timeoutArgument]; waits {
		usual := session.DefaultWait
		if tool.Name == awaitTool {
			usual = session.DefaultAwait
		}
		text := fmt.Sprintf("Default %g, at most %g", min(usual, limit).Seconds(), limit.Seconds())
		if tool.Name == keysTool {
			text = "Set this or until to wait for slow work. " + text
		}
		mcp.WithNumber(timeoutArgument, mcp.Description(text))(tool)
	}
}

func untilParam() mcp.ToolOption {
	return mcp.WithString("until", mcp.Description("Regex: return once output matches"))
}

func tailParam() mcp.ToolOption {
	return mcp.WithInteger("tail", mcp.Description("Only the last N lines; 0 for none"))
}

func (a waitArgs) wait() (w session.Wait, err error) {
	if a.Tail != nil && *a.Tail < 0 {
		return w, fmt.Errorf("tail is %d; give the number of last lines, or 0 for the status alone", *a.Tail)
	}
	w.Tail = a.Tail
	if seconds := a.TimeoutSeconds; seconds != nil {
		if *seconds < 0 {
			return w, fmt.Errorf("timeout_seconds is %v; give 0 or more", *seconds)
		}
		// The session applies --max-wait. This bound only keeps the number within a Duration.
		w.Timeout = new(time.Duration(min(*seconds, math.MaxInt32) * float64(time.Second)))
	}
	w.Until, err = session.Pattern("until", a.Until)
	return w, err
}
