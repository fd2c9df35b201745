//go:build unix

package screen

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

// tmux is a private server that renders streams for comparison.
type tmux struct {
	t         *testing.T
	path, dir string
	panes     int
}

func startTmux(t *testing.T) *tmux {
	t.Parallel()
	m := &tmux{t: t, path: testenv.Need(t, "tmux")}
	var err error
	// t.TempDir can be too long for a socket's name.
	if m.dir, err = os.MkdirTemp("", "tmux"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(m.dir) })
	m.run("new-session", "-d", "cat", ";", "set", "-g", "status", "off")
	t.Cleanup(func() { m.run("kill-server") })
	return m
}

func (m *tmux) run(args ...string) string {
	m.t.Helper()
	cmd := exec.CommandContext(context.Background(), m.path, append([]string{"-u", "-f", os.DevNull, "-S", filepath.Join(m.dir, "socket")}, args...)...)
	cmd.Dir = m.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.dir, "SHELL=/bin/sh", "LANG=" + testenv.Locale()}
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// view is what a terminal shows.
type view struct {
	rows   string
	status string // which screen, and the cursor
	// lines is history and rows with wraps joined. It is empty on the alternate screen,
	// where tmux goes on joining a row that vim has erased the end of.
	lines string
}

func (m *tmux) render(cols, rows int, stream string) view {
	m.panes++
	name := fmt.Sprint("pane", m.panes)
	// The title tells that all before it has been rendered.
	if err := os.WriteFile(filepath.Join(m.dir, name), []byte(stream+"\x1b]2;rendered\a"), 0o600); err != nil {
		m.t.Fatal(err)
	}
	m.run("new-session", "-d", "-s", name, "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows), "stty raw -echo; cat "+name+"; exec cat >/dev/null")
	var status string
	testenv.WaitFor(m.t, func() string {
		status = m.run("display", "-p", "-t", name, "#{?alternate_on,alternate,primary} #{cursor_y} #{cursor_x} #{pane_title}")
		return status
	}, "rendered")
	v := view{rows: trimmed(m.run("capture-pane", "-p", "-t", name)), status: strings.TrimSuffix(status, " rendered\n")}
	if strings.HasPrefix(status, "primary") {
		v.lines = trimmed(m.run("capture-pane", "-p", "-J", "-S", "-", "-t", name))
	}
	m.run("kill-session", "-t", name)
	return v
}

func trimmed(text string) string {
	lines := strings.Split(strings.TrimRight(text, " \n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

func viewOf(s *Screen) view {
	rows, cursor := strings.Join(s.Rows(), "\n"), fmt.Sprint(s.grid.y, s.grid.x)
	if s.Alternate() {
		return view{rows: rows, status: "alternate " + cursor}
	}
	return view{rows, "primary " + cursor, strings.Join(s.Tail(9999), "\n")}
}

// The recordings are of real programs on an 80x24 xterm-256color pty. Each is
// compared at several moments, and so is tmux as a viewer who joins then.
func TestRecordingsMatchTmux(t *testing.T) {
	m := startTmux(t)
	const moments = 6
	for _, program := range []string{"bash", "git", "less", "npm", "top", "vim"} {
		recording, err := os.ReadFile(filepath.Join("testdata", program+".raw"))
		if err != nil {
			t.Fatal(err)
		}
		s, end := New(80, 24, Hooks{}), 0
		for moment := 1; moment <= moments; moment++ {
			for ; end < len(recording)*moment/moments || s.parser.state != inText; end++ {
				_, _ = s.Write(recording[end : end+1])
			}
			got := viewOf(s)
			if want := m.render(80, 24, string(recording[:end])); got != want {
				t.Errorf("%s after %d bytes: got\n%q\ntmux has\n%q", program, end, got, want)
			}
			if viewer := m.render(80, 24, string(s.Snapshot())); got != viewer {
				t.Errorf("%s after %d bytes: got\n%q\nits snapshot gives\n%q", program, end, got, viewer)
			}
		}
	}
}

func TestRandomTextMatchesTmux(t *testing.T) {
	m := startTmux(t)
	pieces := []string{"a", "word#", " ", "   ", "0123456789", "日本", "e\u0301", "🙂", "\tx", "\r\n", "\r\n", "\x1b[3#m"}
	for seed := range 30 {
		d := newDice(seed)
		cols, rows, stream := 10+d.IntN(20), 3+d.IntN(6), d.stream(150, pieces)
		if got, want := viewOf(render(cols, rows, stream)), m.render(cols, rows, cooked(stream)); got != want {
			t.Fatalf("seed %d, %dx%d %q: got\n%q\ntmux has\n%q", seed, cols, rows, stream, got, want)
		}
	}
}

// Only rows and cursor are compared: tmux, unlike xterm, adds cleared screens and
// scroll regions to its history.
func TestRandomEditingMatchesTmux(t *testing.T) {
	m := startTmux(t)
	pieces := slices.Concat(slices.Repeat([]string{"a", "word#", "0123456789", "é", "\r\n"}, 5),
		[]string{"\r", "\n", "\t", "a\b", "\x1b7", "\x1b8", "\x1bD", "\x1bE", "\x1bM", "\r-\x1b[#b"},
		prefixed("\x1b[", "#A #B #C #D #E #F #G #;#H #d J 1J K 1K 2K #X #P #S #T #Z 2;5r r #;#H\x1b[@ 3H\x1b[#L 3H\x1b[#M"))
	for seed := range 60 {
		d := newDice(seed)
		cols, rows, stream := 16+d.IntN(10), 6+d.IntN(3), d.stream(80, pieces)
		s := New(cols, rows, Hooks{})
		feed(s, stream)
		if got, want := viewOf(s), m.render(cols, rows, stream); got.rows != want.rows || got.status != want.status {
			t.Fatalf("seed %d, %dx%d %q: got\n%q\ntmux has\n%q", seed, cols, rows, stream, got, want)
		}
	}
}
