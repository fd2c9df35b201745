package session

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-logfmt/logfmt"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/text/excerpt"
)

// ResultLimit is the most characters that a result holds.
const ResultLimit = 20_000

// The states that a result starts with.
const (
	Finished = ledger.Finished
	Running  = ledger.Running
	Waiting  = ledger.Waiting
	Idle     = ledger.Idle
	Busy     = ledger.Busy
	Rejected = ledger.Rejected
	Closed   = ledger.Closed
)

// A State is the first word of a result.
type State = ledger.State

// A Reason says what a session is Waiting for, or why it is Busy.
type Reason string

// The reasons.
const (
	ReasonInput      = Reason(decide.Input)
	ReasonPassword   = Reason(decide.Password)
	ReasonFullscreen = Reason(decide.Fullscreen)
	ReasonApproval   = Reason(decide.Approval)

	ReasonRunning Reason = "running"
	ReasonTyping  Reason = "typing"
	ReasonPaused  Reason = "paused"
	ReasonMoved   Reason = "moved"
)

// A Result is a status line, and the terminal's text.
type Result struct {
	State     State
	Reason    Reason
	Rule      string // that refused the command, or sent it for approval
	Program   string
	Exit      *int
	Took      time.Duration
	Session   string
	Host      string // the other machine that it ran on
	CommandID int
	Cwd       string
	Matched   bool
	Ran       string // what the user let run, if they edited the command
	// Lines is the length of a command's whole output. It is shown with a page, and left 0 elsewhere.
	Lines       int
	Cursor      string
	Highlighted string
	Selected    string
	Changed     string // the rows that Text holds, if it is only part of a screen
	Omitted     int
	Masked      int
	// Also is what has happened in the other sessions.
	Also string
	Hint string
	Text string
	// Elsewhere says where the user is, if that is not in this session. It is in Hint too.
	Elsewhere string
	// NotTyped is set when a call that types did not, whatever the state.
	NotTyped bool

	wholeScreen screenText // the whole screen, if one was read for this result
	unwatched   bool
	untimed     bool // the shell cannot tell how long the command took
	gaps        int  // lines of Text that stand for Omitted ones
}

// IsError reports whether the call failed to do what was asked.
func (r Result) IsError() bool { return r.State == Busy || r.State == Rejected || r.NotTyped }

// Status returns the status line, in logfmt.
func (r Result) Status() string {
	var exit, seconds string
	if r.Exit != nil {
		exit = strconv.Itoa(*r.Exit)
	}
	if r.Took > 0 || r.State == Finished && !r.untimed {
		seconds = strconv.FormatFloat(r.Took.Seconds(), 'f', 2, 64)
	}
	return logfmtLine(
		"state", r.State, "reason", r.Reason, "rule", r.Rule, "program", r.Program, "exit", exit, "matched", r.Matched, "seconds", seconds,
		"session", r.Session, "command_id", r.CommandID, "host", r.Host, "cwd", r.Cwd, "ran", r.Ran, "lines", r.Lines, "cursor", r.Cursor,
		"highlighted", r.Highlighted, "selected", r.Selected, "changed", r.Changed, "omitted", r.Omitted, "masked", r.Masked,
		"also", r.Also, "hint", r.Hint)
}

// logfmtLine takes keys and values in turn, and leaves out those whose value is zero.
func logfmtLine(pairs ...any) string {
	var set []any
	for pair := range slices.Chunk(pairs, 2) {
		if !reflect.ValueOf(pair[1]).IsZero() {
			set = append(set, pair...)
		}
	}
	line, _ := logfmt.MarshalKeyvals(set...) // it fails only for a bad key, and these are ours
	return string(line)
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
	r.Text, r.Omitted, r.gaps = e.Text, e.Omitted, e.Gaps
	r.Masked += e.Masked
}

func busy(reason Reason, format string, args ...any) Result {
	return Result{State: Busy, Reason: reason, Hint: fmt.Sprintf(format, args...)}
}
