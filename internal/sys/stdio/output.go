package stdio

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
)

// An output writes everything that goes to the client, from one goroutine. It is also the
// server.ClientSession through which mcp-go hands over its notifications.
type output struct {
	encoder *json.Encoder
	queue   chan outgoing
	notices chan mcp.JSONRPCNotification
	closed  chan struct{}
	broken  chan struct{} // closed once err is set
	err     error

	// handshaken is set for a client from before revision 2026-07-28, which gets change notices unasked.
	handshaken atomic.Bool

	mu            sync.Mutex
	subscriptions map[string]*subscription // by the id of the subscriptions/listen request
}

// An outgoing is a message, and the request that it belongs to.
type outgoing struct {
	request context.Context
	message any
}

func (m outgoing) cancelled() bool { return errors.Is(context.Cause(m.request), errCancelled) }

// A subscription is a subscriptions/listen request that is still open.
type subscription struct {
	request context.Context
	id      mcp.RequestId
	tools   bool // it has been acknowledged, with changes to the tool list
}

type notification struct {
	JSONRPC string `json:"jsonrpc"`
	Method  string `json:"method"`
	Params  any    `json:"params"`
}

func newNotification(method string, params any) notification {
	return notification{mcp.JSONRPC_VERSION, method, params}
}

func newOutput(w io.Writer) *output {
	o := &output{
		encoder: json.NewEncoder(w), queue: make(chan outgoing), notices: make(chan mcp.JSONRPCNotification, noticeBacklog),
		closed: make(chan struct{}), broken: make(chan struct{}), subscriptions: map[string]*subscription{},
	}
	go o.run()
	return o
}

func (o *output) SessionID() string                                   { return "stdio" }
func (o *output) Initialize()                                         {}
func (o *output) Initialized() bool                                   { return true }
func (o *output) NotificationChannel() chan<- mcp.JSONRPCNotification { return o.notices }

// send writes a message, unless it is nil or the client has cancelled its request by then.
func (o *output) send(request context.Context, message any) {
	if message != nil {
		o.queue <- outgoing{request, message}
	}
}

// close waits until all that was sent has been written.
func (o *output) close() {
	close(o.queue)
	<-o.closed
}

// listen records a subscription until end is called.
func (o *output) listen(request context.Context, id mcp.RequestId) (end func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.subscriptions[id.String()] = &subscription{request: request, id: id}
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.subscriptions, id.String())
	}
}

func (o *output) run() {
	defer close(o.closed)
	for {
		select {
		case notice := <-o.notices:
			o.write(o.address(notice)...)
		case m, open := <-o.queue:
			if !open {
				return
			}
			// A subscription's acknowledgement must come before its result.
			for len(o.notices) > 0 {
				o.write(o.address(<-o.notices)...)
			}
			o.write(m)
		}
	}
}

func (o *output) write(messages ...outgoing) {
	for _, m := range messages {
		if o.err != nil || m.cancelled() {
			continue
		}
		o.err = o.encoder.Encode(m.message)
		if o.err != nil {
			close(o.broken)
		}
	}
}

// subscriptionParams tag a notification with the subscription that it is for.
type subscriptionParams struct {
	Meta struct {
		ID mcp.RequestId `json:"io.modelcontextprotocol/subscriptionId"`
	} `json:"_meta"`
	Granted *mcp.SubscriptionFilter `json:"notifications,omitempty"` // in an acknowledgement
}

// address returns the copies of one of mcp-go's notifications that the client has asked for.
func (o *output) address(notice mcp.JSONRPCNotification) (copies []outgoing) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch notice.Method {
	case mcp.MethodNotificationSubscriptionsAcknowledged:
		var params subscriptionParams
		text, _ := json.Marshal(notice.Params) // mcp-go made these from the same types
		_ = json.Unmarshal(text, &params)
		if s := o.subscriptions[params.Meta.ID.String()]; s != nil {
			s.tools = params.Granted != nil && params.Granted.ToolsListChanged
			return []outgoing{{s.request, notice}}
		}
	case mcp.MethodNotificationToolsListChanged:
		for _, s := range o.subscriptions {
			if s.tools {
				var params subscriptionParams
				params.Meta.ID = s.id
				copies = append(copies, outgoing{s.request, newNotification(notice.Method, params)})
			}
		}
		if len(copies) > 0 || !o.handshaken.Load() {
			return copies
		}
	}
	return []outgoing{{context.Background(), notice}}
}
