package tools

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/files/textfile"
	"termbridge/internal/shell"
	"termbridge/internal/text/excerpt"
	"termbridge/internal/text/transcript"
	"termbridge/scripts/commands"
)

const (
	codeFailed   = "COMMAND_FAILED"
	codeNotFound = "COMMAND_NOT_FOUND"
	// outputRoom leaves the rest of a result for the other fields.
	outputRoom = 15_000
	// stderrTime bounds the look for errors in a file of any size.
	stderrTime = 2 * time.Second
)

type executeArgs struct {
	projectArgs
	waitArgs
	CommandKey string   `json:"commandKey"`
	Args       []string `json:"args"`
	Options    struct {
		Shell        string            `json:"shell"`
		ActivateVenv string            `json:"activateVenv"`
		VenvPath     string            `json:"venvPath"`
		Cwd          string            `json:"cwd"`
		Env          map[string]string `json:"env"`
		SplitStderr  bool              `json:"splitStderr"`
	} `json:"options"`
}

// An execution is executeCommand's result.
type execution struct {
	Stdout          string         `json:"stdout"`
	Stderr          string         `json:"stderr"`
	ExitCode        *int           `json:"exitCode,omitempty"`
	ResolvedCommand string         `json:"resolvedCommand"`
	ErrorCode       string         `json:"errorCode,omitempty"`
	Message         string         `json:"message,omitempty"`
	Suggestion      string         `json:"suggestion,omitempty"`
	State           session.State  `json:"state,omitempty"`
	Reason          session.Reason `json:"reason,omitempty"`
	Rule            string         `json:"rule,omitempty"`
	Program         string         `json:"program,omitempty"`
	Matched         bool           `json:"matched,omitempty"`
	Seconds         float64        `json:"seconds,omitempty"`
	Session         string         `json:"session,omitempty"`
	CommandID       int            `json:"command_id,omitempty"`
	Ran             string         `json:"ran,omitempty"`
	Omitted         int            `json:"omitted,omitempty"`
	Masked          int            `json:"masked,omitempty"`
	Also            string         `json:"also,omitempty"`
	Hint            string         `json:"hint,omitempty"`
}

func (r *registry) executeCommand() server.ServerTool {
	type property struct {
		Type        string   `json:"type"`
		Enum        []string `json:"enum,omitempty"`
		Description string   `json:"description,omitempty"`
	}
	return newTool("executeCommand",
		"Run a stored command, or the nearest project's install, run, test or build, in the live terminal. Options last for this command only.",
		runs, r.execute,
		projectOrDefault(), keyParam("commandKey"), argsParam(),
		mcp.WithObject("options", mcp.Properties(map[string]any{
			"shell":        property{Type: "string", Enum: []string{"auto", "cmd", "powershell", "bash"}},
			"activateVenv": property{Type: "string", Enum: []string{"auto", "on", "off"}},
			"venvPath":     property{Type: "string", Description: "The venv's folder"},
			"cwd":          property{Type: "string", Description: defaultFolder},
			"env":          property{Type: "object", Description: "Names to strings"},
			"splitStderr":  property{Type: "boolean", Description: "Else all text is in stdout"},
		})), timeoutParam(), untilParam(), tailParam(), sessionParam())
}

func (r *registry) execute(ctx context.Context, a executeArgs) (reply, error) {
	wait, err := a.wait()
	if err != nil {
		return reply{}, err
	}
	// A wrong key, folder or file is answered without opening a terminal or waiting for a turn.
	place, err := r.Sessions.Locate(ctx, a.Session)
	if err != nil {
		return r.notExecuted(err), nil
	}
	dir, err := a.dir(place)
	if err == nil {
		err = r.configFrom(dir).Check(a.project(), a.CommandKey, dir)
	}
	if err != nil {
		return r.notExecuted(err), nil
	}
	o := commands.Options{
		Shell: a.Options.Shell, ActivateVenv: a.Options.ActivateVenv, VenvPath: a.Options.VenvPath, Cwd: a.Options.Cwd, Env: a.Options.Env,
	}
	wait.Room, wait.JSON = outputRoom, true
	var plan commands.Plan
	result, err := r.Sessions.Run(ctx, session.Run{
		Session: a.Session, Wait: wait, Tool: "executeCommand", Group: groupProject,
		Compose: func(place session.Place) (shell.Wrapped, error) {
			dir, err := a.dir(place)
			if err != nil {
				return shell.Wrapped{}, err
			}
			if a.Options.SplitStderr {
				o.StderrFile = filepath.Join(place.Dir, terminal.StderrPrefix+strings.ToLower(rand.Text()[:6]))
			}
			plan, err = r.configFrom(dir).Plan(a.project(), a.CommandKey, a.Args, o, shell.Target{Kind: place.Kind, Cwd: place.Cwd})
			if err == nil && o.StderrFile != "" {
				err = startStderr(o.StderrFile)
			}
			return plan.Wrapped, err
		},
	})
	if err != nil {
		return r.notExecuted(err), nil
	}
	return reply{fitExecution(r.describeExecution(ctx, result, plan, o.StderrFile, wait.Extent)), result.IsError()}, nil
}

// dir returns the folder that the call means.
func (a executeArgs) dir(place session.Place) (string, error) {
	dir, err := home.Folder(place.Cwd, a.Options.Cwd)
	if err != nil {
		return "", fmt.Errorf("cwd: %w", err)
	}
	return dir, nil
}

// notExecuted keeps to JSON, which callers parse. As in smart-shell-mcp, an unknown key is an answer and no tool error.
func (r *registry) notExecuted(err error) reply {
	e := execution{ErrorCode: codeFailed, Message: r.echo(err.Error())}
	if errors.Is(err, commands.ErrNoCommand) {
		e.ErrorCode = codeNotFound
	}
	return reply{encode(e), e.ErrorCode == codeFailed}
}

func (r *registry) describeExecution(ctx context.Context, res session.Result, plan commands.Plan, stderrFile string, v session.Extent) execution {
	resolved := r.Sessions.Fit(plan.Resolved, echoRoom)
	e := execution{
		Stdout: res.Text, ExitCode: res.Exit, ResolvedCommand: resolved.Text,
		State: res.State, Reason: res.Reason, Rule: res.Rule, Program: res.Program, Matched: res.Matched,
		Seconds: float64(res.Took.Milliseconds()) / 1000, Session: res.Session, CommandID: res.CommandID, Ran: res.Ran,
		Also: res.Also, Omitted: res.Omitted, Masked: res.Masked + resolved.Masked, Hint: sentences(res.Hint, r.echo(plan.Note)),
	}
	if stderrFile != "" {
		r.collectStderr(ctx, &e, stderrFile, v)
	}
	switch {
	case res.IsError():
		e.ErrorCode, e.Message = codeFailed, "The command did not run; see hint."
	case res.State == session.Closed:
		e.ErrorCode, e.Message = codeFailed, "The session ended before the command did."
	case res.Exit != nil && *res.Exit != 0:
		s := plan.Suggest(*res.Exit, e.Stdout+"\n"+e.Stderr)
		e.ErrorCode, e.Suggestion = codeFailed, r.echo(s.Try)
		e.Message = r.echo(strings.TrimSpace(fmt.Sprintf("The command exited with %d. %s", *res.Exit, s.Why)))
	}
	return e
}

func startStderr(path string) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return fmt.Errorf("splitStderr: %w; call again without it", err)
	}
	return nil
}

// collectStderr reads what the command has sent to the file. The file stays if there is, or may be, more.
func (r *registry) collectStderr(ctx context.Context, e *execution, path string, v session.Extent) {
	cut, _ := textfile.Capped(path).Trim() // a file that cannot be cut is still read
	text, err := openStderr(path)
	if err != nil {
		e.Hint = sentences(e.Hint, fmt.Sprintf("stderr could not be read: %v.", err))
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stderrTime)
	defer cancel()
	v.Room = max(outputRoom-excerpt.Length(encode(e.Stdout)), outputRoom/8)
	stderr := r.Sessions.Excerpt(ctx, text, 0, v)
	text.Close()
	shown := r.Sessions.Fit(plain(stderr.Text), v.Room) // escapes may have hidden a secret
	e.Stderr, e.Masked, e.Omitted = shown.Text, e.Masked+stderr.Masked+shown.Masked, e.Omitted+stderr.Omitted
	switch {
	case cut:
		e.Hint = sentences(e.Hint, fmt.Sprintf("stderr passed its limit of %d MiB and lost its middle. The rest is in %s.", textfile.Cap>>20, path))
	case e.State == session.Running || e.State == session.Waiting || stderr.Omitted > 0:
		e.Hint = sentences(e.Hint, "All of stderr is in "+path+".")
	default:
		_ = os.Remove(path) // else it goes with the session's folder
	}
}

// openStderr returns the file as plain text or, if it is too large to hold, as it is.
func openStderr(path string) (*transcript.Text, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) { // the command may not have started
		return transcript.Of(""), nil
	}
	if err == nil && info.Size() > textfile.MaxSize {
		return transcript.OfFile(path)
	}
	data, err := textfile.Read(path)
	return transcript.Of(plain(string(data))), err
}

func plain(text string) string { return strings.ReplaceAll(ansi.Strip(text), "\r\n", "\n") }

// fitExecution encodes e. Its streams have been cut to fit, so if it is too long the other fields give way, the least useful first.
func fitExecution(e execution) string {
	for _, field := range []*string{&e.Suggestion, &e.ResolvedCommand, &e.Ran, &e.Message, &e.Hint} {
		if excerpt.Length(encode(e)) <= session.ResultLimit {
			break
		}
		*field = ""
	}
	return encode(e)
}
