package pty

import (
	"context"
	"errors"
	"slices"
	"sync"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// A Session is a live session, and what it is doing. Inspection is zero if it is Unresponsive.
type Session struct {
	holder.Summary
	Inspection monitor.Inspection
}

// Survey looks at every live session, and returns them in order of name.
func Survey(ctx context.Context, dirs home.Dirs) []Session {
	summaries := holder.List(ctx, dirs)
	sessions := make([]Session, len(summaries))
	var looking sync.WaitGroup
	for i, sum := range summaries {
		looking.Go(func() { sessions[i] = look(ctx, dirs, sum) })
	}
	looking.Wait()
	return slices.DeleteFunc(sessions, func(s Session) bool { return s.Name == "" })
}

// look returns zero for a session that has just ended.
func look(ctx context.Context, dirs home.Dirs, sum holder.Summary) Session {
	s := Session{Summary: sum}
	if sum.Unresponsive {
		return s
	}
	c, err := holder.Connect(ctx, dirs, sum.Name)
	if err == nil {
		defer c.Release()
		s.Inspection, err = monitor.Open(c, dirs).Inspect(ctx)
	}
	if errors.Is(err, terminal.ErrNotFound) || errors.Is(err, terminal.ErrClosed) {
		return Session{}
	}
	s.Unresponsive = err != nil
	return s
}
