// Package applescript talks to iTerm2 through osascript and one embedded script.
//
// A Bridge keeps one osascript alive, since starting one costs ten times what a call
// does. Where that process cannot be had, it runs the same script once for each call.
// Only NewWindow and NewTab launch iTerm2; while it is not running, the other calls
// return ErrStopped.
package applescript

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

const (
	// consentTimeout leaves a person time to answer macOS's Automation prompt, or iTerm2
	// time to launch, and still ends before an MCP client gives up.
	consentTimeout = 40 * time.Second
	// callTimeout is ten times the slowest call reported from a busy Mac.
	callTimeout = 10 * time.Second
	// startTimeout bounds the first exchange with a new process, which sends no Apple Event.
	startTimeout = 5 * time.Second
	// oneShotPeriod is how long calls stay one-shot before a long-lived process is tried again.
	oneShotPeriod = 5 * time.Minute
	// Nobody has shown that osascript's memory stays flat, so a process retires after
	// maxCalls calls or maxAge.
	maxCalls = 2000
	maxAge   = 30 * time.Minute
)

// A Bridge sends requests to iTerm2, one at a time. It is safe for concurrent use.
type Bridge struct {
	osascript string
	timeouts  struct{ consent, call, start time.Duration }
	closed    context.Context
	close     context.CancelFunc

	described atomic.Pointer[reply] // by the last Describe

	turn         chan struct{} // held for a call; guards the fields below
	process      *process
	serial       int
	permitted    bool // iTerm2 has answered, so no consent prompt is to come
	oneShotUntil time.Time
}

// New returns a Bridge that runs this osascript, or the system's if it is empty.
// Nothing starts before the first call.
func New(osascript string) *Bridge {
	if osascript == "" {
		osascript = "/usr/bin/osascript"
	}
	b := &Bridge{osascript: osascript, turn: make(chan struct{}, 1)}
	b.timeouts.consent, b.timeouts.call, b.timeouts.start = consentTimeout, callTimeout, startTimeout
	b.closed, b.close = context.WithCancel(context.Background())
	return b
}

// Close ends any call under way, and returns once osascript has gone.
func (b *Bridge) Close() error {
	b.close()
	b.turn <- struct{}{}
	b.retire()
	<-b.turn
	return nil
}

// Mode says, for a bug report, how the last call was made.
func (b *Bridge) Mode() string {
	b.turn <- struct{}{}
	defer func() { <-b.turn }()
	if time.Now().Before(b.oneShotUntil) {
		return "one osascript for each call"
	}
	return "a long-lived osascript"
}

func (b *Bridge) call(ctx context.Context, req request) (reply, error) {
	// The wait for a turn is bounded too, or a queue behind a hung iTerm2 would add up.
	ctx, cancel := context.WithTimeoutCause(ctx, b.timeouts.consent, errNoAnswer)
	defer cancel()
	defer context.AfterFunc(b.closed, cancel)()
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return reply{}, context.Cause(ctx)
	}
	if b.closed.Err() != nil {
		return reply{}, errBridgeClosed
	}
	if ctx.Err() != nil {
		return reply{}, context.Cause(ctx) // select picks at random when both cases are ready
	}
	if b.permitted && req.Op != opLaunch && req.Op != opWindow && req.Op != opTab {
		ctx, cancel = context.WithTimeoutCause(ctx, b.timeouts.call, errNoAnswer)
		defer cancel()
	}

	rep, err := b.send(ctx, req)
	if errors.Is(err, errUndelivered) || errors.Is(err, errDied) && !req.changes() {
		rep, err = b.send(ctx, req)
	}
	if err == nil {
		err = rep.err()
	}
	if err == nil {
		b.permitted = true
	} else if mayHaveQuit(err) {
		b.retire() // its connection to iTerm2 may not survive a relaunch
	}
	if err != nil && req.changes() && mayHaveArrived(err) {
		err = uncertain(err)
	}
	return rep, err
}

// send makes one attempt, through the long-lived process if there can be one.
func (b *Bridge) send(ctx context.Context, req request) (reply, error) {
	if b.process != nil && b.process.spent() {
		b.retire()
	}
	tried := b.process == nil && time.Now().After(b.oneShotUntil)
	if tried {
		b.process = b.start(ctx)
	}
	b.serial++
	req.Serial = b.serial
	if b.process == nil {
		rep, err := runOnce(ctx, b.osascript, req)
		if tried && err == nil {
			b.oneShotUntil = time.Now().Add(oneShotPeriod)
		}
		return rep, err
	}
	rep, err := b.process.exchange(ctx, req)
	if err != nil {
		b.retire() // a late reply must not be taken for the next call's
	}
	return rep, err
}

// start returns a process that has shown it can answer, or nil. The reason for a
// failure is dropped: if it matters, the one-shot run meets it too.
func (b *Bridge) start(ctx context.Context) *process {
	p, err := startProcess(b.osascript)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, b.timeouts.start)
	defer cancel()
	b.serial++
	if _, err := p.exchange(ctx, request{Serial: b.serial, Op: opPing}); err != nil {
		p.stop()
		return nil
	}
	return p
}

func (b *Bridge) retire() {
	if b.process != nil {
		b.process.stop()
		b.process = nil
	}
}
