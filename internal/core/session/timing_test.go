package session_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"termbridge/internal/core/session"
	"termbridge/internal/shell"
)

const ms = time.Millisecond

// TestTiming holds each call to when it returns, and what it has typed by then. The clock is virtual.
func TestTiming(t *testing.T) {
	t.Parallel()
	type step func(context.Context, *fake, *session.Manager) (session.Result, error)
	run := func(command string, timeout time.Duration) step {
		return func(ctx context.Context, _ *fake, m *session.Manager) (session.Result, error) {
			wait := session.Wait{}
			if timeout > 0 {
				wait.Timeout = &timeout
			}
			return m.Run(ctx, session.Run{Command: command, Wait: wait})
		}
	}
	until := func(command, pattern string) step {
		return func(ctx context.Context, _ *fake, m *session.Manager) (session.Result, error) {
			return m.Run(ctx, session.Run{Command: command, Wait: session.Wait{Until: regexp.MustCompile(pattern)}})
		}
	}
	await := func(ctx context.Context, _ *fake, m *session.Manager) (session.Result, error) {
		return m.Await(ctx, "", session.Wait{})
	}
	write := func(text string) step {
		return func(ctx context.Context, _ *fake, m *session.Manager) (session.Result, error) {
			return m.Write(ctx, "", text)
		}
	}
	user := func(keys string, then time.Duration) step {
		return func(_ context.Context, f *fake, _ *session.Manager) (session.Result, error) {
			f.userTypes(keys)
			time.Sleep(then)
			return session.Result{}, nil
		}
	}
	look := func(ctx context.Context, _ *fake, m *session.Manager) (session.Result, error) {
		return m.ReadScreen(ctx, "")
	}
	mac, pane := fakeSetup{blind: true}, fakeSetup{blind: true, latency: 50 * ms}
	for name, c := range map[string]struct {
		setup    fakeSetup
		steps    []step // the last is timed
		status   string
		from, to time.Duration
		guess    bool   // the hint says that there may be a prompt
		left     string // for the shell, afterwards
	}{
		"an end is reported at once":  {steps: []step{run("a work 1234ms", 0)}, status: "finished exit=0", from: 1234 * ms, to: 1234 * ms},
		"the default wait":            {steps: []step{run("a work 1h", 0)}, status: "running", from: 30 * time.Second, to: 30 * time.Second},
		"the longest wait":            {steps: []step{run("a work 1h", time.Hour)}, status: "running", from: 50 * time.Second, to: 50 * time.Second},
		"a question":                  {steps: []step{run("a ask 1h", 0)}, status: "waiting reason=input", from: 250 * ms, to: 400 * ms},
		"a question that is not seen": {setup: mac, steps: []step{run("a ask 1h", 0)}, status: "running", from: 2 * time.Second, to: 2200 * ms, guess: true},
		"it is passed on once":        {setup: pane, steps: []step{run("a ask 1h", 0), await}, status: "running", from: 50 * time.Second, to: 51 * time.Second},
		"and so is the next": {
			setup: pane, steps: []step{run("a quiz 1h", 0), write("no"), await}, status: "running", from: 2 * time.Second, to: 3500 * ms, guess: true,
		},
		"silence behind a whole line":    {setup: pane, steps: []step{run("a work 1h", 0)}, status: "running", from: 30 * time.Second, to: 31 * time.Second},
		"until sits out a short silence": {setup: pane, steps: []step{until("a ask 4s", "ready")}, status: "finished", from: 4 * time.Second, to: 4500 * ms},
		"but not a long one":             {setup: pane, steps: []step{until("a ask 1h", "ready")}, status: "running", from: 5 * time.Second, to: 5500 * ms, guess: true},
		"a write that only seemed to fail": {
			setup: fakeSetup{latency: 50 * ms, lossy: true}, steps: []step{run("a work 1s", 0)}, status: "finished exit=0", from: time.Second, to: 1200 * ms,
		},
		"a first prompt during a slow look": {
			setup: fakeSetup{slowStart: 4 * time.Second}, steps: []step{run("a work 1s", 0)}, status: "finished exit=0", from: 5 * time.Second, to: 5100 * ms,
		},
		"a password in a pane":        {setup: pane, steps: []step{run("a secret 1h", 0)}, status: "waiting reason=password", from: 250 * ms, to: time.Second},
		"a hook that does not answer": {setup: fakeSetup{deaf: true}, steps: []step{run("a work 1s", 0)}, status: "busy", from: 5 * time.Second, to: 5500 * ms},
		"nor a shell that is at work": {setup: fakeSetup{deaf: true, atWork: true}, steps: []step{run("a work 1s", 0)}, status: "busy", from: 20 * time.Second, to: 21 * time.Second},
		"nor PowerShell, which may be compiling": {
			setup: fakeSetup{deaf: true, blind: true, kind: shell.PowerShell}, steps: []step{run("a work 1s", 0)}, status: "busy", from: 20 * time.Second, to: 21 * time.Second,
		},
		"a key of the user's is awaited": {steps: []step{user("X", 0), run("a work 1s", 0)}, status: "busy reason=typing", from: 20 * ms, to: 20 * ms, left: "X"},
		"an answer":                      {steps: []step{run("a ask 1h", 0), write("yes")}, status: "finished exit=0", from: 80 * ms, to: 150 * ms},
		"an answer that comes too late":  {steps: []step{run("a ask 1s", 0), user("", time.Second), write("yes")}, status: "finished exit=142"},
		"a job that is not reading":      {steps: []step{run("a work 1m", ms), write("yes")}, status: "busy", from: 3 * time.Second, to: 3100 * ms},
		"the same, where that is hidden": {setup: mac, steps: []step{run("a work 1m", ms), write("yes")}, status: "busy", from: 300 * ms, to: 400 * ms},
		"the user's job is not waited for": {
			steps: []step{user("U WORK 1M\r", 0), look, write("yes")}, status: "busy", from: 300 * ms, to: 400 * ms,
		},
		"what they typed ahead is kept": {
			setup: pane, steps: []step{user("U WORK 1M\rNEXT", 0), look, write("yes")}, status: "busy", from: 300 * ms, to: time.Second, left: "NEXT",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, m := startFake(t, c.setup)
				var r session.Result
				var took time.Duration
				for _, step := range c.steps {
					start := time.Now()
					var err error
					if r, err = step(t.Context(), f, m); err != nil {
						t.Fatal(err)
					}
					took = time.Since(start)
				}
				if !strings.HasPrefix(r.Status(), "state="+c.status) || took < c.from || took > c.to || strings.Contains(r.Hint, "may be a prompt") != c.guess {
					t.Errorf("after %v: %s", took, r)
				}
				time.Sleep(2 * time.Hour)
				f.mu.Lock()
				defer f.mu.Unlock()
				if left := textOf(f.pending); left != c.left || slices.ContainsFunc(f.ran, func(l entered) bool { return strings.Contains(l.text, "yes") }) {
					t.Errorf("the shell ran %v, and has %q on its line", f.ran, left)
				}
			})
		})
	}
}

// A look that falls on a command's end finds the job still there, and the modes of the prompt, as of a menu.
func TestEndDuringALookIsTheEnd(t *testing.T) {
	t.Parallel()
	for end := 4000 * ms; end < 4400*ms; end += 30 * ms {
		synctest.Test(t, func(t *testing.T) {
			_, m := startFake(t, fakeSetup{blind: true, latency: 50 * ms, slowLook: 90 * ms})
			r, err := m.Run(t.Context(), session.Run{Command: "a work " + end.String()})
			if err != nil || r.State != session.Finished {
				t.Errorf("ending at %v: %s, %v", end, r, err)
			}
		})
	}
}
