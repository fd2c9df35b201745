//go:build unix

package session_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
	"termbridge/internal/test/testenv"
	"termbridge/pty"
)

// A windowsTerminal shows neither the foreground job nor the terminal's modes, as on Windows.
type windowsTerminal struct{ terminal.Terminal }

func (windowsTerminal) Front(context.Context) (tty.Front, error) { return tty.Front{}, nil }

func (w windowsTerminal) Status(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, error) {
	st, err := w.Terminal.Status(ctx, seen, wait)
	return st, err
}

type windowsBackend struct{ terminal.Backend }

func (b windowsBackend) Active(ctx context.Context, open bool) (terminal.Terminal, error) {
	term, err := b.Backend.Active(ctx, open)
	return windowsTerminal{term}, err
}

func (b windowsBackend) Find(ctx context.Context, id string) (terminal.Terminal, error) {
	term, err := b.Backend.Find(ctx, id)
	return windowsTerminal{term}, err
}

func TestPowerShellByItsHookAlone(t *testing.T) {
	t.Parallel()
	h, ctx := testenv.NewHome(t), t.Context()
	backend := pty.New(pty.Config{Dirs: h.Dirs, Shell: testenv.Need(t, "pwsh"), Executable: testenv.Binary(t), Env: h.Env, Cwd: h.Dir})
	m := session.New(windowsBackend{backend}, session.Options{Dirs: h.Dirs, Hold: time.Hour})
	t.Cleanup(func() { _ = m.Close() })
	must := func(res session.Result, err error) session.Result {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return res
	}
	run := func(command string) session.Result { return must(m.Run(ctx, session.Run{Command: command})) }
	await := func() session.Result { return must(m.Await(ctx, "", session.Wait{})) }
	want := func(res session.Result, status string, guess bool, ending string) {
		t.Helper()
		if !strings.HasPrefix(res.Status(), status) || strings.Contains(res.Hint, "may be a prompt") != guess || !strings.HasSuffix(res.Text, ending) {
			t.Fatalf("want %s, guess %v, ending in %q; got:\n%s", status, guess, ending, res)
		}
	}

	want(run("sh -c 'echo out; exit 3'"), "state=finished exit=3", false, "out")
	want(run(`"hi $(Read-Host Name)"`), "state=running", true, "Name:")
	must(m.SendKeys(ctx, "", "Ann", []string{"enter"}, session.Wait{}))
	want(await(), "state=finished exit=0", false, "hi Ann")

	want(must(m.Run(ctx, session.Run{Command: "'up'; Start-Sleep 100", Wait: session.Wait{Until: regexp.MustCompile("up")}})), "state=running", false, "up")
	want(run("'no'"), "state=busy reason=running", false, "")
	must(m.Control(ctx, "", "c"))
	want(await(), "state=finished exit=130", false, "")
	want(run("'next'"), "state=finished exit=0", false, "next")
}
