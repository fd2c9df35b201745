//go:build unix

package viewer

import (
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"termbridge/internal/backend/holder"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/sys/tty"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
	"termbridge/internal/text/screen"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A scripted desk is a person's terminal that runs termbridge from a script, which then compares the terminal's settings and stays.
type scripted struct {
	*desk.Desk
	t *testing.T
}

const deskScript = `before=$(stty -g); "$@"; status=$?
[ "$(stty -g)" = "$before" ] && echo "restored, status $status." || echo "not restored"; exec sleep 100`

func openScripted(t *testing.T, h *testenv.Home, cols, rows int, args ...string) scripted {
	t.Helper()
	args = append([]string{"sh", "-c", deskScript, "sh", testenv.Binary(t)}, args...)
	return scripted{desk.Open(t, h, ptyproc.Size{Cols: cols, Rows: rows}, args...), t}
}

// restored waits for termbridge to exit, and checks that it left no mode set.
func (d scripted) restored(status string) {
	d.t.Helper()
	d.Sees("restored, status " + status + ".")
	fresh := string(screen.New(80, 24, screen.Hooks{}).Restore())
	if left := d.Look(func(s *screen.Screen) string { return string(s.Restore()) }); left != fresh {
		d.t.Errorf("the terminal still needs %q", left)
	}
}

func (d scripted) signal(signal os.Signal) {
	d.t.Helper()
	job := tty.Inspect(d.Console.Device(), d.Console.PID()).Job
	process, err := os.FindProcess(job[len(job)-1].PID)
	check(d.t, err)
	check(d.t, process.Signal(signal))
}

// agent starts session main, as a server would.
func agent(t *testing.T, h *testenv.Home) *holder.Client {
	t.Helper()
	c, err := holder.Start(t.Context(), holder.Spec{
		Dirs: h.Dirs, Name: "main", Shell: "bash", Cwd: h.Dir, ForAgent: true, Executable: testenv.Variant{Checked: true}.Binary(t), Env: h.Env,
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
