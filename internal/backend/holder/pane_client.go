package holder

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/backend/tap"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// PaneCommand is the hidden command of a pane's holder. It has a name of its own so that ps tells the two kinds apart.
const PaneCommand = "tap"

// ConnectPane returns the holder of the pane whose folder is dir, or terminal.ErrNotFound.
func ConnectPane(ctx context.Context, dir string) (*Client, error) {
	l, err := connect(ctx, folder(dir))
	if err != nil {
		return nil, err
	}
	return &Client{info: l.info, folder: folder(dir), spare: []*link{l}}, nil
}

// StartPane starts a pane's holder, which outlives this process. If no process can be had, it runs in this one
// with no tap, until stop is called. stop is nil otherwise, and also if another server started one first.
func StartPane(ctx context.Context, executable string, spec tap.Spec) (c *Client, stop func(), err error) {
	if executable != "" && spec.TTY != "" && spec.PID > 0 {
		limited, cancel := context.WithTimeout(ctx, startTimeout)
		defer cancel()
		_, _ = launch(limited, Spec{Executable: executable, Pane: &spec}) // whether one is there is what counts
		if c, err := ConnectPane(ctx, spec.Dir); !errors.Is(err, terminal.ErrNotFound) {
			return c, nil, err
		}
	}
	p, err := openPane(spec, true)
	if err == nil {
		var running sync.WaitGroup
		running.Go(func() { p.run(nil) })
		stop = func() {
			p.quit()
			running.Wait()
		}
	} else if !errors.Is(err, ErrTaken) {
		return nil, nil, err
	}
	c, err = ConnectPane(ctx, spec.Dir)
	return c, stop, err
}

// PaneHeld reports whether the pane whose folder is dir has a holder.
func PaneHeld(dir string) bool { return folder(dir).held() }

// RemovePane deletes an ended pane's folder and socket. What is left goes the next time.
func RemovePane(dir string) { _ = errors.Join(os.Remove(folder(dir).socket()), os.RemoveAll(dir)) }

// OwnsPTY reports whether the holder owns the shell's pty, as in a pane that termbridge opened.
func (c *Client) OwnsPTY() bool { return c.info.Hook.Nonce != "" }

// PaneStatus returns a pane's status, after waiting a second at most for a change. It returns terminal.ErrClosed once the holder has gone.
func (c *Client) PaneStatus(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, PaneStatus, error) {
	var s status
	err := c.call(ctx, kindStatus, statusRequest{Seen: seen, Wait: min(max(wait, 0), longestWait)}, &s)
	return s.public(), s.Pane, err
}

// PaneOutput returns how far the command's output has come, and whether a read of the pane would add to it.
func (c *Client) PaneOutput(ctx context.Context) (terminal.Live, recorder.Request, error) {
	var l live
	err := c.call(ctx, kindOutput, nil, &l)
	return terminal.Live{Settled: l.Settled, Text: l.Text, User: (*terminal.UserLive)(l.User)}, l.Wanted, err
}

// Prepare readies the pipe for a terminal that can write to it.
func (c *Client) Prepare(ctx context.Context) (piping Piping, err error) {
	err = c.call(ctx, kindPrepare, struct{}{}, &piping)
	return piping, err
}

// Expect makes cmd the command that the holder follows, and reports whether the pane is to be read before it is typed.
func (c *Client) Expect(ctx context.Context, cmd shell.Command, piped bool) (readFirst bool, err error) {
	err = c.call(ctx, kindExpect, expectRequest{Command: cmd, Piped: piped}, &readFirst)
	return readFirst, err
}

// Drop says that cmd was never typed.
func (c *Client) Drop(ctx context.Context, cmd shell.Command) error {
	return c.call(ctx, kindDrop, cmd, new(bool))
}

// Echo says that the pane's tty is about to echo these keys.
func (c *Client) Echo(ctx context.Context, keys string) error {
	return c.call(ctx, kindEcho, keys, new(bool))
}

// Read hands over the pane's text.
func (c *Client) Read(ctx context.Context, reading recorder.Reading) (next recorder.Request, err error) {
	err = c.call(ctx, kindReading, reading, &next)
	return next, err
}
