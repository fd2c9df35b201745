package stdio

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// modern is what a client of revision 2026-07-28 puts among the params of each request.
const modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

// A client talks to a server whose one tool, "wait", takes a minute. It must be made in a synctest bubble.
type client struct {
	t      *testing.T
	server *server.MCPServer
	in     *io.PipeWriter

	mu    sync.Mutex
	lines []string
	began int // calls that reached the tool
}

func (c *client) Write(line []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lines = append(c.lines, string(line))
	return len(line), nil
}

func connect(t *testing.T) *client {
	c := &client{t: t, server: server.NewMCPServer("test", "1", server.WithToolCapabilities(true))}
	c.server.AddTool(mcp.NewTool("wait"), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		c.mu.Lock()
		c.began++
		c.mu.Unlock()
		select {
		case <-ctx.Done():
			return mcp.NewToolResultText("stopped"), nil
		case <-time.After(time.Minute):
			return mcp.NewToolResultText("waited"), nil
		}
	})
	in, toServer := io.Pipe()
	c.in = toServer
	ended := make(chan error)
	go func() { ended <- Serve(context.Background(), c.server, in, c) }()
	t.Cleanup(func() {
		_ = c.in.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return c
}

func (c *client) send(format string, args ...any) {
	_, _ = fmt.Fprintf(c.in, `{"jsonrpc":"2.0",`+format+"}\n", args...)
}

func (c *client) call(id any, more string) {
	c.send(`"id":%#v,"method":"tools/call","params":{"name":"wait"%s}`, id, more)
}

func (c *client) cancel(id any) {
	c.send(`"method":"notifications/cancelled","params":{"requestId":%#v}`, id)
}

// gets fails unless the server has written one line for each of parts since the last check, holding that part.
func (c *client) gets(parts ...string) {
	c.t.Helper()
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	ok := len(c.lines) == len(parts)
	for i := 0; ok && i < len(parts); i++ {
		ok = strings.Contains(c.lines[i], parts[i])
	}
	if !ok {
		c.t.Fatalf("want %q, got %q", parts, c.lines)
	}
	c.lines = nil
}

func TestNothingFollowsACancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connect(t)
		c.call(1, `,"_meta":{"progressToken":"p"}`)
		c.call("1", ","+modern)
		c.call(2, "")
		time.Sleep(progressGap + time.Millisecond)
		c.gets(`"progressToken":"p","progress":1`)
		c.cancel(1)
		c.cancel("1")
		c.cancel(99)
		time.Sleep(time.Hour)
		c.gets(`"id":2,"result":{"content":[{"type":"text","text":"waited"`)
	})
}

func TestCallsPastTheLimitQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connect(t)
		for id := range maxCalls {
			c.call(id, "")
		}
		c.gets()
		c.call("cancelled", "")
		c.call("queued", "")
		c.cancel("cancelled")
		c.send(`"id":"ping","method":"ping"`)
		c.gets(`"id":"ping"`)
		for id := range maxCalls {
			c.cancel(id)
		}
		time.Sleep(time.Hour)
		c.gets(`"id":"queued"`)
		if c.began != maxCalls+1 {
			t.Errorf("%d calls began", c.began)
		}
	})
}

func TestAnIDInUseIsRefusedAndTheEndOfInputStopsACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connect(t)
		c.call(1, "")
		c.call(1, "")
		c.gets(`"id":null,"error":{"code":-32600`)
		_ = c.in.Close()
		c.gets("stopped")
	})
}

func TestChangeNotices(t *testing.T) {
	const changed, tag = `"method":"notifications/tools/list_changed"`, `,"params":{"_meta":{"io.modelcontextprotocol/subscriptionId":`
	synctest.Test(t, func(t *testing.T) {
		c := connect(t)
		change := func() { c.server.AddTool(mcp.NewTool("new"), nil) }
		c.send(`"id":1,"method":"server/discover","params":{%s}`, modern)
		c.gets(`"id":1,"result"`)
		change()
		c.gets()

		c.send(`"id":2,"method":"subscriptions/listen","params":{%s,"notifications":{"promptsListChanged":true}}`, modern)
		c.gets("acknowledged", `"id":2,"result"`)
		for _, id := range []any{3, "four"} {
			c.send(`"id":%#v,"method":"subscriptions/listen","params":{%s,"notifications":{"toolsListChanged":true}}`, id, modern)
			c.gets("acknowledged")
			change()
			c.gets(fmt.Sprintf("%s%s%#v}", changed, tag, id))
			c.cancel(id)
			c.gets()
			change()
			c.gets()
		}

		c.send(`"id":5,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"old","version":"1"}}`)
		c.gets(`"id":5,"result"`)
		change()
		c.gets(changed)
	})
}

func TestAMessageThatIsTooLongIsRefusedByItsID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connect(t)
		text := `\"id\":0,}]\\` + strings.Repeat("x", maxMessage)
		c.send(`"method":"tools/call","params":{"id":0,"arguments":["%s"]},"id":"last"`, text)
		c.gets(`"id":"last","error":{"code":-32600,"message":"the message is over the limit of 16 MiB`)
		_, _ = io.WriteString(c.in, "\r\n\n")
		c.send(`"id":2,"method":"ping"`)
		c.gets(`"id":2,"result"`)
	})
}

// letters is an endless line.
type letters struct{}

func (letters) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestMemoryDoesNotGrowWithAMessage(t *testing.T) {
	line := io.MultiReader(strings.NewReader(`{"id":7,"params":["`), io.LimitReader(letters{}, 3*maxMessage), strings.NewReader(`"]}`))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m, err := readMessage(bufio.NewReaderSize(line, readBuffer))
	runtime.ReadMemStats(&after)
	if err != nil || !m.tooLong || string(m.text) != `{"id":7,"params":[]}` {
		t.Errorf("got %.100q, %v", m.text, err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > maxMessage+1<<20 {
		t.Errorf("%d bytes were allocated", allocated)
	}
}
