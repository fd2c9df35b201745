package holder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/sys/daemon"
	"termbridge/internal/sys/tty"
)

const (
	// spareLinks is how many connections stay open between calls. Each call under way has its own.
	spareLinks = 4
	// poll is how often it is worth reading a screen that may be changing.
	poll = 5 * time.Millisecond
)

// A Client is one session as a terminal.Terminal. It never moves on to a later session of the same name.
type Client struct {
	info   Info
	folder folder

	mu       sync.Mutex
	spare    []*link
	released bool
	last     status // the latest seen; final once Closed
	notice   string // for Info, after the session's own
}

var _ terminal.Terminal = (*Client)(nil)

// Connect returns the live session of that name, or an error that wraps terminal.ErrNotFound.
func Connect(ctx context.Context, dirs home.Dirs, name string) (*Client, error) {
	if err := CheckName(name); err != nil {
		return nil, fmt.Errorf("%w: %w", terminal.ErrNotFound, err)
	}
	f := folderOf(dirs, name)
	l, err := connect(ctx, f)
	if errors.Is(err, terminal.ErrNotFound) {
		return nil, fmt.Errorf("%w: %s", err, name)
	} else if err != nil {
		return nil, err
	}
	return &Client{info: l.info, folder: f, spare: []*link{l}}, nil
}

// Session returns what never changes about the session.
func (c *Client) Session() Info { return c.info }

// Release closes the client's connections, and keeps none from then on. The session lives on.
func (c *Client) Release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.release()
}

func (c *Client) release() {
	for _, l := range c.spare {
		l.drop()
	}
	c.spare, c.released = nil, true
}

// take returns a link for one request.
func (c *Client) take(ctx context.Context) (*link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.mu.Lock()
	var l *link
	if n := len(c.spare); n > 0 {
		l, c.spare = c.spare[n-1], c.spare[:n-1]
	}
	closed := c.last.Closed
	c.mu.Unlock()
	switch {
	case closed:
		return nil, terminal.ErrClosed
	case l != nil:
		return l, nil
	}
	c.awaitFolder(ctx)
	l, err := connect(ctx, c.folder)
	if err == nil && !l.info.Born.Equal(c.info.Born) {
		l.drop()
		err = terminal.ErrNotFound
	}
	if errors.Is(err, terminal.ErrNotFound) {
		return nil, c.end(c.folder.ending(c.info.Born))
	}
	return l, err
}

// awaitFolder gives a holder that lives the time to notice that its folder was deleted, and to make it again.
func (c *Client) awaitFolder(ctx context.Context) {
	_, _ = monitor.Poll(ctx, 2*lifeCheck, func() (bool, error) { // the connection then fails as it would have
		return exists(c.folder.file(lockFile)) || !daemon.Alive(c.info.Holder), nil
	})
}

func (c *Client) giveBack(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.released || len(c.spare) == spareLinks {
		l.drop()
		return
	}
	c.spare = append(c.spare, l)
}

// end records that the session is over, and returns terminal.ErrClosed.
func (c *Client) end(final status) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if final.Exit != nil {
		c.last = final
	}
	c.last.Closed = true
	c.release()
	return terminal.ErrClosed
}

// call makes one request, and never repeats it.
func (c *Client) call(ctx context.Context, k kind, request, reply any) error {
	l, err := c.take(ctx)
	if err != nil {
		return err
	}
	message, timeout := jsonFrame(k, request), replyTimeout
	switch r := request.(type) {
	case statusRequest:
		timeout += r.Wait
	case nil:
		if k == kindOutput {
			timeout += drainTimeout
		}
	case typeRequest:
		message = typeFrame(r)
		ctx = context.WithoutCancel(ctx) // once keys are on their way, the caller must learn what came of them
	}
	answer, body, err := l.exchange(ctx, message, timeout)
	if err != nil || answer == kindEnded {
		l.drop()
		unanswered := err != nil && l.sent
		if err = c.explainFailure(ctx, body, err); k == kindType && unanswered && errors.Is(err, terminal.ErrClosed) {
			return nil // an error would say that nothing was typed; the next status tells of the end
		}
		return err
	}
	c.giveBack(l)
	if answer == kindError {
		return errors.New(string(body))
	}
	return json.Unmarshal(body, reply)
}

// explainFailure returns the error for an exchange that failed with err, or was answered by kindEnded with body.
func (c *Client) explainFailure(ctx context.Context, body []byte, err error) error {
	var final status
	switch {
	case err == nil && json.Unmarshal(body, &final) == nil:
		return c.end(final)
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return c.folder.unresponsive(err)
	}
	// A holder hangs up on a client that keeps to the protocol only by dying.
	return c.end(c.folder.ending(c.info.Born))
}

// Info implements terminal.Terminal.
func (c *Client) Info() terminal.Info {
	return terminal.Info{
		ID: c.info.Name, Dir: string(c.folder), TTY: c.info.Device, Hook: c.info.Hook, Born: c.info.Born, ForAgent: c.info.ForAgent, Poll: poll,
		OwnsPTY: true, Restarts: c.info.ForAgent, Notice: strings.TrimSpace(c.info.Notice + " " + c.notice),
	}
}

// AddNotice adds to the Notice of Info. It is for the session's starter, before it shares the Client.
func (c *Client) AddNotice(text string) { c.notice = text }

// Status implements terminal.Terminal.
func (c *Client) Status(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, error) {
	for deadline := time.Now().Add(wait); ; wait = time.Until(deadline) {
		var s status
		err := c.call(ctx, kindStatus, statusRequest{Seen: seen, Wait: min(max(wait, 0), longestWait)}, &s)
		if err != nil && !errors.Is(err, terminal.ErrClosed) {
			return terminal.Status{}, err
		}
		if s = c.remember(s); s.Closed || s.Shell.Seq != seen || wait <= longestWait {
			return s.public(), nil
		}
	}
}

// remember keeps s in case the holder is killed. Once the session has ended it returns the final status instead.
func (c *Client) remember(s status) status {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.last.Closed {
		c.last = s
	}
	return c.last
}

// Front implements terminal.Terminal.
func (c *Client) Front(ctx context.Context) (front tty.Front, err error) {
	err = c.call(ctx, kindFront, nil, &front)
	return front, err
}

// Write implements terminal.Terminal.
func (c *Client) Write(ctx context.Context, keys string) error {
	return c.typeKeys(ctx, typeRequest{}, keys)
}

// Submit implements terminal.Terminal.
func (c *Client) Submit(ctx context.Context, cmd shell.Command, keys string) error {
	return c.typeKeys(ctx, typeRequest{Command: &cmd}, keys)
}

// TypeIf implements terminal.KeyCounter. The holder of an earlier release types regardless.
func (c *Client) TypeIf(ctx context.Context, typed uint64, cmd *shell.Command, keys string) error {
	return c.typeKeys(ctx, typeRequest{Command: cmd, IfUserKeys: &typed}, keys)
}

func (c *Client) typeKeys(ctx context.Context, request typeRequest, keys string) error {
	if len(keys) > maxUnread {
		return fmt.Errorf("%d bytes is too much to type at once; the limit is %d MiB", len(keys), maxUnread>>20)
	}
	request.Keys, request.Expires = []byte(keys), time.Now().Add(replyTimeout)
	var reply typeReply
	if err := c.call(ctx, kindType, request, &reply); err != nil || !reply.Overtaken {
		return err
	}
	return terminal.ErrTyped
}

// Output implements terminal.Terminal.
func (c *Client) Output(ctx context.Context) (terminal.Live, error) {
	live, _, err := c.PaneOutput(ctx)
	return live, err
}

// Screen implements terminal.Terminal.
func (c *Client) Screen(ctx context.Context) (terminal.Screen, error) {
	var g grid
	err := c.call(ctx, kindScreen, nil, &g)
	return g.public(), err
}

// Tail implements terminal.Terminal.
func (c *Client) Tail(ctx context.Context, n int) (lines []string, err error) {
	err = c.call(ctx, kindTail, n, &lines)
	return lines, err
}

// Summary describes the session as it is now, but for Paused, which List fills in.
func (c *Client) Summary(ctx context.Context) (sum Summary, err error) {
	err = c.call(ctx, kindSummary, nil, &sum)
	return sum, err
}
