// Package desk gives tests a person's terminal: a pty with a screen, which answers queries as a real one does.
package desk

import (
	"strings"
	"sync"
	"testing"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
	"termbridge/internal/text/screen"
)

// A Desk is a terminal with one program in it, which ends with the test.
type Desk struct {
	Console ptyproc.Console
	Exited  <-chan struct{} // closed when the program has ended and all its output is shown
	t       testing.TB

	mu     sync.Mutex
	screen *screen.Screen
	raw    strings.Builder
}

// Open starts a program in the home. args begin with argv[0], and a dash before that makes a login shell.
func Open(t testing.TB, h *testenv.Home, size ptyproc.Size, args ...string) *Desk {
	t.Helper()
	env := append([]string{"TERM=screen-256color", "COLORTERM=truecolor", "SHELL=" + testenv.Need(t, "bash")}, h.Env...)
	c, err := ptyproc.Start(ptyproc.Program{Path: testenv.Need(t, strings.TrimPrefix(args[0], "-")), Args: args, Dir: h.Dir, Env: env}, size)
	if err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	d := &Desk{t: t, Console: c, Exited: exited}
	d.screen = screen.New(size.Cols, size.Rows, screen.Hooks{Reply: func(p []byte) { c.TryWrite(p) }})
	go func() {
		defer close(exited)
		d.render()
	}()
	t.Cleanup(func() {
		c.Kill()
		<-exited
		_ = c.Close() // a test may have closed it
	})
	return d
}

func (d *Desk) render() {
	buffer := make([]byte, 32<<10)
	for {
		n, err := d.Console.Read(buffer)
		if err != nil {
			return
		}
		d.mu.Lock()
		d.raw.Write(buffer[:n])
		_, _ = d.screen.Write(buffer[:n])
		d.mu.Unlock()
	}
}

// Press types keys.
func (d *Desk) Press(keys string) {
	d.t.Helper()
	if _, err := d.Console.Write([]byte(keys)); err != nil {
		d.t.Fatal(err)
	}
}

// Look returns what at makes of the screen.
func (d *Desk) Look(at func(*screen.Screen) string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return at(d.screen)
}

// Raw returns every byte that the terminal has been sent.
func (d *Desk) Raw() string { return d.Look(func(*screen.Screen) string { return d.raw.String() }) }

// Text returns the scrollback and the screen.
func (d *Desk) Text() string {
	return d.Look(func(s *screen.Screen) string { return strings.Join(s.Tail(1000), "\n") })
}

// Rows returns the screen.
func (d *Desk) Rows() string {
	return d.Look(func(s *screen.Screen) string { return strings.Join(s.Rows(), "\n") })
}

// Sees waits for text to appear.
func (d *Desk) Sees(want string) {
	d.t.Helper()
	testenv.WaitFor(d.t, d.Text, want)
}

// AtPrompt waits until the cursor is behind an empty prompt of the test home's.
func (d *Desk) AtPrompt() {
	d.t.Helper()
	testenv.Eventually(d.t, "a prompt", func() (string, bool) {
		saw := d.Look(func(s *screen.Screen) string {
			row, _ := s.Cursor()
			return append(s.Rows(), make([]string, row+1)...)[row]
		})
		return d.Text(), saw == "$" || saw == "%" || saw == "~>"
	})
}

// Runs types a line when the shell is at its prompt.
func (d *Desk) Runs(line string) {
	d.t.Helper()
	d.AtPrompt()
	d.Press(line + "\r")
}
