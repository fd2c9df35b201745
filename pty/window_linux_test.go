package pty_test

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
	"termbridge/internal/test/testenv"
	"termbridge/pty"
)

// display starts an X server, and returns its DISPLAY.
func display(t *testing.T) string {
	xvfb := exec.Command(testenv.Need(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x8")
	out := must(xvfb.StdoutPipe())(t)
	check(t, xvfb.Start())
	t.Cleanup(func() {
		_ = xvfb.Process.Signal(os.Interrupt) // which lets it remove its socket
		_ = xvfb.Wait()
	})
	return ":" + strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))(t))
}

func TestWindow(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	windowed := func(env ...string) terminal.Backend {
		return server(t, h, func(c *pty.Config) { c.Window, c.Env = true, append(env, c.Env...) })
	}
	screen := "DISPLAY=" + display(t)
	b := windowed(screen, "TERMINAL="+testenv.Need(t, "xterm"))
	own := must(b.Active(t.Context(), true))(t)
	second := must(b.Open(t.Context(), terminal.OpenOptions{}))(t)
	for _, term := range []terminal.Terminal{own, second} {
		await(t, term, "a viewer", func(s terminal.Status) bool { return !s.Unwatched })
		equal(t, "the size", run(t, term, "stty size"), "24 80")
	}
	equal(t, "the sessions that a person is in", len(holder.Attended(t.Context(), h.Dirs)), 0)

	unseen := must(windowed(screen, "TERMINAL=false").Open(t.Context(), terminal.OpenOptions{}))(t)
	equal(t, "the output", run(t, unseen, "echo hi"), "hi")
	if notice := unseen.Info().Notice; !strings.Contains(notice, "No window opened") {
		t.Errorf("the notice is %q", notice)
	}
}
