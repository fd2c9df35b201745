package iterm

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
	"termbridge/internal/test/testenv"
)

func (r *rig) refuses(err error, want string) {
	r.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		r.t.Fatalf("want an error with %q, got %v", want, err)
	}
}

func (r *rig) activeID(b terminal.Backend) string {
	r.t.Helper()
	return must(b.Active(r.t.Context(), true))(r.t).Info().ID
}

func TestOnlyOpeningOpens(t *testing.T) {
	r := newRig(t, "bash")
	for range 2 {
		_, activeErr := r.b.Active(t.Context(), false)
		_, findErr := r.b.Find(t.Context(), "../x")
		if list := must(r.b.List(t.Context()))(t); len(list) > 0 || !errors.Is(activeErr, terminal.ErrNotFound) || !errors.Is(findErr, terminal.ErrNotFound) {
			t.Fatalf("%v, %v, %v", list, activeErr, findErr)
		}
		if len(r.app.Panes()) > 0 {
			t.Fatal("looking opened a pane")
		}
		r.app.Quit()
	}
	var servers sync.WaitGroup
	for _, b := range []terminal.Backend{r.b, r.server()} {
		servers.Go(func() {
			if term, err := b.Active(t.Context(), true); err != nil || !term.Info().ForAgent || term.Info().Born.IsZero() {
				t.Errorf("%v, %v", term, err)
			}
		})
	}
	servers.Wait()
	if n := len(r.app.Panes()); n != 1 {
		t.Fatalf("two servers opened %d panes", n)
	}
}

func TestColdStartGivesOneWindow(t *testing.T) {
	r := newRig(t, "bash")
	r.app.OpenWindowAtLaunch()
	r.app.Quit()
	term := must(r.b.Open(t.Context(), terminal.OpenOptions{Placement: "window"}))(t)
	if focused := r.activeID(r.b); r.app.Windows() != 1 || focused != term.Info().ID {
		t.Fatalf("%d windows, with the focus in %s and not %s", r.app.Windows(), focused, term.Info().ID)
	}
}

func TestPaneIsFollowedWhenItsTabMoves(t *testing.T) {
	r := newRig(t, "bash").opened()
	second, third := r.app.NewTab(), r.app.NewTab()
	second.Focus()
	term := must(r.b.Active(t.Context(), false))(t)
	r.user.Close()
	r.ok(term.Write(t.Context(), "echo he''re\r"))
	testenv.WaitFor(t, second.Text, "here\n")
	if strings.Contains(third.Text(), "echo") || term.Info().ForAgent {
		t.Fatalf("%+v; the other tab has %q", term.Info(), third.Text())
	}
	r.app.NewWindow().Close() // which leaves no current window
	if id := r.activeID(r.b); id != second.ID {
		t.Fatalf("the active pane is %s", id)
	}
}

func TestEveryWayOfClosing(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"closed":    func(r *rig) { r.user.Close() },
		"quit":      func(r *rig) { r.app.Quit() },
		"exit":      func(r *rig) { r.user.Type("\r") },
		"left open": func(r *rig) { r.user.KeepOpen(); r.user.Type("\r") },
		"killed":    func(r *rig) { r.ok(r.term.Kill(r.t.Context())) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "bash").hooked()
			r.start("echo last words; read -s; builtin exit")
			r.awaitOutput("last words\n")
			end(r)
			r.await("closed", func(st terminal.Status) bool { return st.Closed })
			_, findErr := r.b.Find(t.Context(), r.user.ID)
			if err := r.term.Write(t.Context(), "x"); !errors.Is(err, terminal.ErrClosed) || !errors.Is(findErr, terminal.ErrNotFound) {
				t.Errorf("write: %v; find: %v", err, findErr)
			}
			if got := r.stored(1); got != "last words\n" {
				t.Errorf("the transcript has %q", got)
			}
			if r.activeID(r.b) == r.user.ID {
				t.Error("the closed pane is still the active one")
			}
		})
	}
}

func TestCallersPaneIsNeverTheTarget(t *testing.T) {
	r := newRig(t, "bash").opened()
	if id := r.activeID(r.serverIn(r.user.ID)); id != r.user.ID {
		t.Fatalf("an editor that inherited the pane's id was sent to %s", id)
	}
	r.user.Type("sh -c 'echo cli\"\"ent; exec cat'\r")
	testenv.WaitFor(t, r.user.Text, "client")
	byID, second := r.serverIn(r.user.ID), r.serverIn(r.user.ID)
	if _, err := byID.Active(t.Context(), false); !errors.Is(err, terminal.ErrNotFound) {
		t.Fatal(err)
	}
	beside := r.activeID(byID)
	if beside == r.user.ID || r.activeID(byID) != beside || r.activeID(second) != beside || len(r.app.Panes()) != 2 {
		t.Fatalf("%d panes", len(r.app.Panes()))
	}
	_, err := second.Find(t.Context(), r.user.ID)
	r.refuses(err, "this client runs in")
	if list := must(second.List(t.Context()))(t); !list[0].Caller || list[1].Caller {
		t.Fatalf("%+v", list)
	}
	r.ok(must(byID.Find(t.Context(), beside))(t).Kill(t.Context()))
	if id := r.activeID(byID); id == beside || id == r.user.ID {
		t.Fatal("no new split was opened")
	}
}

func TestOpenNameListAndPrune(t *testing.T) {
	r := newRig(t, "bash").opened()
	for _, placement := range []string{"tab", "split", "window"} {
		opened := must(r.b.Open(t.Context(), terminal.OpenOptions{Name: "my " + placement, Placement: placement}))(t).Info()
		if found := must(r.server().Find(t.Context(), "my "+placement))(t).Info(); found.ID != opened.ID || !found.ForAgent || !found.Born.Equal(opened.Born) {
			t.Fatalf("opened %+v, found %+v", opened, found)
		}
		if id := r.activeID(r.b); id != r.user.ID {
			t.Fatalf("a new %s left the focus in %s", placement, id)
		}
	}
	_, err := r.b.Open(t.Context(), terminal.OpenOptions{Name: "my tab"})
	r.refuses(err, "already open")
	_, err = r.b.Open(t.Context(), terminal.OpenOptions{Placement: "drawer"})
	r.refuses(err, "drawer")

	gone, old := filepath.Join(r.home.Dirs.Panes(), "GONE"), time.Now().Add(-time.Hour)
	r.ok(errors.Join(os.Mkdir(gone, 0o700), os.Chtimes(gone, old, old), os.Chtimes(r.term.Info().Dir, old, old)))
	r.user.Type("cd /; sleep 600\r")
	r.await("sleep in the list", func(terminal.Status) bool {
		list := must(r.b.List(t.Context()))(t)
		return len(list) == 4 && list[3].Title == "my window: bash" &&
			slices.ContainsFunc(list, func(l terminal.Listing) bool { return l.ID == r.user.ID && l.Program == "sleep" && l.Cwd != "" })
	})
	if _, err := os.Stat(gone); err == nil || must(os.Stat(r.term.Info().Dir))(t).Mode().Perm() != 0o700 {
		t.Fatal("the wrong folders were pruned")
	}
}

func TestHarmfulPanesAreRefused(t *testing.T) {
	r := newRig(t, "bash")
	r.app.SetVersion("3.7.0")
	for want, variables := range map[string]map[string]string{
		"gateway":    {"tmuxRole": "gateway"},
		"browser":    {"tty": ""},
		"broadcasts": {"isBroadcastSource": "1"},
	} {
		p := r.app.NewTab()
		for name, value := range variables {
			p.SetVariable(name, value)
		}
		r.refuses(must(r.b.Active(t.Context(), true))(t).(terminal.Guarded).Typeable(t.Context(), false), want)
	}
	r.hooked().user.SetVariable("isBroadcastSource", "1")
	r.refuses(must(r.b.Active(t.Context(), true))(t).(terminal.Guarded).Typeable(t.Context(), false), "broadcasts")
	if !isControlMode(tty.Process{Args: []string{"tmux", "-uCC", "new"}}) || isControlMode(tty.Process{Args: []string{"tmux", "new", "-s", "CC"}}) {
		t.Error("tmux's arguments were misread")
	}
}

func TestTmuxClientPaneWorksWithoutATTY(t *testing.T) {
	r := newRig(t, "bash")
	r.user = r.app.NewWindow()
	r.user.SetVariable("tty", "")
	r.user.SetVariable("tmuxRole", "client")
	testenv.WaitFor(t, r.user.Text, "$")
	r.term = must(r.b.Active(t.Context(), false))(t)
	r.ok(r.term.(terminal.Guarded).Typeable(t.Context(), false))
	if front := must(r.term.Front(t.Context()))(t); len(front.Job) > 0 || front.Modes != nil {
		t.Fatalf("%+v", front)
	}
	r.startMarked("echo hi")
	r.expect("hi\n", 0)
}

func TestFloatingWindowIsReachedWhileFocused(t *testing.T) {
	r := newRig(t, "bash")
	floating := r.app.NewHotkeyWindow()
	term := must(r.b.Active(t.Context(), true))(t)
	r.ok(term.Write(t.Context(), "echo he''re\r"))
	testenv.WaitFor(t, floating.Text, "here\n")
	r.app.NewWindow()
	r.refuses(term.Write(t.Context(), "x"), "hotkey")
}

func TestFailureIsNotTakenForAClosedPane(t *testing.T) {
	r := newRig(t, "bash").hooked()
	r.start("true")
	r.expect("", 0)
	for _, number := range []int{-1743, -1728, -1719, -600} {
		r.app.Fail(number)
		r.command(false)
		err := r.term.Submit(t.Context(), r.last, r.loadKeys())
		if st := r.done(); err == nil || errors.Is(err, terminal.ErrClosed) || st.Closed || st.Shell.Command.Phase != shell.Dropped {
			t.Fatalf("%d: %v, %+v", number, err, st)
		}
	}
	r.app.Fail(0)
	r.start("echo back")
	r.expect("back\n", 0)
}

func TestProbe(t *testing.T) {
	r := newRig(t, "zsh").opened()
	before := r.user.Text()
	checks := Probe(t.Context(), r.config())
	for _, c := range checks {
		if c.Err != nil || c.Detail == "" {
			t.Errorf("%+v", c)
		}
	}
	if len(checks) != 12 || len(r.app.Panes()) != 1 || r.user.Text() != before {
		t.Errorf("%d checks left %d panes, and the user's has %q", len(checks), len(r.app.Panes()), r.user.Text())
	}
	r.app.Fail(-1743)
	r.refuses(Probe(t.Context(), r.config())[0].Err, "Automation")
}

func TestInstalledIn(t *testing.T) {
	dir := t.TempDir()
	before := installedIn(dir)
	if err := os.Mkdir(filepath.Join(dir, "iTerm.app"), 0o700); err != nil || before || !installedIn("/nowhere", dir) {
		t.Fatal(err, before)
	}
}
