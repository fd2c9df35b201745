package desk

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

// A Tmux is a home's own tmux server, which ends with the test.
type Tmux struct {
	t     testing.TB
	home  *testenv.Home
	flags []string
}

// OwnSockets gives a home a folder for tmux's sockets, so that nothing in it can reach another tmux.
func OwnSockets(t testing.TB, h *testenv.Home) {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "tmux") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	h.Env = append(h.Env, "TMUX_TMPDIR="+dir)
}

// StartTmux starts a server with one session, named main, whose panes run shell. flags choose its socket.
func StartTmux(t testing.TB, h *testenv.Home, shell string, flags ...string) *Tmux {
	t.Helper()
	if !slices.ContainsFunc(h.Env, func(entry string) bool { return strings.HasPrefix(entry, "TMUX_TMPDIR=") }) {
		OwnSockets(t, h)
	}
	x := &Tmux{t: t, home: h, flags: flags}
	config := h.Write(".tmux.conf", "set -g default-shell '"+testenv.Need(t, shell)+"'\nset -g status off\nset -s escape-time 0\nset -g assume-paste-time 0\n")
	x.Do("-f", config, "new-session", "-d", "-s", "main", "-x", "80", "-y", "24")
	t.Cleanup(x.Stop)
	return x
}

func (x *Tmux) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Need(x.t, "tmux"), slices.Concat([]string{"-u"}, x.flags, args)...)
	cmd.Dir, cmd.Env = x.home.Dir, append([]string{"LANG=" + testenv.Locale()}, x.home.Env...)
	return cmd
}

// Stop ends the server. It waits for the panes' shells, which write their histories into the home as they go.
func (x *Tmux) Stop() {
	pids, _ := x.command("list-panes", "-a", "-F", "#{pane_pid}").Output() // a test may have ended the server
	_ = x.command("kill-server").Run()
	for pid := range strings.FieldsSeq(string(pids)) {
		testenv.Eventually(x.t, "a pane's shell to end", func() (string, bool) {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
			return pid, len(state) == 0 || state[0] == 'Z'
		})
	}
}

// Do runs a tmux command that must succeed, and returns what it printed.
func (x *Tmux) Do(args ...string) string {
	x.t.Helper()
	out, err := x.command(args...).CombinedOutput()
	if err != nil {
		x.t.Fatalf("tmux %v: %v\n%s", args, err, out)
	}
	return strings.TrimRight(string(out), " \n")
}

// Text returns a pane's history and screen, without spaces at the ends of lines.
func (x *Tmux) Text(target string) string {
	x.t.Helper()
	lines := strings.Split(x.Do("capture-pane", "-p", "-J", "-S", "-", "-t", target), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

// Sees waits for text to appear in a pane.
func (x *Tmux) Sees(target, want string) {
	x.t.Helper()
	testenv.WaitFor(x.t, func() string { return x.Text(target) }, want)
}

// AwaitClients waits until so many clients are attached.
func (x *Tmux) AwaitClients(n int) {
	x.t.Helper()
	testenv.Eventually(x.t, "tmux's clients", func() (string, bool) {
		names := x.Do("list-clients", "-F", "#{client_name}")
		return names, len(strings.Fields(names)) == n
	})
}
