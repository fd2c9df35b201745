package applescript

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type rig struct {
	*Bridge
	t    *testing.T
	home *testenv.Home
	app  *standin.App
}

func newRig(t *testing.T) rig {
	t.Helper()
	t.Parallel()
	h := testenv.NewHome(t)
	app := standin.Start(t, h, testenv.Need(t, "bash"))
	app.SetLatency(time.Millisecond) // these tests are of the script, and some make thousands of calls
	b := New(app.Osascript)
	t.Cleanup(func() { _ = b.Close() })
	return rig{b, t, h, app}
}

func (r rig) window() (*standin.Pane, Address) {
	r.t.Helper()
	p := r.app.NewWindow()
	testenv.WaitFor(r.t, p.Text, "$")
	panes, err := r.Layout(r.t.Context())
	if err != nil || panes[0].ID != p.ID {
		r.t.Fatalf("layout: %v, %v", panes, err)
	}
	return p, panes[0].Address
}

func (r rig) awaitProcesses(n int) []int {
	r.t.Helper()
	var pids []int
	testenv.Eventually(r.t, fmt.Sprint(n, " osascripts"), func() (string, bool) {
		pids = r.app.OsascriptPIDs()
		return fmt.Sprint(pids), len(pids) == n
	})
	return pids
}

// stuck starts a call while the app hangs, and returns once its event has been sent.
func (r rig) stuck(call func() error) <-chan error {
	r.t.Helper()
	r.app.Hang(true)
	before, result := r.app.Events(), make(chan error, 1)
	go func() { result <- call() }()
	testenv.Eventually(r.t, "the event", func() (string, bool) { return "", r.app.Events() > before })
	return result
}

func (r rig) killOsascript() {
	r.t.Helper()
	process, err := os.FindProcess(r.awaitProcesses(1)[0])
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) mustRecover() {
	r.t.Helper()
	r.app.Hang(false)
	r.timeouts.call = callTimeout
	if version, err := r.Version(r.t.Context()); err != nil || version == "" {
		r.t.Fatalf("the next call: %q, %v", version, err)
	}
}

func TestTextArrivesIntactBothWays(t *testing.T) {
	for _, oneShot := range []bool{false, true} {
		t.Run(fmt.Sprint("one-shot=", oneShot), func(t *testing.T) {
			r := newRig(t)
			if oneShot {
				r.app.OneShotOnly()
			}
			p, at := r.window()
			const sample = `"it's" \n\\ $(id) '); app.quit(); é 日本語 🙂`
			text := strings.Repeat(sample+"\u2028\x00\x03\x1b\r\n", 700)
			p.Type(fmt.Sprintf("stty raw -echo; echo rea''dy; head -c %d >got; stty sane; head -c %d got; echo; echo do''ne\r", len(text), len(sample)))
			testenv.WaitFor(t, p.Text, "ready")
			if err := r.Write(t.Context(), at, text); err != nil {
				t.Fatal(err)
			}
			testenv.WaitFor(t, p.Text, "done")
			if got, _ := os.ReadFile(filepath.Join(r.home.Dir, "got")); string(got) != text {
				t.Errorf("the pane got %d other bytes for %d", len(got), len(text))
			}
			if contents, err := r.Contents(t.Context(), at); err != nil || !strings.Contains(contents, sample+" \n") {
				t.Errorf("contents %q, %v", contents, err)
			}
			if got := strings.Contains(r.Mode(), "each call"); got != oneShot {
				t.Errorf("mode is %q", r.Mode())
			}
		})
	}
}

func TestOneProcessServesManyCallsAndRetires(t *testing.T) {
	r := newRig(t)
	r.awaitProcesses(0)
	r.mustRecover()
	first := r.awaitProcesses(1)
	r.mustRecover()
	if again := r.awaitProcesses(1); !slices.Equal(first, again) {
		t.Fatalf("process %v became %v", first, again)
	}
	r.process.calls = maxCalls
	r.mustRecover()
	if again := r.awaitProcesses(1); slices.Equal(first, again) {
		t.Fatal("a spent process was used again")
	}
}

func TestReadingLaunchesNothing(t *testing.T) {
	r := newRig(t)
	_, at := r.window()
	r.app.Quit()
	_, focusErr := r.Focused(t.Context())
	_, listErr := r.Describe(t.Context())
	for _, err := range []error{focusErr, listErr, r.Write(t.Context(), at, "x")} {
		if !errors.Is(err, ErrStopped) || errors.Is(err, ErrUncertain) || r.app.Running() {
			t.Fatalf("got %v, and running is %v", err, r.app.Running())
		}
	}
	if id, err := r.NewTab(t.Context(), ""); err != nil || id != r.app.Panes()[0].ID {
		t.Fatalf("a new tab: %q, %v", id, err)
	}
}

func TestEveryErrorSaysWhatToDo(t *testing.T) {
	r := newRig(t)
	_, at := r.window()
	for number, want := range map[int]string{
		-1743: "no such row, they can do without the permission: give termbridge --backend pty", -600: "start it", -609: "start it", -1712: "close any dialog",
		-1728: "list the sessions", -1719: "list the sessions", -1708: "open an ordinary", -2741: "install iTerm2", -2700: "termbridge doctor",
	} {
		r.app.Fail(number)
		before := r.app.Events()
		err := r.Write(t.Context(), at, "x")
		uncaught := exitError(nil, fmt.Sprintf("12:34: execution error: Ça a échoué (a). (%d)\n", number))
		for _, err := range []error{err, uncaught} {
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), fmt.Sprint(number)) {
				t.Errorf("%d: %v", number, err)
			}
		}
		if errors.Is(err, ErrUncertain) != (number == -609 || number == -1712) || r.app.Events() != before+1 {
			t.Errorf("%d: %v, after %d events", number, err, r.app.Events()-before)
		}
	}
	if err := (&scriptError{Number: -1728, Text: `Can’t get application "iTerm".`}); errors.Is(err, ErrMoved) || !strings.Contains(err.Error(), "install") {
		t.Errorf("a missing app: %v", err)
	}
}

func TestInterruptedWriteIsNotRepeated(t *testing.T) {
	for name, want := range map[string]error{"hang": errNoAnswer, "kill": errDied, "cancel": context.Canceled} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			_, at := r.window()
			if name == "hang" {
				r.timeouts.call = time.Second
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			before := r.app.Events()
			result := r.stuck(func() error { return r.Write(ctx, at, "x") })
			switch name {
			case "kill":
				r.killOsascript()
			case "cancel":
				cancel()
			}
			if err := <-result; !errors.Is(err, want) || !errors.Is(err, ErrUncertain) || r.app.Events() != before+1 {
				t.Fatalf("%v, after %d events", err, r.app.Events()-before)
			}
			r.awaitProcesses(0)
			r.mustRecover()
		})
	}
}

func TestKilledProcessCostsAnIdleBridgeNothing(t *testing.T) {
	r := newRig(t)
	p, at := r.window()
	r.killOsascript()
	<-r.process.gone
	if err := r.Write(t.Context(), at, "once"); err != nil {
		t.Fatal(err)
	}
	testenv.WaitFor(t, p.Text, "$ once")
}

func TestCloseEndsACallAndLeavesNoProcess(t *testing.T) {
	r := newRig(t)
	result := r.stuck(func() error { _, err := r.Version(context.Background()); return err })
	if err := r.Close(); err != nil || <-result == nil {
		t.Fatalf("close: %v", err)
	}
	if _, err := r.Version(t.Context()); err == nil {
		t.Fatal("a closed bridge answered")
	}
	r.awaitProcesses(0)
}

func TestBrokenOsascript(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs /bin/sh")
	}
	h := testenv.NewHome(t)
	for want, path := range map[string]string{
		"--backend pty":  filepath.Join(h.Dir, "missing"),
		"Automation":     h.Write("denied", "#!/bin/sh\necho 'execution error: Error: An error occurred. (-1743)' >&2; exit 1\n"),
		"makes no sense": h.Write("babbling", "#!/bin/sh\necho hello\n"),
		"in time":        h.Write("hanging", "#!/bin/sh\nsleep 600\n"),
	} {
		b := New(path)
		if want == "in time" {
			b.timeouts.start, b.timeouts.consent = 100*time.Millisecond, 300*time.Millisecond
		}
		if _, err := b.Version(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
		_ = b.Close()
	}
}
