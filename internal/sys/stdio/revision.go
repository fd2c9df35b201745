package stdio

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// A revision is the version of MCP that the client last spoke, or "" before it has named one.
// They are dates, so they sort as text.
type revision string

const (
	// withBatches is the only revision that has JSON-RPC's batches. A server must then take them.
	withBatches revision = "2025-03-26"
	// withoutNullIDs is the first in which an error that answers no known request has no id, where JSON-RPC has null.
	withoutNullIDs revision = "2025-11-25"

	// maxBatch bounds the answers that are held until the last is ready.
	maxBatch = 1000
)

// after returns the revision in use once the client has sent e.
func (r revision) after(e envelope) revision {
	if e.Method == mcp.MethodInitialize {
		return revision(e.Params.Revision)
	}
	return cmp.Or(revision(e.Params.Meta.Revision), r)
}

// spell writes an answer as the revision wants it.
func (r revision) spell(answer mcp.JSONRPCMessage) any {
	if fault, ok := answer.(mcp.JSONRPCError); ok && fault.ID.IsNil() && r >= withoutNullIDs {
		return struct {
			JSONRPC string                  `json:"jsonrpc"`
			Error   mcp.JSONRPCErrorDetails `json:"error"`
		}{fault.JSONRPC, fault.Error}
	}
	return answer
}

// dispatchBatch starts the work on each message of a JSON array, and sends their answers as one array.
func (c *connection) dispatchBatch(ctx context.Context, text []byte) {
	messages := splitBatch(text)
	var refusal string
	switch {
	case c.revision != withBatches:
		refusal = fmt.Sprintf("only revision %s has batches; send each message on a line of its own", withBatches)
	case len(messages) == 0 || len(messages) > maxBatch:
		refusal = fmt.Sprintf("a batch must hold 1 to %d messages, so nothing was done", maxBatch)
	}
	if refusal != "" {
		c.out.send(ctx, c.revision.spell(invalid(mcp.RequestId{}, refusal)))
		return
	}
	answers := make([]outgoing, len(messages))
	var pending sync.WaitGroup
	pending.Add(len(messages))
	for i, m := range messages {
		collect := func(request context.Context, answer mcp.JSONRPCMessage) {
			answers[i] = outgoing{request, answer}
			pending.Done()
		}
		var e envelope
		_ = json.Unmarshal(m, &e) // mcp-go says what is wrong with a bad message
		if e.Method == mcp.MethodInitialize {
			collect(ctx, invalid(e.ID, "initialize may not be in a batch; send it alone"))
		} else {
			c.dispatch(ctx, e, message{text: m}, collect)
		}
	}
	c.working.Go(func() {
		pending.Wait()
		var batch []any
		for _, answer := range answers {
			if answer.message != nil && !answer.cancelled() {
				batch = append(batch, answer.message)
			}
		}
		if batch != nil { // JSON-RPC forbids an empty array
			c.out.send(ctx, batch)
		}
	})
}

// splitBatch returns the elements of a valid array, and stops once there are too many.
func splitBatch(text []byte) (messages []json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, _ = decoder.Token() // the bracket
	for decoder.More() && len(messages) <= maxBatch {
		var m json.RawMessage
		_ = decoder.Decode(&m) // it is valid
		messages = append(messages, m)
	}
	return messages
}
