package session

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/excerpt"
)

// ResultLimit is the most characters that a result holds.
const ResultLimit = 20_000

// A State is the first word of a result.
type State string

// The states.
const (
	Finished State = "finished"
	Running  State = "running"
	Waiting  State = "waiting"
	Idle     State = "idle"
	Busy     State = "busy"
	Rejected State = "rejected"
	Closed   State = "closed"
)

// A Reason says what a session is Waiting for, or why it is Busy.
type Reason string

// The reasons.
const (
	ReasonInput      Reason = "input"
	ReasonPassword   Reason = "password"
	ReasonFullscreen Reason = "fullscreen"
	ReasonApproval   Reason = "approval"
	ReasonRunning    Reason = "running"
	ReasonTyping     Reason = "typing"
	ReasonPaused     Reason = "paused"
	ReasonMoved      Reason = "moved"
)

// A Result is a status line, and the terminal's text.
type Result struct {
	State     State
	Reason    Reason
	Program   string
	Exit      *int
	Took      time.Duration
	Session   string
	CommandID int
	Cwd       string
	Matched   bool
	Ran       string // what the user let run, if they edited the command
	// Lines is the length of a command's whole output. It is shown with a page, and left 0 elsewhere.
	Lines       int
	Cursor      string
	Highlighted string
	Omitted     int
	Masked      int
	Hint        string
	Text        string
	// NotTyped is set when a call that types did not, whatever the state.
	NotTyped bool

	unwatched bool
}

// IsError reports whether the call failed to do what was asked.
func (r Result) IsError() bool { return r.State == Busy || r.State == Rejected || r.NotTyped }

// Status returns the status line, in logfmt.
func (r Result) Status() string {
	var f fields
	f.add("state", string(r.State))
	f.add("reason", string(r.Reason))
	f.add("program", r.Program)
	if r.Exit != nil {
		f.add("exit", strconv.Itoa(*r.Exit))
	}
	f.flag("matched", r.Matched)
	if r.Took > 0 || r.State == Finished {
		f.add("seconds", strconv.FormatFloat(r.Took.Seconds(), 'f', 2, 64))
	}
	f.add("session", r.Session)
	f.count("command_id", r.CommandID)
	f.add("cwd", r.Cwd)
	f.add("ran", r.Ran)
	f.count("lines", r.Lines)
	f.add("cursor", r.Cursor)
	f.add("highlighted", r.Highlighted)
	f.count("omitted", r.Omitted)
	f.count("masked", r.Masked)
	f.add("hint", r.Hint)
	return f.String()
}

func (r Result) String() string {
	if r.Text == "" {
		return r.Status()
	}
	return r.Status() + "\n" + r.Text
}

func (r *Result) hint(format string, args ...any) {
	r.Hint = strings.TrimSpace(r.Hint + " " + fmt.Sprintf(format, args...))
}

// hintRoom is kept for the fields and hints that are added after the text is cut.
const hintRoom = 600

// room returns how much text fits under the status line.
func (r *Result) room() int { return max(ResultLimit-len(r.Status())-hintRoom, hintRoom) }

func (r *Result) show(e excerpt.Excerpt) {
	r.Text, r.Omitted = e.Text, e.Omitted
	r.Masked += e.Masked
}

// A refusal carries a Result up through functions that return errors.
type refusal struct{ Result }

func (r *refusal) Error() string { return r.String() }

func busy(reason Reason, program, format string, args ...any) *refusal {
	return &refusal{Result{State: Busy, Reason: reason, Program: program, Hint: fmt.Sprintf(format, args...)}}
}

func asRefusal(err error) (Result, bool) {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.Result, true
	}
	return Result{}, false
}
