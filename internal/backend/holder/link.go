package holder

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"termbridge/internal/core/terminal"
)

const (
	// replyTimeout is far more than a holder needs, unless it has been stopped.
	replyTimeout = 4 * time.Second
	// longestWait splits a long wait into requests, so that a holder that stops meanwhile is noticed.
	longestWait = time.Second
	// settleTimeout covers a holder that has its lock but no socket: it is starting, or dying.
	settleTimeout = 3 * time.Second
)

var (
	errUnresponsive = errors.New("is not responding")
	errElevated     = errors.New("was started as administrator, and this program was not; use another session, or start this program as administrator")
)

// A link is one connection to a holder.
type link struct {
	net.Conn
	r    *bufio.Reader
	info Info
	sent bool // the last request was written whole
}

// connect returns terminal.ErrNotFound if the folder has no holder.
func connect(ctx context.Context, f folder) (*link, error) {
	for start := time.Now(); ; time.Sleep(lockPoll) {
		l, err := greet(ctx, f)
		switch {
		case err == nil:
			return l, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !f.held():
			return nil, terminal.ErrNotFound
		case errors.Is(err, errElevated):
			return nil, fmt.Errorf("session %s %w", f.name(), err)
		case time.Since(start) > settleTimeout:
			return nil, f.unresponsive(err)
		}
	}
}

func (f folder) unresponsive(cause error) error {
	name := f.name()
	if errors.Is(cause, os.ErrDeadlineExceeded) {
		cause = errors.New("its holder process may be stopped")
	}
	if f.isPane() {
		return fmt.Errorf("the pane's holder %w (%w); try again, or ask the user to continue or end process %d", errUnresponsive, cause, f.recordedPID())
	}
	return fmt.Errorf("session %s %w (%w); try again, or end it with: termbridge kill %s", name, errUnresponsive, cause, name)
}

func greet(ctx context.Context, f folder) (*link, error) {
	conn, err := dial(f)
	if err != nil {
		return nil, err
	}
	l := &link{Conn: conn, r: bufio.NewReader(conn)}
	k, body, err := l.exchange(ctx, jsonFrame(kindHello, hello{Version: protocolVersion}), replyTimeout)
	var h hello
	if err == nil && (k != kindHello || json.Unmarshal(body, &h) != nil || h.Version < 1) {
		err = errors.New("something else is listening on its socket")
	}
	if err != nil {
		l.drop()
		return nil, err
	}
	l.info = h.Info
	return l, nil
}

// exchange sends a frame and reads one. After an error the link is of no more use.
func (l *link) exchange(ctx context.Context, request []byte, timeout time.Duration) (k kind, body []byte, err error) {
	if err := l.SetDeadline(time.Now().Add(timeout)); err != nil {
		return 0, nil, err
	}
	stop := context.AfterFunc(ctx, l.drop)
	_, err = l.Write(request)
	// A holder that is gone has left its last frame to be read, so a failed write is not the end.
	if l.sent = err == nil; !errors.Is(err, os.ErrDeadlineExceeded) {
		k, body, err = readFrame(l.r)
	}
	if !stop() {
		return 0, nil, ctx.Err()
	}
	return k, body, err
}

func (l *link) drop() { _ = l.Close() } // nothing is waiting to be sent
