package pane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/ptyproc"
)

const (
	// killTimeout is how long a pane that was told to close may stay listed.
	killTimeout = 3 * time.Second
	// rootTimeout is the wait for root's processes, which only the terminal can hang up on.
	// iTerm2 does so 5 seconds after the pane closes.
	rootTimeout = 6 * time.Second
)

// Kill closes the pane, and then ends its processes, which a terminal may keep for a while.
func (p *pane) Kill(ctx context.Context) error {
	session := 0
	if p.pid > 0 && !p.ended(ctx) {
		session = ptyproc.SessionOf(p.pid)
	}
	if err := p.close(ctx); err != nil {
		return err
	}
	defer p.stopHolder(ctx)
	if session == 0 || session == ptyproc.SessionOf(os.Getpid()) {
		return nil
	}
	for deadline := time.Now().Add(rootTimeout); !ptyproc.EndSession(session); {
		if time.Now().After(deadline) {
			return errors.New("the pane has closed, but a process that it started with sudo is still running; ask the user to end it")
		}
	}
	return nil
}

func (p *pane) close(ctx context.Context) error {
	err := p.handle.Kill(ctx)
	// The terminal may ask first, and the user may decline.
	for deadline := time.Now().Add(killTimeout); err == nil; {
		err = p.handle.Exists(ctx)
		if err != nil {
			break
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s has left the pane open; ask the user to close it", p.backend.Program)
		}
		err = monitor.Sleep(ctx, p.backend.Poll)
	}
	if errors.Is(p.noteClosed(err), terminal.ErrClosed) {
		return nil
	}
	return err
}
