package iterm

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"termbridge/internal/backend/pane"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
	"termbridge/internal/text/transcript"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig drives one pane the way package session does. Its holder runs in the test, with no tap, so all output is read from the pane.
type rig struct {
	t    *testing.T
	home *testenv.Home
	app  *standin.App
	kind shell.Kind
	b    terminal.Backend
	user *standin.Pane
	term terminal.Terminal
	last shell.Command
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// newRig has an iTerm2 without a window.
func newRig(t *testing.T, program string) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t, home: testenv.NewHome(t), kind: shell.KindOf(program)}
	r.app = standin.Start(t, r.home, testenv.Need(t, program))
	r.b = r.server()
	return r
}

func (r *rig) config() Config {
	return Config{Osascript: r.app.Osascript, Dirs: r.home.Dirs}
}

func (r *rig) server() terminal.Backend { return r.serverIn("") }

// serverIn starts a server whose client runs in the pane with this id.
func (r *rig) serverIn(id string) terminal.Backend {
	d, cfg := newDriver(r.config()), r.config().pane()
	d.callerID = id
	b := pane.New(d, cfg)
	r.t.Cleanup(func() { _ = b.Close() })
	return b
}

// opened gives the user a window, at its prompt.
func (r *rig) opened() *rig {
	r.t.Helper()
	r.user = r.app.NewWindow()
	testenv.Eventually(r.t, "a prompt", func() (string, bool) { return "", r.user.Text() != "" })
	r.term = must(r.b.Active(r.t.Context(), false))(r.t)
	return r
}

func (r *rig) hooked() *rig {
	r.t.Helper()
	r.opened().ok(r.term.Write(r.t.Context(), must(r.term.Info().Hook.Contact(r.kind, true, ""))(r.t)))
	r.await("the hook", r.atPrompt)
	return r
}

func (r *rig) atPrompt(st terminal.Status) bool {
	return st.Shell.AtPrompt && must(r.term.Front(r.t.Context()))(r.t).Editing()
}

func (r *rig) await(what string, ok func(terminal.Status) bool) (st terminal.Status) {
	r.t.Helper()
	testenv.Eventually(r.t, what, func() (string, bool) {
		st = must(r.term.Status(r.t.Context(), st.Shell.Seq, 20*time.Millisecond))(r.t)
		return fmt.Sprintf("%+v\n%s", st, r.user.Text()), ok(st)
	})
	return st
}

func (r *rig) command(marked bool) {
	r.last = shell.Command{ID: r.last.ID + 1, Token: fmt.Sprintf("c%03x", r.last.ID+1), Marked: marked}
}

// start has the hook run a command.
func (r *rig) start(text string) {
	r.t.Helper()
	r.await("a prompt", r.atPrompt)
	r.command(false)
	r.ok(r.term.Info().Hook.Offer(r.last.Token, shell.ModeRun, text))
	r.ok(r.term.Submit(r.t.Context(), r.last, r.loadKeys()))
}

// startMarked types a command between marks.
func (r *rig) startMarked(text string) {
	r.t.Helper()
	r.command(true)
	line := r.term.Info().Hook.Line(shell.Typed{Kind: r.kind, Token: r.last.Token, Text: text})
	r.ok(r.term.Submit(r.t.Context(), r.last, line+"\r"))
}

func (r *rig) done() terminal.Status {
	r.t.Helper()
	return r.await("the end", func(st terminal.Status) bool { return st.Shell.Command.Phase.Done() })
}

// output returns all that the command has printed so far.
func (r *rig) output() (text string, lost bool) {
	r.t.Helper()
	live := must(r.term.Output(r.t.Context()))(r.t)
	all := must(transcript.OpenLive(r.term.Info().Dir, r.last.ID, live.Settled, live.Text))(r.t)
	defer all.Close()
	return all.Slice(0, all.Size()), all.Lost
}

func (r *rig) awaitOutput(suffix string) {
	r.t.Helper()
	r.await("output ending in "+suffix, func(terminal.Status) bool {
		text, _ := r.output()
		return strings.HasSuffix(text, suffix)
	})
}

func (r *rig) stored(id int) string {
	r.t.Helper()
	all := must(transcript.Open(r.term.Info().Dir, id))(r.t)
	defer all.Close()
	return all.Slice(0, all.Size())
}

// expect waits for the end, and checks that nothing was lost.
func (r *rig) expect(want string, exit int) {
	r.t.Helper()
	c := r.done().Shell.Command
	if got, lost := r.output(); got != want || lost || c.Exit == nil || *c.Exit != exit {
		r.t.Fatalf("got %.300q, lost %v, %+v; want %.300q and exit %d in\n%s", got, lost, c, want, exit, r.user.Text())
	}
}

// cost returns how many Apple Events f sends.
func (r *rig) cost(f func()) int {
	before := r.app.Events()
	f()
	return r.app.Events() - before
}

func seq(first, last int) string {
	var text strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func (r *rig) loadKeys() string {
	st := must(r.term.Status(r.t.Context(), 0, 0))(r.t)
	return st.Shell.LoadKeys()
}
