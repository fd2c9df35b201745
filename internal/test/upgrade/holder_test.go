//go:build unix

package upgrade

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/gofrs/flock"

	"termbridge/internal/sys/tty"
	"termbridge/internal/test/testenv"
)

// An oldHolder stands in for the release's holder. It starts from that one's recorded replies, and goes on
// with a real bash that has the release's hook. It follows only commands that the hook loads.
type oldHolder struct {
	t       *testing.T
	hello   hello
	summary summary
	unknown string
	master  *os.File

	mu      sync.Mutex
	status  status
	live    live
	printed string // by the shell, without its reports
	from    int    // where in that the running command's output starts
}

// strictly decodes a recorded reply, so that the stand-in cannot lack a field that the release sent.
func strictly[T any](t *testing.T, reply []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(&value))
	return value
}

func (r release) startOldHolder(t *testing.T, h *testenv.Home) *oldHolder {
	said := strictly[recording](t, []byte(strings.ReplaceAll(r.fixture(t, "holder.json"), homeWord, h.Dir)))
	o := &oldHolder{
		t: t, hello: strictly[hello](t, said.Hello), summary: strictly[summary](t, said.Summary), unknown: said.Unknown,
		status: strictly[status](t, said.Status), live: strictly[live](t, said.Output),
	}
	strictly[front](t, said.Front)
	strictly[grid](t, said.Screen)
	dir := o.hello.Info.Hook.Dir

	master, slave, err := tty.OpenPTY()
	check(t, err)
	shell := exec.Command(testenv.Need(t, "bash"), "--init-file", filepath.Join(dir, "launch.bash"))
	shell.Env = append([]string{"TERM=xterm", "COLUMNS=120", "TERMBRIDGE_SESSION=main"}, h.Env...)
	shell.Stdin, shell.Stdout, shell.Stderr = slave, slave, slave
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(t, errors.Join(shell.Start(), slave.Close()))
	o.master = master
	o.hello.Info.Shell, o.hello.Info.Holder, o.hello.Info.Device = shell.Process.Pid, shell.Process.Pid, slave.Name()
	o.summary.info = o.hello.Info

	// A socket's name must be short, so it is made elsewhere and linked from the folder.
	short, err := os.MkdirTemp("/tmp", "holder")
	check(t, err)
	listener, err := net.Listen("unix", filepath.Join(short, "sock"))
	check(t, err)
	check(t, os.Symlink(filepath.Join(short, "sock"), filepath.Join(dir, "sock")))
	lock := flock.New(filepath.Join(dir, "holder.lock"))
	check(t, errors.Join(lock.Lock(), os.WriteFile(filepath.Join(dir, "holder.pid"), []byte(strconv.Itoa(shell.Process.Pid)), 0o600)))

	var workers sync.WaitGroup
	t.Cleanup(func() {
		_, _, _ = lock.Close(), listener.Close(), shell.Process.Kill()
		workers.Wait()
		_, _, _ = master.Close(), shell.Wait(), os.RemoveAll(short)
	})
	workers.Go(o.follow)
	workers.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			workers.Go(func() { o.serve(conn) })
		}
	})
	testenv.WaitFor(t, o.text, "$ ")
	return o
}

// render keeps, of each line, what was printed after the last return to its start.
func render(printed string) []string {
	lines := strings.Split(ansi.Strip(printed), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return lines
}

func (o *oldHolder) text() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Join(render(o.printed), "\n")
}

// follow reads the shell's output a byte at a time, until it ends.
func (o *oldHolder) follow() {
	prefix := "\x1b]133;T;" + o.hello.Info.Hook.Nonce + ";"
	output := bufio.NewReader(o.master)
	for b, err := output.ReadByte(); err == nil; b, err = output.ReadByte() {
		o.mu.Lock()
		o.printed += string([]byte{b})
		if before, report, found := strings.Cut(o.printed, prefix); found && b == '\a' {
			o.printed = before
			o.apply(strings.Split(strings.TrimSuffix(report, "\a"), ";"))
		}
		o.mu.Unlock()
	}
}

func (o *oldHolder) apply(report []string) {
	state, c := &o.status.Shell, &o.status.Shell.Command
	state.Seq++
	switch event := report[0]; event {
	case "load", "typing":
		if report[1] == c.Token {
			c.Phase = map[string]string{"load": "loaded", "typing": "refused"}[event]
		}
	case "start":
		state.AtPrompt = false
		if c.Phase == "loaded" {
			c.Phase, c.Started, o.from = "running", time.Now(), len(o.printed)
		}
	case "ready", "prompt":
		state.Hook, state.Keys, state.Cwd, state.AtPrompt = report[1], report[3] == "1", report[len(report)-1], true
		state.Prompts++
		if c.Phase == "running" {
			exit, _ := strconv.Atoi(report[4])
			c.Phase, c.Exit, c.Took, state.Exit = "ended", &exit, time.Since(c.Started), &exit
			text := strings.Join(render(o.printed[o.from:]), "\n")
			o.live.Settled = int64(len(text))
			if err := os.WriteFile(filepath.Join(o.hello.Info.Hook.Dir, "out", strconv.Itoa(c.ID)), []byte(text), 0o600); err != nil {
				o.t.Error(err)
			}
		}
	}
}

func (o *oldHolder) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	greeting, _ := json.Marshal(o.hello)
	if writeFrame(conn, kindHello, greeting) != nil {
		return
	}
	for kind, body, err := readFrame(conn); err == nil; kind, body, err = readFrame(conn) {
		if kind == kindHello {
			continue
		}
		if kind == kindStatus {
			time.Sleep(5 * time.Millisecond) // in place of waiting for a change, so that the client does not spin
		}
		if reply := o.answer(kind, body); reply != nil {
			body, _ = json.Marshal(reply)
			_ = writeFrame(conn, kindReply, body) // the next read fails too
		} else {
			_ = writeFrame(conn, kindError, []byte(o.unknown))
		}
	}
}

func (o *oldHolder) answer(kind byte, body []byte) any {
	o.mu.Lock()
	defer o.mu.Unlock()
	seen, lines := tty.Inspect(o.hello.Info.Device, o.hello.Info.Shell), render(o.printed)
	switch kind {
	case kindStatus:
		o.status.Editing, o.status.Leader = seen.Editing(), 0
		if len(seen.Job) > 0 {
			o.status.Leader = seen.Job[0].PID
		}
		return o.status
	case kindFront:
		var old front
		text, _ := json.Marshal(seen)
		_ = json.Unmarshal(text, &old) // which drops the fields that came later
		return old
	case kindType:
		head, keys, _ := bytes.Cut(body, []byte("\n"))
		var request struct{ Command *command }
		if json.Unmarshal(head, &request) == nil && request.Command != nil {
			o.status.Shell.Command, o.live = command{ID: request.Command.ID, Token: request.Command.Token, Phase: "sent"}, live{}
		}
		_, _ = o.master.Write(keys) // if the shell has gone, the test fails on that
		return struct{}{}
	case kindOutput:
		return o.live
	case kindScreen:
		last := len(lines) - 1
		screen := grid{Row: last, Column: len(lines[last])}
		for _, line := range lines {
			screen.Rows = append(screen.Rows, strings.TrimRight(line, " "))
		}
		return screen
	case kindTail:
		return lines
	case kindSummary:
		return o.summary
	case kindKill:
		o.t.Error("the old session was killed")
	}
	return nil
}
