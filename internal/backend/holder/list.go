package holder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// Names returns the names of the live sessions, in order, without asking their holders.
func Names(dirs home.Dirs) (names []string) {
	for _, f := range folders(dirs) {
		if f.held() {
			names = append(names, f.name())
		}
	}
	return names
}

// List describes the live sessions, in order of name.
func List(ctx context.Context, dirs home.Dirs) []Summary { return describeAll(ctx, dirs, Names(dirs)) }

// Attended describes the sessions in which a person has a keyboard, the one last typed in first.
// It is cheap when there are none.
func Attended(ctx context.Context, dirs home.Dirs) []Summary {
	sessions := slices.DeleteFunc(Joined(ctx, dirs), func(s Summary) bool { return s.TypedAt.IsZero() })
	slices.SortFunc(sessions, func(a, b Summary) int { return b.TypedAt.Compare(a.TypedAt) })
	return sessions
}

// Joined describes the sessions that have a viewer with a keyboard, whether or not anyone has used that.
func Joined(ctx context.Context, dirs home.Dirs) []Summary {
	var names []string
	for _, f := range folders(dirs) {
		if exists(f.file(attendedFile)) {
			names = append(names, f.name())
		}
	}
	return describeAll(ctx, dirs, names)
}

// ShownOn finds, among sessions, the one that has a viewer on a terminal device.
func ShownOn(sessions []Summary, device string) (name string, attachment Attachment, ok bool) {
	for _, s := range sessions {
		if at := slices.IndexFunc(s.Attachments, func(attachment Attachment) bool { return attachment.Device == device }); at >= 0 {
			return s.Name, s.Attachments[at], true
		}
	}
	return "", Attachment{}, false
}

// Describe describes one session, or returns an error that wraps terminal.ErrNotFound.
func Describe(ctx context.Context, dirs home.Dirs, name string) (Summary, error) {
	c, err := Connect(ctx, dirs, name)
	if err != nil {
		return Summary{}, err
	}
	defer c.Release()
	sum, err := c.Summary(ctx)
	if errors.Is(err, terminal.ErrClosed) {
		return Summary{}, fmt.Errorf("%w: %s", terminal.ErrNotFound, name)
	}
	sum.Paused = dirs.Paused(c.Info().Dir)
	return sum, err
}

// describeAll asks all at once, so that stopped holders cost one timeout between them.
func describeAll(ctx context.Context, dirs home.Dirs, names []string) []Summary {
	sessions := make([]Summary, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			if sum, err := Describe(ctx, dirs, name); err == nil {
				sessions[i] = sum
			} else if !errors.Is(err, terminal.ErrNotFound) {
				sessions[i] = Summary{Info: Info{Name: name}, Unresponsive: true}
			}
		})
	}
	asking.Wait()
	return slices.DeleteFunc(sessions, func(s Summary) bool { return s.Name == "" })
}

// Pick names the session that a person means who names none: the active one, or else
// the one last used. It passes over the session that this process runs in, if there is another.
func Pick(ctx context.Context, dirs home.Dirs, caller Caller) (string, error) {
	sessions := List(ctx, dirs)
	if len(sessions) == 0 {
		return "", errors.New("no session is open; start one with termbridge shell, or let the agent run a command")
	}
	if others := slices.DeleteFunc(slices.Clone(sessions), func(s Summary) bool { return caller.In(s.Info) }); len(others) > 0 {
		sessions = others
	}
	return slices.MaxFunc(sessions, func(a, b Summary) int {
		if order := a.TypedAt.Compare(b.TypedAt); order != 0 {
			return order
		}
		return a.Used.Compare(b.Used)
	}).Name, nil
}
