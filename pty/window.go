package pty

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/sys/desktop"
)

const (
	// windowPatience covers a terminal app that has to start first. One that is later still shows the session.
	windowPatience = 5 * time.Second
	windowPoll     = 20 * time.Millisecond
)

// showWindow opens a window on a new session. It waits for that, so that
// the first command runs at the window's size and in the user's sight.
func (b *backend) showWindow(ctx context.Context, c *holder.Client, env []string) {
	if err := b.awaitWindow(ctx, c, env); err != nil {
		c.AddNotice(fmt.Sprintf("No window opened on this session: %v.", err))
	}
}

func (b *backend) awaitWindow(ctx context.Context, c *holder.Client, env []string) (err error) {
	program := b.config.Executable
	if program == "" {
		if program, err = os.Executable(); err != nil {
			return err
		}
	}
	failed, err := desktop.Window{
		Args: []string{program, "attach", "--unasked", c.Session().Name}, Dir: c.Info().Dir,
		Env: env, Needs: []string{"HOME", "TERMBRIDGE_HOME", "XDG_STATE_HOME"},
	}.Open()
	if err != nil {
		return err
	}
	deadline := time.After(windowPatience)
	for {
		status, err := c.Status(ctx, 0, 0)
		if err != nil || !status.Unwatched || status.Closed {
			return err
		}
		select {
		case err := <-failed:
			return err
		case <-deadline:
			return errors.New("the terminal app has not answered yet")
		case <-time.After(windowPoll):
		}
	}
}
