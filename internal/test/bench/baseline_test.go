//go:build unix

package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"termbridge/internal/test/testenv"
)

func inHome(home *testenv.Home, cmd *exec.Cmd, env ...string) *exec.Cmd {
	cmd.Dir, cmd.Env = home.Dir, slices.Concat(home.Env, env)
	return cmd
}

// A rawPty is bash on a pty whose output is read and thrown away.
type rawPty struct {
	b      *testing.B
	master *os.File
	buffer []byte
}

func newRawPty(b *testing.B) *rawPty {
	home := testenv.NewHome(b)
	cmd := exec.Command(testenv.Need(b, "bash"), "--rcfile", filepath.Join(home.Dir, ".bashrc"))
	inHome(home, cmd, "TERM=xterm-256color", "LANG=C.UTF-8")
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	check(b, err)
	b.Cleanup(func() {
		check(b, cmd.Process.Kill())
		_ = cmd.Wait() // it says that it was killed
		check(b, master.Close())
	})
	r := &rawPty{b, master, make([]byte, 64<<10)}
	r.readToPrompt()
	return r
}

// run fails unless the command and its output come to at least so many bytes.
func (r *rawPty) run(command string, least int) {
	_, err := r.master.WriteString(command + "\r")
	check(r.b, err)
	if n := r.readToPrompt(); n < least {
		r.b.Fatalf("%s gave %d bytes on a raw pty", command, n)
	}
}

func (r *rawPty) readToPrompt() (total int) {
	for {
		n, err := r.master.Read(r.buffer)
		check(r.b, err)
		if total += n; bytes.HasSuffix(r.buffer[:n], []byte("$ ")) {
			return total
		}
	}
}

// A tmux is a tmux server on a socket of its own, with bash in its one pane.
type tmux struct {
	b            *testing.B
	home         *testenv.Home
	path, socket string
}

func newTmux(b *testing.B) *tmux {
	dir, err := os.MkdirTemp("/tmp", "tmux") // a benchmark's own folder may be too long for a socket's name
	check(b, err)
	b.Cleanup(func() { check(b, os.RemoveAll(dir)) })
	t := &tmux{b, testenv.NewHome(b), testenv.Need(b, "tmux"), filepath.Join(dir, "socket")}
	t.command("-f", os.DevNull, "new-session", "-d", "-x", "120", "-y", "40",
		testenv.Need(b, "bash"), "--rcfile", filepath.Join(t.home.Dir, ".bashrc"))
	b.Cleanup(func() { t.command("kill-server") })
	testenv.WaitFor(b, func() string { return t.command("capture-pane", "-p") }, "$")
	return t
}

func (t *tmux) command(arguments ...string) string {
	cmd := exec.Command(t.path, append([]string{"-S", t.socket}, arguments...)...)
	out, err := inHome(t.home, cmd, "HISTFILE="+os.DevNull).Output()
	check(t.b, err)
	return string(out)
}

func (t *tmux) echo() {
	screen := t.command("send-keys", "echo hi; tmux wait-for -S done", "Enter", ";", "wait-for", "done", ";", "capture-pane", "-p")
	if !strings.Contains(screen, "\nhi\n") {
		t.b.Fatalf("tmux shows:\n%s", screen)
	}
}
