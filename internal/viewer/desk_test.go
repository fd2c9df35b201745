//go:build unix

package viewer

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"termbridge/internal/console"
	"termbridge/internal/holder"
	"termbridge/internal/screen"
	"termbridge/internal/testenv"
	"termbridge/internal/tty"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A desk is a person's terminal, which answers queries as a real one does. It runs
// termbridge from a script, which then compares the terminal's settings and stays.
type desk struct {
	t       *testing.T
	console console.Console

	mu     sync.Mutex
	screen *screen.Screen
	raw    strings.Builder
}

const deskScript = `before=$(stty -g); "$@"; status=$?
[ "$(stty -g)" = "$before" ] && echo "restored, status $status." || echo "not restored"; exec sleep 100`

func sit(t *testing.T, h *testenv.Home, cols, rows int, args ...string) *desk {
	t.Helper()
	c, err := console.Start(console.Program{
		Path: "/bin/sh", Args: append([]string{"sh", "-c", deskScript, "sh", testenv.Binary(t)}, args...), Dir: h.Dir,
		Env: append([]string{"TERM=screen-256color", "COLORTERM=truecolor", "SHELL=" + testenv.Need(t, "bash")}, h.Env...),
	}, console.Size{Cols: cols, Rows: rows})
	check(t, err)
	d := &desk{t: t, console: c}
	d.screen = screen.New(cols, rows, screen.Hooks{Reply: func(p []byte) { c.TryWrite(p) }})
	done := make(chan struct{})
	go func() {
		defer close(done)
		for buffer := make([]byte, 32<<10); ; {
			n, err := c.Read(buffer)
			if err != nil {
				return
			}
			d.mu.Lock()
			d.raw.Write(buffer[:n])
			_, _ = d.screen.Write(buffer[:n])
			d.mu.Unlock()
		}
	}()
	t.Cleanup(func() {
		c.Kill()
		<-done
		_ = c.Close() // a test may have closed it
	})
	return d
}

func (d *desk) press(keys string) {
	d.t.Helper()
	_, err := d.console.Write([]byte(keys))
	check(d.t, err)
}

func (d *desk) look(at func(*screen.Screen) string) func() string {
	return func() string {
		d.mu.Lock()
		defer d.mu.Unlock()
		return at(d.screen)
	}
}

func (d *desk) text() string {
	return d.look(func(s *screen.Screen) string { return strings.Join(s.Tail(1000), "\n") })()
}

func (d *desk) rows() string {
	return d.look(func(s *screen.Screen) string { return strings.Join(s.Rows(), "\n") })()
}

func (d *desk) sees(want string) {
	d.t.Helper()
	testenv.WaitFor(d.t, d.text, want)
}

// runs types a line when the shell is at its prompt.
func (d *desk) runs(line string) {
	d.t.Helper()
	testenv.Eventually(d.t, "a prompt", func() (string, bool) {
		saw := d.look(func(s *screen.Screen) string {
			row, _ := s.Cursor()
			return append(s.Rows(), make([]string, row+1)...)[row]
		})()
		return d.text(), saw == "$"
	})
	d.press(line + "\r")
}

// restored waits for termbridge to exit, and checks that it left no mode set.
func (d *desk) restored(status string) {
	d.t.Helper()
	d.sees("restored, status " + status + ".")
	fresh := string(screen.New(80, 24, screen.Hooks{}).Restore())
	if left := d.look(func(s *screen.Screen) string { return string(s.Restore()) })(); left != fresh {
		d.t.Errorf("the terminal still needs %q", left)
	}
}

func (d *desk) signal(signal os.Signal) {
	d.t.Helper()
	job := tty.Inspect(d.console.Device(), d.console.PID()).Job
	process, err := os.FindProcess(job[len(job)-1].PID)
	check(d.t, err)
	check(d.t, process.Signal(signal))
}

// agent starts session main, as a server would.
func agent(t *testing.T, h *testenv.Home) *holder.Client {
	t.Helper()
	c, err := holder.Start(t.Context(), holder.Spec{
		Dirs: h.Dirs, Name: "main", Shell: "bash", Cwd: h.Dir, Agents: true, Executable: testenv.Binary(t), Env: h.Env,
	})
	check(t, err)
	t.Cleanup(c.Release)
	_, err = c.Status(t.Context(), 0, time.Minute)
	check(t, err)
	return c
}

func tailOf(t *testing.T, c *holder.Client) func() string {
	return func() string {
		lines, err := c.Tail(t.Context(), 50)
		check(t, err)
		return strings.Join(lines, "\n")
	}
}

func listOf(t *testing.T, h *testenv.Home) func() string {
	return func() string {
		out, err := h.Command("list").CombinedOutput()
		check(t, err)
		return strings.Join(strings.Fields(string(out)), " ")
	}
}
