// Package stdio carries MCP between a client's pipes and an mcp-go server.
//
// mcp-go's own stdio transport reads a message of any size, answers cancelled requests, and
// sends change notices to clients that did not subscribe.
package stdio

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// maxCalls is how many tool calls run at once. It is high so that waiting calls do not starve an interrupt.
	maxCalls = 100
	// progressGap is the time between two progress notifications.
	progressGap = time.Second
	// noticeBacklog is how many notifications may wait for a slow client before mcp-go drops one.
	noticeBacklog = 100
)

// errCancelled is the cause of a request's end when the client cancelled it.
var errCancelled = errors.New("cancelled by the client")

// A connection is the one client of a server.
type connection struct {
	server   *server.MCPServer
	out      *output
	revision revision      // only the goroutine of Serve uses it
	slots    chan struct{} // holds a token for each tool call that is running
	working  sync.WaitGroup

	mu     sync.Mutex
	cancel map[string]context.CancelCauseFunc // of each request under way, by its id
}

// Serve answers the messages from in until that ends or ctx is cancelled. It then cancels the
// requests under way, and waits for their answers.
func Serve(ctx context.Context, s *server.MCPServer, in io.Reader, out io.Writer) error {
	c := &connection{server: s, out: newOutput(out), slots: make(chan struct{}, maxCalls), cancel: map[string]context.CancelCauseFunc{}}
	defer c.out.close()
	if err := s.RegisterSession(ctx, c.out); err != nil {
		return err
	}
	defer s.UnregisterSession(ctx, c.out.SessionID())
	defer c.working.Wait()
	ctx, stop := context.WithCancel(s.WithContext(ctx, c.out))
	defer stop()

	// A read cannot be interrupted, so it has a goroutine of its own.
	type read struct {
		message
		err error
	}
	reads := make(chan read)
	go func() {
		lines := bufio.NewReaderSize(in, readBuffer)
		for {
			m, err := readMessage(lines)
			select {
			case reads <- read{m, err}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	for {
		select {
		case r := <-reads:
			if errors.Is(r.err, io.EOF) {
				return nil
			}
			if r.err != nil {
				return fmt.Errorf("reading from the client: %w", r.err)
			}
			c.receive(ctx, r.message)
		case <-c.out.broken:
			return fmt.Errorf("writing to the client: %w", c.out.err)
		case <-ctx.Done():
			return nil
		}
	}
}

// An envelope is what the transport needs to know of a message.
type envelope struct {
	ID     mcp.RequestId `json:"id"`
	Method mcp.MCPMethod `json:"method"`
	Params struct {
		RequestID mcp.RequestId `json:"requestId"`       // of a cancellation
		Revision  string        `json:"protocolVersion"` // of an initialize
		Meta      struct {
			Revision      string            `json:"io.modelcontextprotocol/protocolVersion"`
			ProgressToken mcp.ProgressToken `json:"progressToken"`
		} `json:"_meta"`
	} `json:"params"`
}

// A reply takes the answer to one message, or nil if it gets none.
type reply func(request context.Context, answer mcp.JSONRPCMessage)

// receive starts the work on one line from the client.
func (c *connection) receive(ctx context.Context, m message) {
	if !m.tooLong && m.text[0] == '[' && json.Valid(m.text) {
		c.dispatchBatch(ctx, m.text)
		return
	}
	var e envelope
	_ = json.Unmarshal(m.text, &e) // mcp-go says what is wrong with a bad message
	c.revision = c.revision.after(e)
	spoken := c.revision
	c.dispatch(ctx, e, m, func(request context.Context, answer mcp.JSONRPCMessage) { c.out.send(request, spoken.spell(answer)) })
}

// dispatch starts the work on a message, and calls reply once. A request is registered before
// the next message is read, so that a cancellation which follows it at once still finds it.
func (c *connection) dispatch(ctx context.Context, e envelope, m message, reply reply) {
	switch {
	case m.tooLong:
		reply(ctx, invalid(e.ID, fmt.Sprintf("the message is over the limit of %d MiB, so nothing was done; send less at a time", maxMessage>>20)))
	case m.text[0] != '{' && json.Valid(m.text):
		reply(ctx, invalid(e.ID, "a message must be a JSON object"))
	case !e.ID.IsNil():
		c.start(ctx, e, m.text, reply)
	case e.Method == mcp.MethodNotificationCancelled:
		c.mu.Lock()
		if cancel := c.cancel[e.Params.RequestID.String()]; cancel != nil {
			cancel(errCancelled)
		}
		c.mu.Unlock()
		reply(ctx, nil)
	default:
		reply(ctx, c.server.HandleMessage(ctx, m.text))
	}
}

func invalid(id mcp.RequestId, why string) mcp.JSONRPCError {
	return mcp.NewJSONRPCError(id, mcp.INVALID_REQUEST, why, nil)
}

func (c *connection) start(ctx context.Context, e envelope, text json.RawMessage, reply reply) {
	key := e.ID.String()
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	_, taken := c.cancel[key]
	if !taken {
		c.cancel[key] = cancel
	}
	c.mu.Unlock()
	if taken {
		// With the id in it, this would be taken for the answer to the first request.
		reply(ctx, invalid(mcp.RequestId{}, "a request with this id is under way; use another id"))
		cancel(nil)
		return
	}
	c.working.Go(func() {
		defer cancel(nil)
		answer := c.answer(ctx, e, text)
		c.mu.Lock()
		delete(c.cancel, key)
		c.mu.Unlock()
		reply(ctx, answer)
	})
}

func (c *connection) answer(ctx context.Context, e envelope, text json.RawMessage) (answer mcp.JSONRPCMessage) {
	defer func() {
		if fault := recover(); fault != nil { // one request must not take the others with it
			answer = mcp.NewJSONRPCError(e.ID, mcp.INTERNAL_ERROR, fmt.Sprint("internal error: ", fault), nil)
		}
	}()
	switch e.Method {
	case mcp.MethodInitialize:
		c.out.handshaken.Store(true)
	case mcp.MethodSubscriptionsListen:
		unsubscribe := c.out.listen(ctx, e.ID)
		defer unsubscribe()
	case mcp.MethodToolsCall:
		if token := e.Params.Meta.ProgressToken; token != nil {
			stop := c.reportProgress(ctx, token)
			defer stop()
		}
		select {
		case c.slots <- struct{}{}:
			defer func() { <-c.slots }()
		case <-ctx.Done():
			return mcp.NewJSONRPCError(e.ID, mcp.INTERNAL_ERROR, "the server stopped before this call's turn, so nothing was done", nil)
		}
	}
	return c.server.HandleMessage(ctx, text)
}

// reportProgress tells the client that a call is alive, until stop.
func (c *connection) reportProgress(ctx context.Context, token mcp.ProgressToken) (stop func()) {
	done, start := make(chan struct{}), time.Now()
	go func() {
		ticker := time.NewTicker(progressGap)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case now := <-ticker.C:
				c.out.send(ctx, newNotification(string(mcp.MethodNotificationProgress), mcp.ProgressNotificationParams{
					ProgressToken: token,
					Progress:      now.Sub(start).Round(time.Millisecond).Seconds(),
					Message:       "waiting for the terminal",
				}))
			}
		}
	}()
	return func() { done <- struct{}{} }
}
