package pane

import (
	"context"
	"errors"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/tap"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// holder returns the pane's holder, starting one if there is none.
func (p *pane) holder(ctx context.Context) (*holder.Client, error) {
	select {
	case p.connecting <- struct{}{}:
		defer func() { <-p.connecting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if p.client != nil {
		return p.client, nil
	}
	c, err := holder.ConnectPane(ctx, string(p.folder))
	if errors.Is(err, terminal.ErrNotFound) && !p.ended(ctx) {
		spec := tap.Spec{Dir: string(p.folder), TTY: tty.Inner(p.tty, p.pid), PID: p.pid}
		c, p.stopInServer, err = holder.StartPane(ctx, p.backend.Executable, spec)
		err = storageError(err)
	} else if errors.Is(err, terminal.ErrNotFound) {
		err = terminal.ErrClosed
	}
	p.client = c
	return c, err
}

// disconnect drops the connection c, or with nil whichever there is. A holder that runs in this process ends with it.
func (p *pane) disconnect(c *holder.Client) {
	p.connecting <- struct{}{}
	defer func() { <-p.connecting }()
	if c != nil && c != p.client {
		return
	}
	if p.client != nil {
		p.client.Release()
	}
	if p.stopInServer != nil {
		p.stopInServer()
	}
	p.client, p.stopInServer = nil, nil
}

// withHolder makes requests of the pane's holder. If that has died, another is started and asked.
func (p *pane) withHolder(ctx context.Context, request func(*holder.Client) error) error {
	const attempts = 3
	for range attempts {
		c, err := p.holder(ctx)
		if err != nil {
			return err
		}
		if err = request(c); !errors.Is(err, terminal.ErrClosed) {
			return err
		}
		if p.disconnect(c); p.ended(ctx) {
			return err
		}
	}
	return errors.New("the pane's holder keeps ending; run `termbridge doctor`")
}

// stopHolder has the holder of a pane that has closed complete its transcript, and end.
func (p *pane) stopHolder(ctx context.Context) {
	if c, err := p.holder(ctx); err == nil {
		_ = c.Kill(ctx) // it also ends by itself, once the pane's processes have
		p.disconnect(c)
	}
}

// Facts are what the commands in a pane have shown about this machine.
type Facts struct {
	// WakeWorks or WakeFails is set once a zsh has been woken without a key.
	WakeWorks, WakeFails bool
	// Holder is the pid of the pane's holder, or 0.
	Holder int
	holder.PaneStatus
}

// Learned returns the Facts of the pane whose folder is dir.
func Learned(ctx context.Context, dir string) Facts {
	wake := folder(dir).record().Wake
	facts := Facts{WakeWorks: wake == wakeWorks, WakeFails: wake == wakeFails}
	if c, err := holder.ConnectPane(ctx, dir); err == nil {
		defer c.Release()
		facts.Holder = c.Session().Holder
		_, facts.PaneStatus, _ = c.PaneStatus(ctx, 0, 0) // a holder that does not answer has shown nothing
	}
	return facts
}
