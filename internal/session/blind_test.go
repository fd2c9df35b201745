//go:build unix

package session_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"termbridge/internal/session"
	"termbridge/internal/standin"
	"termbridge/internal/terminal"
	"termbridge/internal/testenv"
	"termbridge/internal/tty"
	"termbridge/iterm"
	"termbridge/pty"
)

// A maskedBackend hands out its terminals behind mask, which hides what another system does not show.
type maskedBackend struct {
	terminal.Backend
	mask func(terminal.Terminal) terminal.Terminal
}

func (b maskedBackend) Active(ctx context.Context, open bool) (terminal.Terminal, error) {
	term, err := b.Backend.Active(ctx, open)
	return b.mask(term), err
}

func (b maskedBackend) Find(ctx context.Context, id string) (terminal.Terminal, error) {
	term, err := b.Backend.Find(ctx, id)
	return b.mask(term), err
}

// A blindTerminal shows no more of the foreground job than macOS does.
type blindTerminal struct{ terminal.Terminal }

func (b blindTerminal) Front(ctx context.Context) (tty.Front, error) {
	front, err := b.Terminal.Front(ctx)
	front.Input, front.Cwd = tty.Unknown, ""
	return front, err
}

type blindRig struct {
	*session.Manager
	t *testing.T
}

func newBlindRig(t *testing.T, h *testenv.Home, backend maskedBackend) blindRig {
	m := session.New(backend, session.Options{Dirs: h.Dirs, Hold: time.Hour})
	t.Cleanup(func() { _ = m.Close() })
	return blindRig{m, t}
}

func ptyBackend(t *testing.T, h *testenv.Home, shell string) terminal.Backend {
	return pty.New(pty.Config{Dirs: h.Dirs, Shell: shell, Executable: testenv.Binary(t), Env: h.Env, Cwd: h.Dir})
}

func asOnAMac(t *testing.T, test func(*testing.T, blindRig)) {
	t.Parallel()
	for _, name := range []string{"pty", "iterm"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, zsh := testenv.NewHome(t), testenv.Need(t, "zsh")
			backend := ptyBackend(t, h, zsh)
			if name == "iterm" {
				app := standin.Start(t, h, zsh)
				app.NewWindow()
				backend = iterm.New(iterm.Config{Osascript: app.Osascript, Dirs: h.Dirs})
			}
			test(t, newBlindRig(t, h, maskedBackend{backend, func(term terminal.Terminal) terminal.Terminal { return blindTerminal{term} }}))
		})
	}
}

func (r blindRig) must(res session.Result, err error) session.Result {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
	return res
}

func (r blindRig) run(command string, wait session.Wait) session.Result {
	r.t.Helper()
	return r.must(r.Run(r.t.Context(), session.Run{Command: command, Wait: wait}))
}

func (r blindRig) answer(text string) {
	r.t.Helper()
	r.must(r.SendKeys(r.t.Context(), "", text, []string{"enter"}))
}

// want checks a status line's start, whether it guesses at a prompt, and the end of the text.
func (r blindRig) want(res session.Result, status string, guess bool, ending string) {
	r.t.Helper()
	if !strings.HasPrefix(res.Status(), status) || strings.Contains(res.Hint, "may be a prompt") != guess || !strings.HasSuffix(res.Text, ending) {
		r.t.Fatalf("want %s, guess %v, ending in %q; got:\n%s", status, guess, ending, res)
	}
}

// pastTheSilence is a wait in which the 2 s of silence pass.
var pastTheSilence = session.Wait{Timeout: new(3500 * time.Millisecond)}

func TestBlindPromptIsPassedOnOnce(t *testing.T) {
	asOnAMac(t, func(t *testing.T, r blindRig) {
		r.want(r.run(`sh -c 'printf "Name? "; read a; printf "Age? "; read b; echo "$a $b"'`, session.Wait{}), "state=running", true, "Name?")
		r.want(r.must(r.Await(t.Context(), "", pastTheSilence)), "state=running", false, "")
		r.answer("Ann")
		r.want(r.must(r.Await(t.Context(), "", session.Wait{})), "state=running", true, "Age?")
		r.answer("7")
		r.want(r.must(r.Await(t.Context(), "", session.Wait{})), "state=finished exit=0", false, "Ann 7")
	})
}

func TestBlindSilenceAfterAWholeLineIsNoPrompt(t *testing.T) {
	asOnAMac(t, func(_ *testing.T, r blindRig) {
		r.want(r.run("echo building; sleep 100", pastTheSilence), "state=running", false, "building")
	})
}

func TestBlindUntilSitsOutAPossiblePrompt(t *testing.T) {
	asOnAMac(t, func(_ *testing.T, r blindRig) {
		// One program leads throughout. Between two commands of a list there is none to name.
		res := r.run(`sleep 100 | sh -c 'printf "starting: "; sleep 3; echo ready'`, session.Wait{Until: regexp.MustCompile("ready")})
		r.want(res, "state=running program=sleep matched=true", false, "ready")
	})
}

func TestBlindPasswordAndFullScreenAreStillKnown(t *testing.T) {
	asOnAMac(t, func(t *testing.T, r blindRig) {
		r.want(r.run(`sh -c 'stty -echo; printf "Password: "; read a; stty echo'`, session.Wait{}), "state=waiting reason=password", false, "Password:")
		r.answer("hunter2")
		r.want(r.must(r.Await(t.Context(), "", session.Wait{})), "state=finished exit=0", false, "")
		r.want(r.run("seq 200 | "+testenv.Need(t, "less"), session.Wait{}), "state=waiting reason=fullscreen", false, ":")
	})
}
