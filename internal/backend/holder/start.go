// Package holder is the background process that each session has, and the one protocol that it speaks on an
// owner-only socket. It runs the session's recorder. For a pty session it also owns the pty, and so keeps the
// shell alive. Servers (Client) and people (Viewer) come and go as its clients.
package holder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"termbridge/internal/backend/tap"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
)

// Command is the hidden command that must call Main with its arguments.
const Command = "holder"

// startTimeout covers a queue of other sessions that are starting on a busy machine.
const startTimeout = 20 * time.Second

var errSlowStart = errors.New("it took too long, as on a busy machine; list the sessions, and try again if it is not there")

// ErrTaken means a live session has that name.
var ErrTaken = errors.New("a session of that name is open")

// A Spec describes a session to start.
type Spec struct {
	Dirs home.Dirs `json:"dirs"`
	Name string    `json:"name"`
	// Numbered takes the first free one of Name, Name-2, Name-3...
	Numbered bool         `json:"numbered,omitempty"`
	Shell    string       `json:"shell"` // default: $SHELL, or else the login shell
	Cwd      string       `json:"cwd"`
	Size     ptyproc.Size `json:"size"` // default: 120x40
	// Settings are those of the starter's terminal, if the session is to have them.
	Settings *ptyproc.Settings `json:"settings,omitempty"`
	// ForAgent is set for the agent's session, whose shell is told nothing of its starter's terminal.
	ForAgent bool `json:"agents,omitempty"`
	// Owned is set when the starter's terminal is about to join as the Owner. If none does, the session ends.
	Owned bool `json:"owned,omitempty"`
	// Replaces is the shell whose place this one takes in its terminal, if it does.
	Replaces *shell.Start `json:"replaces,omitempty"`
	// NoStartupFiles starts the shell without its user's startup files.
	NoStartupFiles bool `json:"bare,omitempty"`
	// Notice becomes the session's Info.Notice.
	Notice string `json:"notice,omitempty"`
	// Idle is how long it lasts with no client, viewer or job. The default is a day.
	Idle time.Duration `json:"idle,omitempty"`
	// PaneDir is the session's folder if it is a pane that termbridge opened. Name is then unused.
	PaneDir string `json:"paneDir,omitempty"`
	// Pane, in place of all the above, describes a pane whose shell is running already.
	Pane *tap.Spec `json:"pane,omitempty"`

	Executable string   `json:"-"` // termbridge; default: this process's
	Env        []string `json:"-"` // default: this process's
}

// started is a holder's one message to its starter.
type started struct {
	Info  Info   `json:"info"`
	Taken bool   `json:"taken,omitempty"`
	Error string `json:"error,omitempty"`
}

// Start starts a session, which outlives this process.
func Start(ctx context.Context, spec Spec) (*Client, error) {
	if err := spec.complete(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errSlowStart)
	defer cancel()
	result, err := launch(ctx, spec)
	switch {
	case err != nil:
		return nil, fmt.Errorf("starting session %s: %w", spec.Name, err)
	case result.Taken:
		return nil, ErrTaken
	case result.Error != "":
		return nil, fmt.Errorf("starting session %s: %s", spec.Name, result.Error)
	}
	return &Client{info: result.Info, folder: folder(result.Info.Hook.Dir)}, nil
}

// complete checks the spec, and settles all that depends on the starter's working directory.
func (s *Spec) complete() (err error) {
	if err := CheckName(s.Name); err != nil {
		return err
	}
	if s.Env == nil {
		s.Env = os.Environ()
	}
	named := s.Shell != ""
	if s.Shell, err = findShell(s.Shell, s.Env); err != nil {
		return err
	}
	// A program that the user named, and that we do not know, may well start a shell that we do.
	if s.ForAgent && (!named || shell.Foreign(filepath.Base(s.Shell))) {
		var notice string
		s.Shell, notice = drivable(s.Shell)
		s.Notice = strings.TrimSpace(notice + " " + s.Notice)
	}
	if s.Cwd, err = filepath.Abs(s.Cwd); err != nil {
		return err
	}
	if info, err := os.Stat(s.Cwd); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder; start the session in one that exists", s.Cwd)
	}
	if s.Executable == "" {
		s.Executable, err = os.Executable()
	}
	return err
}

// launch runs a go-between that starts the holder and exits. The holder is then nobody's
// child: we need not reap it, and a client that kills its server's process tree misses it.
func launch(ctx context.Context, spec Spec) (result started, err error) {
	request, err := json.Marshal(spec)
	if err != nil {
		return result, err
	}
	command := Command
	if spec.Pane != nil {
		command = PaneCommand
	}
	cmd := exec.CommandContext(ctx, spec.Executable, command, "detach")
	cmd.Env, cmd.Stdin = spec.Env, bytes.NewReader(request)
	conceal(cmd)
	answer, err := cmd.StdoutPipe()
	if err != nil {
		return result, err
	}
	if err := cmd.Start(); err != nil {
		return result, fmt.Errorf("%w; if termbridge was moved or removed, restart it", err)
	}
	defer context.AfterFunc(ctx, func() { _ = answer.Close() })()
	err = json.NewDecoder(answer).Decode(&result)
	_ = cmd.Wait() // the answer, or the lack of one, says how it went
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	}
	return result, errors.New("its holder exited without a word; run termbridge doctor")
}

// Main is the holder process, or with any argument its go-between. It reads
// a Spec from standard input and answers on standard output.
func Main(command string, args []string) error {
	if len(args) > 0 {
		if err := respawn(command); err != nil {
			return json.NewEncoder(os.Stdout).Encode(started{Error: err.Error()})
		}
		return nil
	}
	stop := prepareProcess()
	s, err := openFrom(os.Stdin)
	if err != nil {
		return json.NewEncoder(os.Stdout).Encode(started{Taken: errors.Is(err, ErrTaken), Error: err.Error()})
	}
	_ = json.NewEncoder(os.Stdout).Encode(started{Info: s.info}) // if the starter gave up, the session is there for the next
	if s.pane != nil {
		s.pane.run(stop)
	} else {
		s.run(stop)
	}
	return nil
}

// prepareProcess readies this process to hold a session, and returns the signals that ask it to stop.
func prepareProcess() <-chan os.Signal {
	// There may be dozens of holders. All of one's work is under one lock, so more threads would only wake each other.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(50)
	return stopRequests()
}

// Held starts the line that Become prints, so that a startup file can tell it from an error message.
const Held = "held"

// Become makes this process the holder of a new session, which spares the two starts of
// termbridge that Start costs. It must run in the background. Once it has written Held and the session's
// name to standard output, it lets go of its terminal, and returns when the session has ended.
func Become(spec Spec) error {
	if err := spec.complete(); err != nil {
		return err
	}
	stop := prepareProcess()
	if err := leaveTerminal(); err != nil {
		return err
	}
	s, err := openSession(spec)
	if err != nil {
		return err
	}
	fmt.Println(Held, s.info.Name)
	dropStandardFiles()
	s.run(stop)
	return nil
}

func respawn(command string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, command)
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	return detach(cmd)
}

func openFrom(r io.Reader) (*session, error) {
	var spec Spec
	if err := json.NewDecoder(r).Decode(&spec); err != nil {
		return nil, fmt.Errorf("reading the session's description: %w", err)
	}
	if spec.Pane != nil {
		p, err := openPane(*spec.Pane, false)
		if err != nil {
			return nil, err
		}
		return p.session, nil
	}
	if err := CheckName(spec.Name); err != nil {
		return nil, err
	}
	spec.Env = os.Environ()
	return openSession(spec)
}
