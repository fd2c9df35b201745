//go:build unix

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

// A wire speaks to a server a line at a time, for what no real client would let a test send.
type wire struct {
	t   *testing.T
	in  io.WriteCloser
	out *bufio.Reader
}

func (r *rig) wire() wire {
	r.home.Checked = true
	cmd := r.home.Command(r.flags...)
	cmd.Stderr = r.t.Output()
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	_ = out.(*os.File).SetReadDeadline(time.Now().Add(3 * testenv.Patience))
	r.t.Cleanup(func() { _ = in.Close(); _ = cmd.Wait() })
	return wire{r.t, in, bufio.NewReader(out)}
}

func (w wire) send(line string) { _, _ = io.WriteString(w.in, line+"\n") }

func (w wire) call(id int, tool string, a args) {
	line, _ := json.Marshal(args{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": args{"name": tool, "arguments": a}})
	w.send(string(line))
}

// reply returns the next answer, after checking that stdout holds only the protocol.
func (w wire) reply() string {
	w.t.Helper()
	for {
		line, err := w.out.ReadString('\n')
		if err != nil || !json.Valid([]byte(line)) {
			w.t.Fatalf("got %q, %v", line, err)
		}
		if !strings.Contains(line, `"method":"notifications/`) {
			return line
		}
	}
}

func (w wire) cancel(id int) {
	w.send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
}

func TestBadMessages(t *testing.T) {
	t.Parallel()
	w := newRig(t, "pty", "bash").start().wire()
	for _, line := range []string{
		"{", "not json", "\xff\x00", "[]", strings.Repeat("[", 100_000),
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":7}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"nope"}}`,
		`{"jsonrpc":"2.0","id":3,"method":"nope"}`,
	} {
		w.send(line)
		has(t, w.reply(), `"error":`)
	}
	for id, arguments := range []string{
		`"text"`, `null`, `{"command":["ls"]}`, `{"command":null}`, `{"command":"ls","timeout_seconds":"soon"}`, `{"command":"ls","session":1}`,
		`{"command":"touch typed","directory":"/"}`,
	} {
		w.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"run_command","arguments":%s}}`, 10+id, arguments))
		has(t, w.reply(), `"isError":true`)
	}
	w.call(20, "open_session", args{"name": "../escape"})
	has(t, w.reply(), `"isError":true`, "../escape")
	w.call(21, "run_command", args{"command": "echo alive", "timeout_seconds": "20", "remote": "false", "until": nil, "wait_for_previous": true})
	has(t, w.reply(), "exit=0", "command_id=1", `\nalive`)
}

func TestCancelledCalls(t *testing.T) {
	both(t, func(t *testing.T, r *rig) {
		w := r.wire()
		command, open := r.once()
		w.call(1, "run_command", args{"command": command})
		r.awaitFile("ran")

		w.call(2, "run_command", args{"command": "touch typed"})
		w.cancel(2) // before its turn
		w.cancel(1) // after it

		w.call(3, "wait_for_terminal", args{"timeout_seconds": 0})
		has(t, w.reply(), `"id":3,`, "state=running", `\nbefore`) // the cancelled calls get no answer
		open()
		w.call(4, "wait_for_terminal", nil)
		has(t, w.reply(), "state=finished exit=0", `\nafter`)
		w.call(5, "run_command", args{"command": "ls"})
		lacks(t, w.reply(), "typed")
		r.ranOnce()
	})
}

func TestMaxWaitEndsALongerWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash").start()
	r.leave(r.sleeper())
	r.flags = append(r.flags, "--max-wait", "1s")
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience) // less than the default limit
	defer cancel()
	result, err := r.serve().Try(ctx, "wait_for_terminal", args{"timeout_seconds": 1e300})
	if err != nil {
		t.Fatal(err)
	}
	result.Want(t, "state=running")
}
