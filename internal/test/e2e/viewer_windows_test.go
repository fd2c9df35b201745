package e2e

import (
	"testing"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
)

// A window is a person's own console, in which they have started termbridge.
type window struct {
	ptyproc.Console
	printed *testenv.Recording
	t       *testing.T
}

func (r *rig) openWindow(words ...string) *window {
	cmd := testenv.Shell(r.t, "cmd")
	words = append([]string{cmd, "/d", "/c", testenv.Binary(r.t)}, words...)
	c, err := ptyproc.Start(ptyproc.Program{Path: cmd, Args: words, Env: r.home.Env, Dir: r.home.Dir}, ptyproc.Size{Cols: 120, Rows: 40})
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = c.Close() })
	return &window{Console: c, printed: testenv.Record(c), t: r.t}
}

func (w *window) shows(want string) {
	w.t.Helper()
	testenv.WaitFor(w.t, w.printed.Text, want)
}

func (w *window) press(keys string) {
	if _, err := w.Write([]byte(keys)); err != nil {
		w.t.Fatal(err)
	}
}

func TestCmdAttach(t *testing.T) {
	r := cmdRig(t).start()
	r.ok("set WORD=shared& echo early", "early")
	w := r.openWindow("attach")
	w.shows("early")
	w.press("echo by-%WORD%\r")
	w.shows("by-shared")
	r.shows("by-shared")
	w.press("\x1a") // which Go reads as the end of a console's input
	w.press("\r")
	w.press("echo still-%WORD%\r")
	w.shows("still-shared")
	w.press("\x1d")
	w.shows("[detached from")
	r.atPrompt()
	r.ok("echo later", "later")
}

func TestCmdSharedShell(t *testing.T) {
	r := cmdRig(t).start()
	w := r.openWindow("shell", "mine", "--shell", testenv.Shell(t, "cmd"))
	w.shows(">")
	r.ok("echo in-%TERMBRIDGE_SESSION%", "in-mine").Want(t, "session=mine")
	w.shows("in-mine")
	r.atPrompt()
	w.press("exit 4\r")
	if status := w.Wait(); status != 4 {
		t.Fatalf("it exited with %d after %q", status, w.printed.Text())
	}
}
