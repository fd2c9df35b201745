package testenv

import (
	"context"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// callLimit is when real clients give up.
const callLimit = 60 * time.Second

// Args are a tool's arguments, as loose as a client may send them.
type Args = map[string]any

// A Client is a real MCP client, talking to a server over stdio.
type Client struct {
	*client.Client
	Cmd *exec.Cmd
	t   testing.TB
}

// Serve starts termbridge in the home.
func (h *Home) Serve(args ...string) *Client {
	h.t.Helper()
	return Connect(h.t, h.Command(args...))
}

// Connect starts cmd as an MCP server, which ends with the test.
func Connect(t testing.TB, cmd *exec.Cmd) *Client {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if cmd.Stderr == nil {
		cmd.Stderr = t.Output()
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c := &Client{Client: client.NewClient(transport.NewIO(stdout, stdin, nil)), Cmd: cmd, t: t}
	t.Cleanup(c.Stop)
	if err := c.Start(context.Background()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	var hello mcp.InitializeRequest
	hello.Params.ProtocolVersion = "2025-11-25"
	hello.Params.ClientInfo = mcp.Implementation{Name: "test", Version: "0"}
	if _, err := c.Initialize(ctx, hello); err != nil {
		t.Fatalf("initialize: %v", err)
	}
	return c
}

// Stop closes the server's stdin and waits for it to exit.
func (c *Client) Stop() {
	_ = c.Close() // a test may have killed the server
	stuck := time.AfterFunc(Patience, func() { _ = c.Cmd.Process.Kill() })
	_ = c.Cmd.Wait()
	if !stuck.Stop() {
		c.t.Error("the server did not exit when its stdin closed")
	}
}

// A Result is what a tool returned.
type Result struct {
	Raw     string
	IsError bool
	Status  map[string]string // the status line, if there is one
	Text    string            // what follows it
}

var statusField = regexp.MustCompile(`(\w+)=("(?:[^"\\]|\\.)*"|\S*)`)

// Try calls a tool. The error is the protocol's, not the tool's.
func (c *Client) Try(ctx context.Context, tool string, args Args) (Result, error) {
	return c.try(ctx, mcp.CallToolParams{Name: tool, Arguments: args})
}

// CallAndOnProgress is Call, and runs act at the first progress report, which shows that the call is waiting.
func (c *Client) CallAndOnProgress(tool string, args Args, act func()) Result {
	c.t.Helper()
	once := sync.OnceFunc(act)
	c.OnNotification(func(n mcp.JSONRPCNotification) {
		if n.Method == "notifications/progress" && n.Params.AdditionalFields["progressToken"] == "p1" {
			once()
		}
	})
	res, err := c.try(c.t.Context(), mcp.CallToolParams{Name: tool, Arguments: args, Meta: &mcp.Meta{ProgressToken: "p1"}})
	if err != nil {
		c.t.Fatal(err)
	}
	return res
}

func (c *Client) try(ctx context.Context, params mcp.CallToolParams) (Result, error) {
	req := mcp.CallToolRequest{Params: params}
	res, err := c.CallTool(ctx, req)
	if err != nil {
		return Result{}, err
	}
	r := Result{IsError: res.IsError, Status: map[string]string{}}
	for _, content := range res.Content {
		r.Raw += mcp.GetTextFromContent(content)
	}
	line, text, _ := strings.Cut(r.Raw, "\n")
	if strings.Contains(line, "state=") {
		r.Text = text
		for _, m := range statusField.FindAllStringSubmatch(line, -1) {
			r.Status[m[1]] = m[2]
			if value, err := strconv.Unquote(m[2]); err == nil {
				r.Status[m[1]] = value
			}
		}
	}
	return r, nil
}

// Call calls a tool, and fails the test on a protocol error.
func (c *Client) Call(tool string, args Args) Result {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	r, err := c.Try(ctx, tool, args)
	if err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	return r
}

// Run calls run_command.
func (c *Client) Run(command string) Result {
	c.t.Helper()
	return c.Call("run_command", Args{"command": command})
}

// Want fails the test unless the status line has each field, as in "state=finished exit=0".
func (r Result) Want(t testing.TB, fields string) Result {
	t.Helper()
	for field := range strings.FieldsSeq(fields) {
		if key, value, _ := strings.Cut(field, "="); r.Status[key] != value {
			t.Fatalf("want %s, got:\n%.3000s", fields, r.Raw)
		}
	}
	return r
}

// WantText fails the test unless exactly this text follows the status line.
func (r Result) WantText(t testing.TB, text string) Result {
	t.Helper()
	if r.Text != text {
		t.Fatalf("want text %.3000q, got:\n%.3000q", text, r.Raw)
	}
	return r
}

// WantError fails the test unless the result is a tool error that holds part.
func (r Result) WantError(t testing.TB, part string) Result {
	t.Helper()
	if !r.IsError || !strings.Contains(r.Raw, part) {
		t.Fatalf("want a tool error with %q, got (error=%v):\n%.3000s", part, r.IsError, r.Raw)
	}
	return r
}
