// Package tap gets every byte of a command's output from a shell that is already running.
//
// Each pane has one helper process. For the length of an agent's command, the shell's hook
// points stdout and stderr at a second pty, the tap. The helper copies that to the pane's own
// tty, and renders it into the command's transcript as a pty session does. Stdin, the
// controlling terminal and job control stay as they are, and programs still see a terminal.
//
// A terminal that can give a pane's raw bytes sends them to the helper's pipe instead,
// and the shell is left alone.
//
// A server talks to the helper through a Client, and the hook through two FIFOs (hook.go).
package tap

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"termbridge/internal/shell"
	"termbridge/internal/sys/daemon"
)

// Command is the hidden command that must call Main with its arguments.
const Command = "tap"

const (
	// startTimeout covers two starts of termbridge on a busy machine.
	startTimeout = 10 * time.Second
	// replyTimeout is far more than a helper needs, as it answers even while the terminal is stalled.
	replyTimeout = 5 * time.Second
	// takeoverTimeout is how long the understudy gets to notice that the helper has gone.
	takeoverTimeout = time.Second
	// doubtTimeout keeps a helper that is stopped from holding up an interrupt.
	doubtTimeout = 200 * time.Millisecond
)

// The helper's files in a pane's folder.
const (
	socketFile   = "tap.sock"
	pipeFile     = "tap.pipe"
	requestsFile = "tap.requests"
	repliesFile  = "tap.replies"
)

// ErrGone means that the pane has no helper.
var ErrGone = errors.New("the pane's helper is not running")

// A Spec describes the pane that a helper serves.
type Spec struct {
	Dir string `json:"dir"`
	// TTY is the terminal that the pane's shell prints to.
	TTY string `json:"tty"`
	// PID is the pane's first process. The helper ends when that does.
	PID int `json:"pid"`
}

// A Plan tells the helper of the next command.
type Plan struct {
	shell.Command
	// Piped says that the terminal is writing to the pipe, or is about to.
	Piped bool `json:"piped,omitempty"`
	// Redirect asks the hook to point the shell at the tap. Otherwise the command is
	// recorded only if its marks come through the pipe, or through a program that is tapped.
	Redirect bool `json:"redirect,omitempty"`
	// Names are the programs that the command names. The hook checks its aliases and functions of these names.
	Names []string `json:"names,omitempty"`
	// ByLine is set when a line redirects the command, and the shell's own messages go round the
	// tap. Doubted is set if one of them might come among the output, where it can go unnoticed.
	ByLine  bool `json:"byLine,omitempty"`
	Doubted bool `json:"doubted,omitempty"`
}

// Info describes a running helper.
type Info struct {
	Spec
	Understudy int    `json:"understudy"`
	Helper     int    `json:"helper"`
	Device     string `json:"device"` // the tap
	// Piped is set while the terminal is writing to the pipe.
	Piped bool `json:"piped,omitempty"`
	// NoticesBypass is set once a write to /dev/tty has been seen to show.
	NoticesBypass bool `json:"noticesBypass,omitempty"`
}

// Output is how far a command has been recorded.
type Output struct {
	// Begun is set once its bytes are known to come this way, and Complete after the last of them.
	Begun    bool `json:"begun,omitempty"`
	Complete bool `json:"complete,omitempty"`
	// Settled and Live are as in terminal.Live.
	Settled int64  `json:"settled,omitempty"`
	Live    string `json:"live,omitempty"`
	// Bytes counts what has been recorded, and Quiet is the time since the last of it.
	Bytes int64         `json:"bytes,omitempty"`
	Quiet time.Duration `json:"quiet,omitempty"`
	// Bypassed is set while the pane may show text that the tap has not seen, and that Amend could add.
	Bypassed bool `json:"bypassed,omitempty"`
	// Missed is set when something is known to have been written round the tap, and no Amend has accounted for it.
	// While the command runs, it is set only if none still can.
	Missed bool `json:"missed,omitempty"`
	// These are as in terminal.Screen, while the command runs.
	Repainted bool `json:"repainted,omitempty"`
	AppCursor bool `json:"appCursor,omitempty"`
}

// A Sighting is a command's text as read from the pane.
type Sighting struct {
	Text string `json:"text"`
	// Whole is set if it begins at the start mark. Otherwise it begins at the pane's oldest line.
	Whole bool `json:"whole,omitempty"`
	// Bytes is from the Output just before the read. If more has come since, the Sighting is ignored.
	Bytes int64 `json:"bytes,omitempty"`
	// Tentative text is shown only until the command prints more, since it may be type-ahead.
	Tentative bool `json:"tentative,omitempty"`
}

// A helper outlives the server that started it, so requests and replies may only gain fields.
type request struct {
	Op       string    `json:"op"`
	Token    string    `json:"token,omitempty"`
	Plan     *Plan     `json:"plan,omitempty"`
	Sighting *Sighting `json:"sighting,omitempty"`
	AtPrompt bool      `json:"atPrompt,omitempty"`
}

type reply struct {
	Info   Info   `json:"info,omitzero"`
	Output Output `json:"output,omitzero"`
	Error  string `json:"error,omitempty"`
}

const (
	opInfo   = "info"
	opExpect = "expect"
	opOutput = "output"
	opFinish = "finish"
	opAmend  = "amend"
	opDoubt  = "doubt"
	opQuit   = "quit"
)

// A Client talks to the helper of the pane whose folder it names.
type Client string

func (c Client) file(name string) string { return filepath.Join(string(c), name) }

// Pipe returns the FIFO to which a terminal may write the pane's raw bytes.
func (c Client) Pipe() string { return c.file(pipeFile) }

// Start starts a helper, which outlives this process. The pane must have none.
func Start(ctx context.Context, executable string, spec Spec) (Info, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	text, err := json.Marshal(spec)
	if err != nil {
		return Info{}, err
	}
	cmd := exec.CommandContext(ctx, executable, Command, "detach")
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(text), startTimeout
	answer, err := cmd.Output()
	var started reply
	if err == nil {
		err = json.Unmarshal(answer, &started)
	}
	if err == nil && started.Error != "" {
		err = errors.New(started.Error)
	}
	if err != nil {
		return Info{}, fmt.Errorf("starting the pane's helper: %w", err)
	}
	return started.Info, nil
}

// Info describes the helper.
func (c Client) Info() (Info, error) {
	r, err := c.call(request{Op: opInfo})
	return r.Info, err
}

// Expect ends any recording under way, and prepares the next.
func (c Client) Expect(plan Plan) error {
	_, err := c.call(request{Op: opExpect, Plan: &plan})
	return err
}

// Output brings the transcript of the command with this token up to date.
func (c Client) Output(token string) (Output, error) {
	r, err := c.call(request{Op: opOutput, Token: token})
	return r.Output, err
}

// Finish ends the recording of a command whose end the helper did not see.
// atPrompt says that an unfinished last line is a prompt, and not output.
func (c Client) Finish(token string, atPrompt bool) (Output, error) {
	r, err := c.call(request{Op: opFinish, Token: token, AtPrompt: atPrompt})
	return r.Output, err
}

// Amend adds to the transcript what the pane shows and the tap missed.
func (c Client) Amend(token string, seen Sighting) (Output, error) {
	r, err := c.call(request{Op: opAmend, Token: token, Sighting: &seen})
	return r.Output, err
}

// Doubt says that text is about to reach the pane behind the tap's back, as the tty's echo does.
func (c Client) Doubt() error {
	_, err := c.call(request{Op: opDoubt})
	return err
}

// HungUp reports, of a helper that has gone, whether nothing took over the copying. All that was
// printed to the tap since then is lost. Whoever ends in good order removes the hook's FIFO.
func (c Client) HungUp() bool {
	for deadline := time.Now().Add(takeoverTimeout); time.Now().Before(deadline); time.Sleep(takeoverTimeout / 100) {
		if _, err := os.Stat(c.file(requestsFile)); err != nil {
			return false
		}
	}
	return true
}

// Quit ends the helper, and returns once it has let go of its files.
func (c Client) Quit() {
	_, _ = c.call(request{Op: opQuit}) // it answers by exiting
}

func (c Client) call(req request) (r reply, err error) {
	conn, err := daemon.Dial(c.file(socketFile), replyTimeout)
	if err != nil {
		return r, ErrGone
	}
	defer func() { _ = conn.Close() }() // the reply is what counts
	timeout := replyTimeout
	if req.Op == opDoubt {
		timeout = doubtTimeout
	}
	err = conn.SetDeadline(time.Now().Add(timeout))
	if err == nil {
		err = json.NewEncoder(conn).Encode(req)
	}
	if err == nil {
		err = json.NewDecoder(conn).Decode(&r)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return r, errors.New("the pane's helper does not answer; ask the user to end the process `termbridge tap`, which does the pane no harm")
	case err != nil:
		return r, ErrGone
	case r.Error != "":
		return r, errors.New(r.Error)
	}
	return r, nil
}
