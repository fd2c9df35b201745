//go:build unix

package holder

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
	"termbridge/internal/text/screen"
)

func startIn(t *testing.T, h *testenv.Home, spec Spec) *Client {
	t.Helper()
	spec.Dirs, spec.Shell, spec.Cwd, spec.Executable, spec.Env = h.Dirs, testenv.Need(t, "dash"), h.Dir, testenv.Variant{Checked: true}.Binary(t), h.Env
	c, err := Start(t.Context(), spec)
	check(t, err)
	t.Cleanup(c.Release)
	return c
}

// join returns once the holder has attached the viewer.
func join(t *testing.T, c *Client, opts JoinOptions) *Viewer {
	t.Helper()
	v, err := c.Join(t.Context(), opts)
	check(t, err)
	t.Cleanup(v.Close)
	if e := v.Next(); e.Kind != Resized {
		t.Fatalf("the stream starts with %+v", e)
	}
	return v
}

func awaitText(t *testing.T, c *Client, want string) {
	t.Helper()
	testenv.WaitFor(t, func() string {
		lines, err := c.Tail(t.Context(), 10)
		check(t, err)
		return strings.Join(lines, "\n")
	}, want)
}

func awaitSummary(t *testing.T, c *Client, what string, ok func(Summary) bool) {
	t.Helper()
	testenv.Eventually(t, what, func() (string, bool) {
		sum, err := c.Summary(t.Context())
		check(t, err)
		return string(jsonFrame(kindReply, sum)[headerSize:]), ok(sum)
	})
}

func awaitEnd(t *testing.T, c *Client) {
	t.Helper()
	testenv.Eventually(t, "the holder to go", func() (string, bool) { return c.info.Name, !c.folder.held() })
}

func TestLastTypistSetsTheSize(t *testing.T) {
	t.Parallel()
	c := startIn(t, testenv.NewHome(t), Spec{Name: "s", ForAgent: true})
	sized := func(size ptyproc.Size) {
		t.Helper()
		awaitSummary(t, c, "the size", func(s Summary) bool { return s.Size == size })
	}
	small, large, other := ptyproc.Size{Cols: 50, Rows: 10}, ptyproc.Size{Cols: 90, Rows: 30}, ptyproc.Size{Cols: 70, Rows: 20}
	watcher := join(t, c, JoinOptions{ReadOnly: true, Size: small})
	watcher.Resize(other)
	sized(defaultSize)
	first := join(t, c, JoinOptions{Size: small})
	second := join(t, c, JoinOptions{Size: large})
	sized(large)
	first.Type([]byte("stty size\r"))
	awaitText(t, c, "10 50")
	first.Resize(other)
	sized(other)
	first.Close()
	sized(large)
	second.Close()
	sized(defaultSize)
	for _, want := range []ptyproc.Size{small, large, small, other, large, defaultSize} {
		e := watcher.Next()
		for e.Kind == Snapshot || e.Kind == Printed {
			e = watcher.Next()
		}
		if e.Size != want {
			t.Fatalf("the watcher heard of %v, want %v", e.Size, want)
		}
	}
}

func TestOnlyKeysCountAsTyping(t *testing.T) {
	t.Parallel()
	c := startIn(t, testenv.NewHome(t), Spec{Name: "s"})
	testenv.Eventually(t, "the prompt, which would split the echo", func() (string, bool) {
		lines, err := c.Tail(t.Context(), 1)
		check(t, err)
		return "", len(lines) > 0
	})
	v := join(t, c, JoinOptions{})
	v.Type([]byte("\x1b[3;4R\x1b[?62c"))
	v.Type([]byte("\x1b[I"))
	v.Type([]byte("\x1b")) // passed on by itself, when nothing follows
	awaitText(t, c, "^[[I^[")
	status, err := c.Status(t.Context(), 0, 0)
	check(t, err)
	if status.UserKeys != 1 || status.Unwatched {
		t.Errorf("the status is %+v", status)
	}
}

func TestStalledViewerSkipsAhead(t *testing.T) {
	t.Parallel()
	c := startIn(t, testenv.NewHome(t), Spec{Name: "s"})
	watcher, owner := join(t, c, JoinOptions{ReadOnly: true}), join(t, c, JoinOptions{Owner: true})
	check(t, c.Write(t.Context(), "seq 1 250000; echo 'at' last\r"))
	awaitText(t, c, "at last")

	// catchUp returns how many snapshots and lines it took.
	catchUp := func(v *Viewer) (snapshots, lines int) {
		var s *screen.Screen
		for s == nil || !strings.Contains(strings.Join(s.Tail(3), "\n"), "250000\nat last") {
			e := v.Next()
			if e.Kind == Snapshot {
				s, snapshots = screen.New(120, 40, screen.Hooks{}), snapshots+1
			}
			if e.Kind == Ended {
				t.Fatal("the stream ended")
			} else if e.Data != nil {
				_, _ = s.Write(e.Data)
				lines += bytes.Count(e.Data, []byte("\n"))
			}
		}
		return snapshots, lines
	}
	if snapshots, lines := catchUp(watcher); snapshots < 2 || lines > 150_000 {
		t.Errorf("the watcher got %d snapshots and %d lines, so it did not skip", snapshots, lines)
	}
	if snapshots, lines := catchUp(owner); snapshots != 1 || lines < 250_000 {
		t.Errorf("the owner got %d snapshots and %d lines, so it lost scrollback", snapshots, lines)
	}
}

func TestStalledViewerDoesNotKeepAnEndedSession(t *testing.T) {
	t.Parallel()
	c := startIn(t, testenv.NewHome(t), Spec{Name: "s"})
	v := join(t, c, JoinOptions{})
	check(t, c.Write(t.Context(), "seq 1 100000; echo 'at' last\r"))
	awaitText(t, c, "at last")
	check(t, c.Kill(t.Context()))
	e := v.Next()
	for e.Kind != Ended {
		e = v.Next()
	}
	if e.Exit == nil || *e.Exit != 129 {
		t.Errorf("the viewer's last event is %+v", e)
	}
}

func TestStalledOwnerGetsTheEndOfItsSession(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	flooded := func(name string) (*Client, *Viewer) {
		c := startIn(t, h, Spec{Name: name})
		owner := join(t, c, JoinOptions{Owner: true})
		check(t, c.Write(t.Context(), "seq 1 100000; echo 'at' last\r"))
		awaitText(t, c, "at last")
		return c, owner
	}
	exited, owner := flooded("exited")
	killed, killedOwner := flooded("killed")
	check(t, exited.Write(t.Context(), "exit\r"))
	awaitEnd(t, exited)
	check(t, killed.Kill(t.Context())) // which outlasts the wait that any other viewer gets

	getsAll := func(v *Viewer) bool {
		var got []byte
		for e := v.Next(); e.Kind != Ended; e = v.Next() {
			got = append(got, e.Data...)
		}
		return bytes.Contains(got, []byte("100000\r\nat last"))
	}
	if !getsAll(owner) {
		t.Error("the owner lost the end of its session")
	}
	if getsAll(killedOwner) {
		t.Error("a killed session waited for its stalled owner")
	}
}

func TestIdleSessionEnds(t *testing.T) {
	t.Parallel()
	h, idle := testenv.NewHome(t), 500*time.Millisecond
	job := startIn(t, h, Spec{Name: "job", Idle: idle})
	check(t, job.Write(t.Context(), "sleep 100 & echo 'in the' background\r"))
	awaitText(t, job, "in the background")
	job.Release()
	viewed := startIn(t, h, Spec{Name: "viewed", Idle: idle})
	v := join(t, viewed, JoinOptions{ReadOnly: true})
	served := startIn(t, h, Spec{Name: "served", Idle: idle})
	awaitText(t, served, "")

	awaitEnd(t, startIn(t, h, Spec{Name: "idle", Idle: 3 * idle}))
	if names := strings.Join(Names(h.Dirs), " "); names != "job served viewed" {
		t.Errorf("the sessions left are %s", names)
	}
	v.Close()
	awaitEnd(t, viewed)
}

func TestPickAndList(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	pick := func(want string, env ...string) {
		t.Helper()
		if got, err := Pick(t.Context(), h.Dirs, ThisCaller(env)); got != want {
			t.Errorf("picked %q (%v), want %q", got, err, want)
		}
	}
	pick("")
	a, b := startIn(t, h, Spec{Name: "a"}), startIn(t, h, Spec{Name: "b", ForAgent: true})
	pick("b")
	check(t, a.Write(t.Context(), "sleep 100\r"))
	pick("a")
	join(t, b, JoinOptions{})
	check(t, a.Write(t.Context(), "x"))
	pick("b")
	pick("a", "TERMBRIDGE_SESSION=b")

	check(t, os.WriteFile(b.folder.file("paused"), nil, 0o600))
	if list := List(t.Context(), h.Dirs); list[0].Paused || !list[1].Paused || list[1].Viewers != 1 {
		t.Errorf("the list is %+v", list)
	}
	check(t, os.WriteFile(filepath.Join(h.Dirs.State, "paused"), nil, 0o600))
	if list := List(t.Context(), h.Dirs); !list[0].Paused {
		t.Errorf("with everything paused, the list is %+v", list)
	}
}
