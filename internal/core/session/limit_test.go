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

// A slowBackend answers nothing until a certain time, like iTerm2 while macOS asks for permission.
type slowBackend struct {
	fakeBackend
	ready time.Time
}

func (b slowBackend) Active(ctx context.Context, open bool) (terminal.Terminal, error) {
	select {
	case <-time.After(time.Until(b.ready)):
		return b.fakeBackend.Active(ctx, open)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// The script and project tools call Locate and then Run.
func TestLocateAndRunShareOneLimit(t *testing.T) {
	for delay, wantErr := range map[time.Duration]bool{35 * time.Second: false, time.Hour: true} {
		synctest.Test(t, func(t *testing.T) {
			f, _ := startFake(t, fakeSetup{})
			backend := slowBackend{fakeBackend{fake: f}, time.Now().Add(delay)}
			m := session.New(backend, session.Options{Dirs: home.Under(f.dir), Hold: time.Hour, System: f})
			ctx, began := session.StartCall(t.Context()), time.Now()
			var r session.Result
			_, err := m.Locate(ctx, "")
			if err == nil {
				r, err = m.Run(ctx, session.Run{Command: "build work 2h"})
			}
			if took := time.Since(began); took > session.DefaultMaxWait || (err != nil) != wantErr || !wantErr && r.State != session.Running {
				t.Errorf("with a delay of %v, the call took %v and gave %v (%v)", delay, took, r, err)
			}
		})
	}
}

// A hungBackend never answers.
type hungBackend struct{ terminal.Backend }

func (hungBackend) Find(ctx context.Context, _ string) (terminal.Terminal, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func (hungBackend) List(ctx context.Context) ([]terminal.Listing, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestAWaitOnAnyEndsThoughTheTerminalHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, began := session.New(hungBackend{}, session.Options{Dirs: home.Under(t.TempDir())}), time.Now()
		_, err := m.Await(session.StartCall(t.Context()), "any", session.Wait{})
		if took := time.Since(began); err == nil || took >= time.Minute {
			t.Errorf("the call took %v and gave the error %v", took, err)
		}
	})
}
