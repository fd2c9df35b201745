// Package tap gets every byte of a command's output from a shell that is already running in a pane.
//
// For the length of an agent's command, the shell's hook points stdout and stderr at a second pty, the tap.
// The pane's holder copies that to the pane's own tty, and gives it to its recorder. Stdin, the controlling
// terminal and job control stay as they are, and programs still see a terminal. The hook and the holder
// talk through two FIFOs (hook.go).
//
// A terminal that can give a pane's raw bytes sends them to a pipe instead (pipe.go), and the shell is left alone.
package tap

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/shell"
	"termbridge/internal/sys/daemon"
)

// takeoverTimeout is how long the standby copier gets to notice that a holder has gone.
const takeoverTimeout = time.Second

// The FIFOs in a pane's folder.
const (
	pipeFile     = "tap.pipe"
	requestsFile = "tap.requests"
	repliesFile  = "tap.replies"
)

// A Spec describes a pane.
type Spec struct {
	Dir string `json:"dir"`
	// TTY is the terminal that the pane's shell prints to, and PID the pane's first process.
	// Each is zero if the pane has none on this machine.
	TTY string `json:"tty"`
	PID int    `json:"pid"`
}

func (s Spec) file(name string) string { return filepath.Join(s.Dir, name) }

// Pipe returns the FIFO to which a terminal may write the pane's raw bytes.
func (s Spec) Pipe() string { return s.file(pipeFile) }

// A Session is the pane's holder, as a source of bytes sees it.
type Session interface {
	// Record runs f under the session's lock, so f must not wait for the terminal.
	Record(f func(r *recorder.Recorder, now time.Time))
	// CatchUp takes in the hook's latest reports.
	CatchUp()
	Resize(cols, rows int)
}

// A Plan says how one command is to be tapped.
type Plan struct {
	token string
	// names are the programs that the command names. The hook checks its aliases and functions of these names.
	names []string
	// byLine is set when a line redirects the command, and the shell's own messages go round the
	// tap. compound is set if one of them might come among the output, where it can go unnoticed.
	byLine, compound bool
}

// PlanFor reports whether the command that has been offered to a shell can be tapped, and how.
func PlanFor(hook shell.Hook, kind shell.Kind, cmd shell.Command) (plan Plan, ok bool) {
	mode, text, offered := hook.Offered(cmd)
	plan = Plan{token: cmd.Token, byLine: kind.Traits().TapsByLine && !cmd.Marked}
	plan.compound = plan.byLine && strings.ContainsAny(text, ";&|(\n")
	// The text of ModeKeys is not known yet, and the user must not be asked to approve a redirecting line.
	if known := mode == shell.ModeRun || mode == shell.ModeConfirm && !plan.byLine; !offered || !known {
		return plan, false
	}
	plan.names, ok = Suitable(kind, text)
	return plan, ok
}

// TakeOver waits until the pane's last tap has passed to its standby copier, and reports whether it has.
// If not, the tap has hung up, and all that was printed there since is lost.
func TakeOver(spec Spec) bool {
	endHelper(spec.file("tap.sock"))
	for deadline := time.Now().Add(takeoverTimeout); time.Now().Before(deadline); time.Sleep(takeoverTimeout / 100) {
		if _, err := os.Stat(spec.file(requestsFile)); err != nil {
			return true
		}
	}
	_ = os.Remove(spec.file(requestsFile)) // or the hook would wait for an answer
	return false
}

// endHelper ends the process that an earlier release left on this socket. It is killed, since
// it would otherwise take its standby copier with it, and a running command's terminal too.
func endHelper(socket string) {
	if _, err := os.Stat(socket); err != nil {
		return
	}
	defer func() { _ = os.Remove(socket) }() // or the next holder tries it again
	conn, err := daemon.Dial(socket, takeoverTimeout)
	if err != nil {
		return
	}
	defer func() { _ = conn.Close() }() // the reply is what counts
	var reply struct{ Info struct{ Helper int } }
	_ = conn.SetDeadline(time.Now().Add(takeoverTimeout)) // this and the write fail only if the read does
	_, _ = conn.Write([]byte(`{"op":"info"}`))
	if json.NewDecoder(conn).Decode(&reply) != nil || reply.Info.Helper <= 0 {
		return
	}
	if helper, err := os.FindProcess(reply.Info.Helper); err == nil {
		_ = helper.Kill() // it may have ended just now
	}
}
