// Package standin is a strict stand-in for iTerm2 and osascript, for tests.
//
// It runs the script that termbridge ships in a JavaScript engine, against panes that
// are real shells on real ptys. It knows only the terms that are known to work on real
// Macs, and has iTerm2's quirks: padded rows, joined wraps, scrollback that drops
// silently, tabs that are known by position, no current window at times, login as
// each pane's first process, and answers to queries that come late or not at all.
//
// The app lives in the test's process, so it outlives any osascript and any server.
package standin

import (
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"termbridge/internal/test/standin/relay"
	"termbridge/internal/test/testenv"
)

// The size of every pane, and of its scrollback.
const (
	Columns    = 80
	Rows       = 25
	Scrollback = 1000
)

// Latency is what each Apple Event takes, unless a test sets another time. It is that of a slow Mac.
const Latency = 50 * time.Millisecond

// An App is one iTerm2.
type App struct {
	// Osascript is the program that talks to this app.
	Osascript string

	t       testing.TB
	home    *testenv.Home
	shell   string
	login   string
	workers sync.WaitGroup

	mu            sync.Mutex // guards the rest, and every window, tab and pane
	running       bool
	version       string
	windows       []*window // front to back
	current       *window
	lastWindow    int
	undoable      map[*Pane]*time.Timer // closed panes
	clients       map[int]net.Conn
	events        int
	failure       int
	latency       time.Duration
	around        interception
	awake         chan struct{} // open while the app hangs
	oneShotOnly   bool
	startupWindow bool
}

type window struct {
	id       int
	tabs     []*tab
	current  *tab
	floating bool
}

type tab struct {
	window  *window
	panes   []*Pane
	current *Pane
}

// Start runs an iTerm2 with no window, whose panes will run shellPath, and points
// h's termbridge at it, which from now on sees a job as macOS does. It ends with the test.
func Start(t testing.TB, h *testenv.Home, shellPath string) *App {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the iTerm2 back end needs Unix")
	}
	fake := testenv.Build(t, "./internal/test/standin/osascript")
	dir, err := os.MkdirTemp("/tmp", "standin") // a test's own folder is too long for a socket's name
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	a := &App{
		Osascript: filepath.Join(dir, "osascript"), t: t, home: h, shell: shellPath,
		login:   testenv.Build(t, "./internal/test/standin/login"),
		running: true, version: "3.6.11", lastWindow: 100, clients: map[int]net.Conn{},
		undoable: map[*Pane]*time.Timer{}, latency: Latency, awake: make(chan struct{}),
	}
	close(a.awake)
	if err := os.Symlink(fake, a.Osascript); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", relay.Socket(a.Osascript))
	if err != nil {
		t.Fatal(err)
	}
	a.workers.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			a.workers.Go(func() { a.serve(conn) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		a.Fail(notRunning) // so that no late event opens a pane
		a.Quit()
		a.locked(func() {
			for _, conn := range a.clients {
				_ = conn.Close()
			}
		})
		a.workers.Wait()
	})
	h.MacView = true
	h.Env = append(h.Env, "TERMBRIDGE_OSASCRIPT="+a.Osascript, "TERMBRIDGE_BACKEND=iterm")
	return a
}

func (a *App) locked(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	f()
}

// NewWindow opens a window, launching the app if it has quit, and gives it the focus.
func (a *App) NewWindow() (p *Pane) {
	a.locked(func() { p = a.addWindow("") })
	return p
}

// NewHotkeyWindow opens a floating window, which has the focus but is in no listing.
func (a *App) NewHotkeyWindow() (p *Pane) {
	a.locked(func() {
		p = a.addWindow("")
		p.tab.window.floating = true
	})
	return p
}

// NewTab opens a tab in the front window, or a window if there is none, and gives it the focus.
func (a *App) NewTab() (p *Pane) {
	a.locked(func() {
		if len(a.windows) == 0 {
			p = a.addWindow("")
			return
		}
		a.current = a.windows[0]
		p = a.addTab(a.current, "")
	})
	return p
}

// Panes returns the open panes, oldest window first, then by tab and age.
func (a *App) Panes() (panes []*Pane) {
	a.locked(func() { panes = a.panes() })
	return panes
}

// Events counts Apple Events so far: every property read and every command.
func (a *App) Events() (n int) {
	a.locked(func() { n = a.events })
	return n
}

// Running reports whether the app is running. Any Apple Event launches it.
func (a *App) Running() (running bool) {
	a.locked(func() { running = a.running })
	return running
}

// Quit closes every pane and stops the app.
func (a *App) Quit() {
	a.locked(func() {
		for _, p := range a.panes() {
			a.remove(p)
		}
		for p, undo := range a.undoable {
			undo.Stop()
			p.hangUp()
		}
		a.running = false
	})
}

// Fail makes every Apple Event fail with this error number, until it is called with 0.
func (a *App) Fail(number int) { a.locked(func() { a.failure = number }) }

// SetLatency sets how long each Apple Event takes.
func (a *App) SetLatency(d time.Duration) { a.locked(func() { a.latency = d }) }

// SetVersion sets the version that the app gives.
func (a *App) SetVersion(version string) { a.locked(func() { a.version = version }) }

// OpenWindowAtLaunch has the app open a window whenever an Apple Event launches it, as it does by default.
func (a *App) OpenWindowAtLaunch() { a.locked(func() { a.startupWindow = true }) }

// Windows counts the open windows.
func (a *App) Windows() (n int) {
	a.locked(func() { n = len(a.windows) })
	return n
}

// OneShotOnly takes Foundation away from scripts, so they cannot read their input.
func (a *App) OneShotOnly() { a.locked(func() { a.oneShotOnly = true }) }

// Hang makes Apple Events wait, or lets them go. One whose osascript dies meanwhile is dropped.
func (a *App) Hang(hang bool) {
	a.locked(func() {
		select {
		case <-a.awake:
			if hang {
				a.awake = make(chan struct{})
			}
		default:
			if !hang {
				close(a.awake)
			}
		}
	})
}

// OsascriptPIDs returns the osascript processes that are alive.
func (a *App) OsascriptPIDs() (pids []int) {
	a.locked(func() { pids = slices.Sorted(maps.Keys(a.clients)) })
	return pids
}

func (a *App) panes() (panes []*Pane) {
	for _, w := range slices.SortedFunc(slices.Values(a.windows), func(x, y *window) int { return x.id - y.id }) {
		for _, t := range w.tabs {
			panes = append(panes, t.panes...)
		}
	}
	return panes
}

func (a *App) addWindow(command string) *Pane {
	a.running = true
	a.lastWindow++
	w := &window{id: a.lastWindow}
	a.raise(w)
	return a.addTab(w, command)
}

func (a *App) raise(w *window) {
	a.windows, a.current = slices.Insert(without(a.windows, w), 0, w), w
}

func (a *App) addTab(w *window, command string) *Pane {
	t := &tab{window: w}
	w.tabs, w.current = append(w.tabs, t), t
	t.current = a.addPane(t, command)
	return t.current
}

// remove closes a pane, and the tab and window that this leaves empty.
func (a *App) remove(p *Pane) {
	t, w := p.tab, p.tab.window
	if !slices.Contains(t.panes, p) {
		return
	}
	a.undoable[p] = time.AfterFunc(undoPeriod, p.hangUp)
	if t.panes = without(t.panes, p); len(t.panes) > 0 {
		if t.current == p {
			t.current = t.panes[0]
		}
	} else if w.tabs = without(w.tabs, t); len(w.tabs) > 0 {
		if w.current == t {
			w.current = w.tabs[0]
		}
	} else if a.windows = without(a.windows, w); a.current == w {
		a.current = nil // as in iTerm2, until another window gains the focus
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
