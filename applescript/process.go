package applescript

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

//go:embed bridge.js
var script string

// pipeTimeout stops the wait for pipes that a dead osascript's children still hold.
const pipeTimeout = time.Second

func command(ctx context.Context, osascript string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, osascript, append([]string{"-l", "JavaScript", "-e", script}, args...)...)
	cmd.WaitDelay = pipeTimeout
	isolate(cmd)
	return cmd
}

// runOnce passes the request as an argument, which needs none of the Objective-C bridge.
func runOnce(ctx context.Context, osascript string, req request) (reply, error) {
	cmd := command(ctx, osascript, string(req.encode()))
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		if ctx.Err() != nil {
			return reply{}, context.Cause(ctx)
		}
		return reply{}, fmt.Errorf("%w (%w); iTerm2 needs macOS: check TERMBRIDGE_OSASCRIPT, or use --backend pty", errNoOsascript, err)
	}
	if err := cmd.Wait(); err != nil {
		if ctx.Err() != nil {
			return reply{}, context.Cause(ctx)
		}
		return reply{}, exitError(err, stderr.String())
	}
	return parseReply(stdout.Bytes(), req.Serial)
}

// A process is a long-lived osascript.
type process struct {
	stdin   io.Writer
	replies chan []byte
	gone    chan struct{} // closed once err says why
	err     error
	kill    context.CancelFunc
	born    time.Time
	calls   int
}

func startProcess(osascript string) (_ *process, err error) {
	ctx, kill := context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			kill()
		}
	}()
	cmd := command(ctx, osascript)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{stdin: stdin, replies: make(chan []byte), gone: make(chan struct{}), kill: kill, born: time.Now()}
	context.AfterFunc(ctx, func() { _ = stdout.Close() }) // ends the read even if a child holds the pipe
	go func() {
		defer close(p.gone)
		defer kill()
		lines := bufio.NewScanner(stdout)
		lines.Buffer(nil, maxReply)
		for lines.Scan() {
			select {
			case p.replies <- bytes.Clone(lines.Bytes()):
			case <-ctx.Done():
			}
		}
		if lines.Err() != nil {
			kill()
		}
		waitErr := cmd.Wait()
		p.err = exitError(errors.Join(waitErr, lines.Err()), stderr.String())
	}()
	return p, nil
}

// exchange sends one request and waits for its reply. After an error the process is of no more use.
func (p *process) exchange(ctx context.Context, req request) (reply, error) {
	p.calls++
	defer context.AfterFunc(ctx, p.kill)() // a hung process would block a long request's write
	if _, err := p.stdin.Write(append(req.encode(), '\n')); err != nil {
		if ctx.Err() != nil {
			return reply{}, context.Cause(ctx)
		}
		return reply{}, errUndelivered
	}
	select {
	case line := <-p.replies:
		return parseReply(line, req.Serial)
	case <-p.gone:
		if ctx.Err() != nil {
			return reply{}, context.Cause(ctx)
		}
		return reply{}, p.err
	}
}

func (p *process) spent() bool {
	select {
	case <-p.gone:
		return true
	default:
		return p.calls >= maxCalls || time.Since(p.born) > maxAge
	}
}

func (p *process) stop() {
	p.kill()
	<-p.gone
}
