package session_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// otherTab is a terminal with an id of its own.
type otherTab struct{ countingFake }

func (o otherTab) Info() terminal.Info {
	info := o.countingFake.Info()
	info.ID = "other"
	return info
}

type focusBackend struct {
	terminal.Backend
	focus terminal.Terminal
}

func (b *focusBackend) Active(context.Context, bool) (terminal.Terminal, error) { return b.focus, nil }

func TestCallsMadeTogetherAreAllRefusedAfterAMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, _ := startFake(t, fakeSetup{})
		second, _ := startFake(t, fakeSetup{})
		backend := &focusBackend{focus: countingFake{first}}
		m := session.New(backend, session.Options{Dirs: home.Under(first.dir), Hold: time.Minute, System: first})
		want := func(ctx context.Context, state session.State, reason session.Reason) {
			t.Helper()
			time.Sleep(time.Millisecond)
			if r, err := m.Run(ctx, session.Run{Command: "build work 1s"}); err != nil || r.State != state || r.Reason != reason {
				t.Fatalf("want %s %s, got %v (%v)", state, reason, r, err)
			}
		}
		want(session.StartCall(t.Context()), session.Finished, "")
		time.Sleep(time.Hour)
		backend.focus = otherTab{countingFake{second}}
		together := session.StartCall(t.Context())
		want(together, session.Busy, session.ReasonMoved)
		want(together, session.Busy, session.ReasonMoved)
		want(session.StartCall(t.Context()), session.Finished, "")
	})
}
