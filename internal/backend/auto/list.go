package auto

import (
	"context"
	"slices"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

func (b *backend) List(ctx context.Context) ([]terminal.Listing, error) {
	all, err := b.listAll(ctx)
	if len(all) == 0 {
		return nil, err
	}
	return all, nil
}

// listAll returns every terminal but those that only show a shared shell. It may return some with an error.
func (b *backend) listAll(ctx context.Context) (all []terminal.Listing, err error) {
	var queue []terminal.Listing
	if b.Panes != nil {
		queue, err = b.Panes.List(ctx)
	}
	joined := holder.Joined(ctx, b.Dirs)
	var sessions []terminal.Listing
	listsSessions := !b.PanesOnly || b.opener(b.Panes) == b.Sessions
	if listsSessions || len(joined) > 0 {
		sessions, _ = b.Sessions.List(ctx) // it fails only when ctx has ended
	}
	if listsSessions {
		queue = append(queue, sessions...)
	}
	seen := map[string]bool{}
	for len(queue) > 0 {
		l := queue[0]
		queue = queue[1:]
		if seen[l.ID] {
			continue
		}
		seen[l.ID] = true
		if name, _, ok := holder.ShownOn(joined, l.TTY); ok {
			queue = append(queue, slices.DeleteFunc(slices.Clone(sessions), func(s terminal.Listing) bool { return s.ID != name })...)
			continue
		}
		all, queue = append(all, l), append(queue, b.tmuxPanesIn(ctx, l)...)
	}
	return all, err
}

// tmuxPanesIn lists the panes of a tmux that is in front in a terminal. One that cannot be asked has none.
func (b *backend) tmuxPanesIn(ctx context.Context, l terminal.Listing) []terminal.Listing {
	if l.Program == "" {
		return nil
	}
	server, _ := b.tmuxOn(ctx, l.TTY, tty.Inspect(l.TTY, 0))
	if server == nil {
		return nil
	}
	panes, _ := server.List(ctx)
	return panes
}
