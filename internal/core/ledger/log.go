package ledger

import (
	"time"

	"github.com/charmbracelet/log"

	"termbridge/internal/guard/audit"
	"termbridge/internal/shell"
)

// A State is what a session or a command is doing, as results and the log say it.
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

// State says how a command ended, or that it has not.
func (r Record) State() State {
	switch r.Phase {
	case shell.Ended:
		return Finished
	case shell.Dropped, shell.Refused:
		return Rejected
	case shell.Nested:
		return Idle
	}
	return Running
}

// Log adds an entry to the user's log. A log that cannot be written does not stop the work.
func (b *Book) Log(e audit.Entry) {
	e.Time, e.Session = time.Now(), b.session.ID
	if e.Text != "" {
		e.Text, _ = b.opts.Secrets.Masker().Command(e.Text)
	}
	if err := b.opts.Log.Append(e); err != nil {
		log.Warn("cannot write the log", "err", err)
	}
}

func (b *Book) logEnd(r Record) {
	if r.Mode == shell.ModeKeys {
		return // its keys were logged as they were typed
	}
	state := string(r.State())
	if r.State() != Finished {
		r.Exit = nil // it is the status of some other line
	}
	if ran := b.Edited(r); ran != "" {
		b.Log(audit.Entry{Tool: "edited by the user", Text: ran, Cwd: r.Cwd, State: state, Exit: r.Exit})
	}
	b.Log(audit.Entry{CommandID: r.ID, State: state, Exit: r.Exit, Seconds: r.Took.Seconds()})
}

// Edited returns what ran in place of a command that the user changed before approving it.
func (b *Book) Edited(r Record) string {
	if r.Mode != shell.ModeConfirm || r.Marked && !r.FarApproval || r.Keyed || r.Started.IsZero() {
		return ""
	}
	if ran := b.session.Hook.Ran(); Digest(ran) != r.Digest {
		return ran
	}
	return ""
}
