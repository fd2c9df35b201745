package standin

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"termbridge/internal/test/testenv"
)

const (
	// undoPeriod is how long iTerm2 keeps a closed pane's processes, so that the closing can be undone.
	undoPeriod = 5 * time.Second
	// hiddenReportDelay is how long iTerm2 3.7 takes to answer a query in a tab that is not selected: 1 to 2 s.
	hiddenReportDelay = 1200 * time.Millisecond
	// hangUpGrace is how long a shell gets to pass SIGHUP on to its jobs.
	hangUpGrace = 2 * time.Second
)

// A Pane is one iTerm2 session: a login shell on a pty.
type Pane struct {
	ID string

	app       *App
	tab       *tab
	grid      *grid
	variables map[string]string
	keepOpen  bool
	keys      chan input
	closed    chan struct{} // once it has been hung up on
	hangUp    func()

	drawing     sync.Mutex // guards the rest
	copyMode    bool
	withheld    []byte // printed in copy mode, and not yet drawn
	reportDelay time.Duration
	raw         []byte // the start of all that was printed
}

// An input is bytes for a pane's tty. What follows it waits until it is due.
type input struct {
	keys string
	due  time.Time
}

// commandWord is as much of iTerm2's splitting of a command as termbridge relies on.
var commandWord = regexp.MustCompile(`"[^"]*"|[^ "]+`)

func (a *App) addPane(t *tab, command string) *Pane {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	p := &Pane{
		ID:  fmt.Sprintf("%X-%X-%X-%X-%X", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		app: a, tab: t, keys: make(chan input, 4096), closed: make(chan struct{}),
		variables: map[string]string{"name": filepath.Base(a.shell), "path": a.home.Dir},
	}
	p.hangUp = sync.OnceFunc(func() { close(p.closed) })
	p.grid = newGrid(func(report string) { p.send(input{report, time.Now().Add(p.reportDelay)}) })
	t.panes = append(t.panes, p)

	cmd := &exec.Cmd{Path: a.login, Args: []string{"login", a.shell, "-" + filepath.Base(a.shell)}}
	if command != "" { // it replaces login too
		var words []string
		for _, word := range commandWord.FindAllString(command, -1) {
			words = append(words, strings.Trim(word, `"`))
		}
		cmd = exec.Command(words[0], words[1:]...)
	}
	cmd.Dir = a.home.Dir
	cmd.Env = append(slices.Clone(a.home.Env), "SHELL="+a.shell, "TERM=xterm-256color", "LANG="+testenv.Locale(), "ITERM_SESSION_ID=w0t0p0:"+p.ID)
	master, device, err := startOnPTY(cmd)
	if err != nil {
		a.t.Errorf("stand-in: starting %s: %v", a.shell, err)
		return p
	}
	p.variables["tty"], p.variables["pid"] = device, strconv.Itoa(cmd.Process.Pid)
	a.workers.Go(func() { _, _ = io.Copy(drawer{p}, master) }) // ends with an error when the pty closes
	a.workers.Go(func() { p.feed(master) })
	a.workers.Go(func() { p.outlive(cmd, master) })
	return p
}

type drawer struct{ *Pane }

func (d drawer) Write(output []byte) (int, error) {
	d.drawing.Lock()
	defer d.drawing.Unlock()
	const rawLimit = 1 << 20
	d.raw = append(d.raw, output[:min(len(output), rawLimit-len(d.raw))]...)
	if d.copyMode {
		d.withheld = append(d.withheld, output...)
		return len(output), nil
	}
	d.app.locked(func() {
		d.reportDelay = 0
		if d.tab.window.current != d.tab && d.app.version >= "3.7" {
			d.reportDelay = hiddenReportDelay
		}
	})
	return d.grid.Write(output)
}

// Raw returns the first megabyte that the pane was sent.
func (p *Pane) Raw() string {
	p.drawing.Lock()
	defer p.drawing.Unlock()
	return string(p.raw)
}

// CopyMode enters or leaves copy mode. In it the pane draws nothing and answers no query, though a script can still type.
func (p *Pane) CopyMode(on bool) {
	p.drawing.Lock()
	defer p.drawing.Unlock()
	if p.copyMode = on; !on {
		_, _ = p.grid.Write(p.withheld) // a grid takes anything
		p.withheld = nil
	}
}

// Lag runs f while the pane draws nothing of what its shell prints, as on a busy Mac.
func (p *Pane) Lag(f func()) {
	p.drawing.Lock()
	defer p.drawing.Unlock()
	f()
}

func (p *Pane) feed(master *os.File) {
	for {
		select {
		case in := <-p.keys:
			time.Sleep(time.Until(in.due))
			_, _ = master.WriteString(in.keys) // writes to an ended session vanish
		case <-p.closed:
			return
		}
	}
}

// outlive closes the pane when its shell ends, and ends the shell when the pane closes.
func (p *Pane) outlive(cmd *exec.Cmd, master *os.File) {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // scripts cannot learn the status
		close(ended)
	}()
	select {
	case <-ended:
		_ = master.Close()
		defer p.hangUp()
		p.app.locked(func() {
			if !p.keepOpen {
				p.app.remove(p)
			}
		})
	case <-p.closed:
		_ = master.Close()
		defer time.AfterFunc(hangUpGrace, func() { endSession(cmd.Process.Pid) }).Stop()
		<-ended
	}
}

func (p *Pane) address() address {
	w := p.tab.window
	return address{Window: w.id, Tab: slices.Index(w.tabs, p.tab), ID: p.ID}
}

// Type sends keys as the user would. Enter is "\r".
func (p *Pane) Type(keys string) { p.send(input{keys: keys}) }

func (p *Pane) send(in input) {
	select {
	case p.keys <- in:
	default: // nobody is reading, and the queue is full
	}
}

var padding = regexp.MustCompile(`(?m) +$`)

// Text returns the scrollback and the screen, without trailing spaces or blank rows at the bottom.
func (p *Pane) Text() string {
	return strings.TrimRight(padding.ReplaceAllString(p.grid.contents(), ""), "\n")
}

// Screen returns the visible rows, without trailing spaces or blank rows at the bottom.
func (p *Pane) Screen() string { return strings.TrimRight(strings.Join(p.grid.screen(), "\n"), "\n") }

// Resize gives the pane's tty another size. What it draws keeps the full one.
func (p *Pane) Resize(cols, rows int) {
	if err := setSize(p.TTY(), cols, rows); err != nil {
		p.app.t.Errorf("stand-in: resizing: %v", err)
	}
}

// IgnoreStatusQueries leaves ESC [ 5 n unanswered. No report from a real Mac shows that it is answered.
func (p *Pane) IgnoreStatusQueries() {
	p.grid.mu.Lock()
	defer p.grid.mu.Unlock()
	p.grid.noStatus = true
}

// TTY returns the path of the pane's terminal device.
func (p *Pane) TTY() (path string) {
	p.app.locked(func() { path = p.variables["tty"] })
	return path
}

// Focus brings the pane to the front, as a click would.
func (p *Pane) Focus() {
	p.app.locked(func() {
		p.tab.current, p.tab.window.current = p, p.tab
		p.app.raise(p.tab.window)
	})
}

// Close closes the pane. Its shell is hung up on after the undo period.
func (p *Pane) Close() { p.app.locked(func() { p.app.remove(p) }) }

// KeepOpen leaves the pane on screen after its shell has ended, as a profile can.
func (p *Pane) KeepOpen() { p.app.locked(func() { p.keepOpen = true }) }

// SetVariable sets a session variable, or with "" unsets it. "tty" and "name" are the properties too.
func (p *Pane) SetVariable(name, value string) { p.app.locked(func() { p.variables[name] = value }) }
