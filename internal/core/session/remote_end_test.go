package session_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/sys/tty"
)

// An endingSSH has ssh in front until its screen is read. By then the local shell's prompt is showing.
type endingSSH struct {
	*fake
	ended bool
}

func (s *endingSSH) Front(ctx context.Context) (tty.Front, error) {
	if s.ended {
		return s.fake.Front(ctx)
	}
	return tty.Front{Job: []tty.Process{{PID: jobPID, Args: []string{"ssh"}}}, Modes: &tty.Modes{}}, nil
}

func (s *endingSSH) Screen(ctx context.Context) (terminal.Screen, error) {
	s.ended = true
	return s.fake.Screen(ctx)
}

type endingSSHBackend struct {
	terminal.Backend
	ssh *endingSSH
}

func (b endingSSHBackend) Active(context.Context, bool) (terminal.Terminal, error) { return b.ssh, nil }

func TestRemoteIsRefusedWhenSSHEndsDuringTheCall(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f, _ := startFake(t, fakeSetup{latency: 50 * ms})
		m := session.New(endingSSHBackend{ssh: &endingSSH{fake: f}}, session.Options{Dirs: home.Under(f.dir), System: f})
		r, err := m.Run(t.Context(), session.Run{Command: "touch x", Remote: true})
		if err != nil || r.State != session.Rejected || !strings.Contains(r.Hint, "local") || len(f.ran) > 0 {
			t.Fatalf("got %v, %v; the local shell ran %v", r, err, f.ran)
		}
	})
}
