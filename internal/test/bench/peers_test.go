//go:build unix

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

// peer returns the program that "PEERS=1 make bench" installed, if it did.
func peer(name string) (path string, installed bool) {
	path = filepath.Join(testenv.Root(), ".cache", "peers", name, "node_modules", ".bin", name)
	_, err := os.Stat(path)
	return path, err == nil
}

func needPeer(b *testing.B, name string) string {
	path, installed := peer(name)
	if !installed {
		peers.add(name, "not installed", "", "", "")
		b.SkipNow()
	}
	return path
}

// server returns tmux-mcp for this tmux and no other.
func (t *tmux) server(path string) *exec.Cmd {
	return inHome(t.home, exec.Command(path), "TMUX="+t.socket+",0,0")
}

// commander returns Desktop Commander. It reports to its makers, so it is told not to, and runs only where it has no network.
func commander(home *testenv.Home, path string) *exec.Cmd {
	home.Write(".claude-server-commander/config.json", `{"telemetryEnabled": false}`)
	return inHome(home, exec.Command("unshare", "-n", path, "--no-onboarding"), "DESKTOP_COMMANDER_DISABLE_TELEMETRY=1")
}

func canCutOffNetwork() bool { return exec.Command("unshare", "-n", "true").Run() == nil }

// compare adds a server's row. Its memory is that of the process itself, and of any that it cannot do without.
func compare(b *testing.B, name string, command func() *exec.Cmd, echo func(*server), others func() size) {
	start := startTime(3, func() *server { return serve(b, command()) })
	s := serve(b, command())
	took := takeTurns(1, 51, func() { echo(s) })[0]
	memory := peakMemory(b, s.cmd.Process.Pid)
	if others != nil {
		memory += others()
	}
	peers.add(name, took.String(), start.String(), s.toolsSize().String(), memory.String())
}

func BenchmarkPeers(b *testing.B) {
	b.Run("termbridge", func(b *testing.B) {
		t := bridge{home: testenv.NewHome(b)}
		compare(b, "termbridge", func() *exec.Cmd { return ptyCommand(b, t.home) },
			func(s *server) { bridge{s, t.home}.echo() }, func() size { return t.holderMemory(b) })
	})
	b.Run("tmux-mcp", tmuxMCP)
	b.Run("desktop-commander", desktopCommander)
}

func tmuxMCP(b *testing.B) {
	path, t := needPeer(b, "tmux-mcp"), newTmux(b)
	command := func() *exec.Cmd { return t.server(path) }
	compare(b, "tmux-mcp", command, tmuxMCPEcho, nil)
}

var tmuxMCPResource = regexp.MustCompile(`tmux://command/([^/]+)/`)

func tmuxMCPEcho(s *server) {
	started := s.call("execute-command", args{"paneId": "%0", "command": "echo hi"})
	id := tmuxMCPResource.FindStringSubmatch(started)
	if id == nil {
		s.b.Fatalf("execute-command: %s", started)
	}
	// It has no call that waits, and a pause between two asks would count against it.
	for result, start := "", time.Now(); !strings.HasPrefix(result, "Status: completed"); {
		if result = s.call("get-command-result", args{"commandId": id[1]}); time.Since(start) > testenv.Patience {
			s.b.Fatalf("get-command-result: %s", result)
		}
	}
}

func desktopCommander(b *testing.B) {
	path, home := needPeer(b, "desktop-commander"), testenv.NewHome(b)
	if !canCutOffNetwork() {
		peers.add("desktop-commander", "not run: `unshare -n` needs root on Linux", "", "", "")
		b.SkipNow()
	}
	command := func() *exec.Cmd { return commander(home, path) }
	compare(b, "desktop-commander", command, func(s *server) {
		text := s.call("start_process", args{"command": "echo hi", "timeout_ms": 5000, "shell": testenv.Need(b, "bash")})
		if !strings.Contains(text, "\nhi") {
			b.Fatalf("start_process: %s", text)
		}
	}, nil)
}
