package auto

import (
	"context"
	"errors"
	"slices"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
)

// findUser returns where the person last was. It has no owner if they are in no terminal that we can see.
func (b *backend) findUser(ctx context.Context) (place, error) {
	var shared []holder.Summary
	if !b.PanesOnly {
		shared = holder.Attended(ctx, b.Dirs)
	}
	var focused terminal.Terminal
	var panesErr error
	if b.Panes != nil {
		focused, panesErr = b.Panes.Active(ctx, false)
	}
	if panesErr == nil && focused != nil {
		shared = b.laterThan(ctx, focused, shared)
	}
	for _, s := range shared {
		at, err := b.inShared(ctx, s)
		if err != nil || at.owner != nil {
			return at, err
		}
	}
	if focused != nil {
		return b.follow(ctx, place{term: focused, owner: b.Panes})
	}
	// A refused permission must be an error, and no silent move to a terminal that the user cannot see.
	if errors.Is(panesErr, terminal.ErrNotFound) {
		return place{}, nil
	}
	return place{}, panesErr
}

// inShared returns the place that a shared shell leads to, or none if it is not where the person is.
func (b *backend) inShared(ctx context.Context, s holder.Summary) (place, error) {
	t, err := b.Sessions.Find(ctx, s.Name)
	if err != nil {
		return place{}, nil //nolint:nilerr // the client's own, or one that has ended or stopped: the next is tried
	}
	at, err := b.follow(ctx, place{term: t, owner: b.Sessions})
	if at.unattended {
		return place{}, err
	}
	return at, err
}

// laterThan keeps those of the shared shells that the person has used since they were
// in the terminal program. One that was typed in from a pane of that program is dropped, with all
// older ones, since the program itself knows best which of its panes has the focus.
func (b *backend) laterThan(ctx context.Context, focused terminal.Terminal, shared []holder.Summary) []holder.Summary {
	last := b.noteFocus(focused.Info().ID)
	if t, ok := focused.(terminal.Attended); ok && len(shared) > 0 {
		last = slices.MaxFunc([]time.Time{last, t.LastTyped()}, time.Time.Compare)
	}
	later := slices.DeleteFunc(shared, func(s holder.Summary) bool { return !s.TypedAt.After(last) })
	if len(later) == 0 || typedOn(later[0], focused.Info().TTY) {
		return nil
	}
	panes, _ := b.Panes.List(ctx) // without it, each counts as being in another app
	inPane := slices.IndexFunc(later, func(s holder.Summary) bool {
		return slices.ContainsFunc(panes, func(p terminal.Listing) bool { return typedOn(s, p.TTY) })
	})
	if inPane >= 0 {
		return later[:inPane]
	}
	return later
}

// typedOn reports whether the person's last key in a session came from this terminal device.
func typedOn(s holder.Summary, device string) bool {
	return slices.ContainsFunc(s.Attachments, func(attachment holder.Attachment) bool {
		return attachment.Device == device && attachment.TypedAt.Equal(s.TypedAt)
	})
}

// noteFocus returns the earliest time at which the person can have moved to this pane, if we saw them move.
func (b *backend) noteFocus(id string) time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.focus != id {
		b.focus, b.focusedSince = id, b.checkedAt
	}
	b.checkedAt = time.Now()
	return b.focusedSince
}
