package pane

import (
	"context"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/signals"
	"termbridge/internal/sys/tab"
)

// A Multiplexed Handle is a pane of tmux, which shows no signal itself.
type Multiplexed interface {
	Tmux() tab.Tmux
}

// Signal implements terminal.Signalling.
func (p *pane) Signal(ctx context.Context, n signals.Notice) error {
	var tmux *tab.Tmux
	if m, ok := p.handle.(Multiplexed); ok {
		tmux = new(m.Tmux())
	}
	return p.withHolder(ctx, func(c *holder.Client) error { return c.SignalPane(ctx, n, tmux) })
}
