//go:build unix

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/test/testenv"
)

type args = testenv.Args

// A server is an MCP server on stdio. Its client is the least that can be, since a library's
// goroutines and decoding would be counted as the server's time.
type server struct {
	b     *testing.B
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	calls int
	start span // until the reply to initialize
}

// serve starts cmd, which ends with the benchmark.
func serve(b *testing.B, cmd *exec.Cmd) *server {
	in, err := cmd.StdinPipe()
	check(b, err)
	out, err := cmd.StdoutPipe()
	check(b, err)
	s := &server{b: b, cmd: cmd, in: in, out: bufio.NewReader(out)}
	s.start = timed(func() {
		check(b, cmd.Start())
		b.Cleanup(s.stop)
		s.request("initialize", args{
			"protocolVersion": "2025-11-25", "capabilities": args{}, "clientInfo": args{"name": "bench", "version": "0"},
		})
	})
	s.send(args{"jsonrpc": "2.0", "method": "notifications/initialized"})
	return s
}

// stop does not judge how a server ends, and a peer may not end with its input.
func (s *server) stop() {
	_ = s.in.Close()
	defer time.AfterFunc(time.Second, func() { _ = s.cmd.Process.Kill() }).Stop()
	_ = s.cmd.Wait()
}

func (s *server) send(message args) { check(s.b, json.NewEncoder(s.in).Encode(message)) }

// request returns the text of a tool's result, and the length of the reply.
func (s *server) request(method string, params args) (string, size) {
	s.calls++
	s.send(args{"jsonrpc": "2.0", "id": s.calls, "method": method, "params": params})
	for {
		line, err := s.out.ReadBytes('\n')
		check(s.b, err)
		var reply struct {
			ID     int
			Result *struct{ Content []struct{ Text string } }
		}
		check(s.b, json.Unmarshal(line, &reply))
		switch {
		case reply.ID != s.calls: // a notification
		case reply.Result == nil:
			s.b.Fatalf("%s: %s", method, line)
		case len(reply.Result.Content) == 0:
			return "", size(len(line))
		default:
			return reply.Result.Content[0].Text, size(len(line))
		}
	}
}

func (s *server) call(tool string, arguments args) string {
	text, _ := s.request("tools/call", args{"name": tool, "arguments": arguments})
	return text
}

func (s *server) toolsSize() size {
	_, n := s.request("tools/list", args{})
	return n
}

// A bridge is termbridge, in a home of its own.
type bridge struct {
	*server
	home *testenv.Home
}

// onPty starts termbridge with a bash session at its prompt.
func onPty(b *testing.B) bridge {
	home := testenv.NewHome(b)
	t := bridge{serve(b, ptyCommand(b, home)), home}
	t.echo()
	return t
}

func ptyCommand(b *testing.B, home *testenv.Home) *exec.Cmd {
	cmd := home.Command("--backend", "pty", "--shell", testenv.Need(b, "bash"))
	cmd.Stderr = os.Stderr
	return cmd
}

// run returns the text of a command that must succeed.
func (t bridge) run(command string) string {
	return t.finish(t.call("run_command", args{"command": command}), "0")
}

// finish waits for the command that gave a result to end with that status, and returns its last text.
func (t bridge) finish(result, exit string) string {
	for strings.HasPrefix(result, "state=running") {
		result = t.call("wait_for_terminal", args{})
	}
	if !strings.HasPrefix(result, "state=finished exit="+exit+" ") {
		t.b.Fatalf("want exit=%s, got: %.500s", exit, result)
	}
	_, text, _ := strings.Cut(result, "\n")
	return text
}

// echo does without a JSON library, whose time would count beside baselines that have none.
func (t bridge) echo() {
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"run_command","arguments":{"command":"echo hi"}}}` + "\n"
	t.calls++
	_, err := fmt.Fprintf(t.in, call, t.calls)
	reply, readErr := t.out.ReadString('\n')
	if err != nil || readErr != nil || !strings.Contains(reply, `"state=finished exit=0 `) || !strings.Contains(reply, `\nhi"`) {
		t.b.Fatalf("echo hi gave %q (%v, %v)", reply, err, readErr)
	}
}

// memory returns the peak of the server and of its one holder, added up.
func (t bridge) memory() size { return peakMemory(t.b, t.cmd.Process.Pid) + t.holderMemory(t.b) }

func (t bridge) holderMemory(b *testing.B) size {
	sessions := holder.List(b.Context(), t.home.Dirs)
	if len(sessions) != 1 {
		b.Fatalf("%d sessions are open", len(sessions))
	}
	return peakMemory(b, sessions[0].Holder)
}

// peakMemory returns the most that a process has had resident, its share of the executable included.
func peakMemory(b *testing.B, pid int) size {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Skipf("peak memory is read from Linux's /proc: %v", err)
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kib, err := strconv.Atoi(strings.Fields(rest)[0])
	check(b, err)
	return size(kib) << 10
}
