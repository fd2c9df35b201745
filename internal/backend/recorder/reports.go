package recorder

import (
	"slices"
	"time"

	"termbridge/internal/shell"
)

// In a pane the hook reports to a file, so a report arrives before the terminal has drawn what was printed with it.
const (
	// markTimeout is the wait for a mark that is known to be on its way.
	markTimeout = 3 * time.Second
	// promptTimeout is the wait where there may be no end mark, only the next prompt.
	promptTimeout = 400 * time.Millisecond
	// maxHeld bounds the reports that are kept for marks which may never come.
	maxHeld = 64
)

// heldReports are those from the prompt that follows a command typed between marks. An old bash sends
// one, and so does the shell around a nested one. The marks were printed first, so they are applied first.
type heldReports struct {
	reports []shell.Report
	since   time.Time
	// started is set once the hook has reported the start of the line. A prompt before that is an earlier line's.
	started bool
	// before is set once they have been applied although no mark had shown. If one does after all, the state goes back there.
	before *shell.State
}

func (h *heldReports) waiting() bool { return len(h.reports) > 0 && h.before == nil }

// Report takes a report from a pane's report file, which says nothing of where the output is.
func (r *Recorder) Report(report shell.Report, now time.Time) {
	r.now = now
	h := &r.held
	lineStarts := !h.started && report.Event == shell.EventStart
	if h.before != nil && lineStarts {
		*h = heldReports{}
	}
	fromEarlierLine := lineStarts && r.state.Command.Phase == shell.Sent
	if h.waiting() && (fromEarlierLine || len(h.reports) == maxHeld) {
		r.releaseReports()
		*h = heldReports{}
	}
	h.started = h.started || report.Event == shell.EventStart
	isPrompt := report.Event == shell.EventPrompt || report.Event == shell.EventReady
	if r.awaitsMarks() && r.output.Marked && (isPrompt || len(h.reports) > 0) && len(h.reports) < maxHeld {
		if h.reports = append(h.reports, report); len(h.reports) == 1 {
			h.since = now
		}
	}
	if !h.waiting() {
		r.applyToState(report)
	}
}

func (r *Recorder) applyToState(report shell.Report) {
	r.dropRecordsAt(report)
	r.state.Apply(report, r.now)
	if o := r.output; o.done.IsZero() && r.state.Command.Phase.Done() {
		o.done = r.now
	}
}

// awaitsMarks reports whether only marks can tell how far the command is.
func (r *Recorder) awaitsMarks() bool {
	return (r.state.Command.Marked || r.output.unreported) && !r.state.Command.Phase.Done()
}

// releaseReports applies the held reports, without waiting any longer for a mark.
func (r *Recorder) releaseReports() {
	if h := &r.held; h.waiting() {
		h.before = new(r.state)
		for _, report := range h.reports {
			r.applyToState(report)
		}
	}
}

// applyMark takes one of the marks of a command that was typed between them. untimed says that it was not seen as it was printed.
func (r *Recorder) applyMark(mark shell.Mark, untimed bool) {
	if !r.awaitsMarks() || !mark.End && r.state.Command.Phase != shell.Sent {
		return
	}
	if h := &r.held; h.before != nil && len(h.reports) < maxHeld {
		h.before.Seq = r.state.Seq
		r.state, h.before, h.since = *h.before, nil, r.now
	}
	report := mark.Report()
	report.Untimed = untimed
	if r.applyToState(report); mark.End {
		r.releaseReports()
	}
}

// endTimeout is how long the end of a command that is done may take to show.
func (r *Recorder) endTimeout() time.Duration {
	if c := r.state.Command; !c.Marked && c.Phase != shell.Nested && r.state.Hook == r.output.hook {
		return markTimeout
	}
	return promptTimeout
}

// noteOuter remembers that this command's end mark is still to come.
func (r *Recorder) noteOuter() {
	const maxOuter = 8 // shells within shells
	r.outer = append(slices.Clone(r.outer[max(0, len(r.outer)+1-maxOuter):]), r.output.Token)
}

// A Checkpoint is all that a new Recorder needs to go on in a pane, beside the reports that came after it.
type Checkpoint struct {
	Shell shell.State `json:"shell"`
	// Submitted, Hook and Prompts are from when the command was submitted.
	Submitted time.Time `json:"submitted,omitzero"`
	Hook      string    `json:"hook,omitempty"`
	Prompts   uint64    `json:"prompts,omitempty"`
}

// Checkpoint returns the present one. ok is false while it would leave out reports that are held back.
func (r *Recorder) Checkpoint() (c Checkpoint, ok bool) {
	o := r.output
	return Checkpoint{Shell: r.state, Submitted: o.submitted, Hook: o.hook, Prompts: o.prompts}, !r.held.waiting()
}

// Restore goes on from an earlier Recorder's Checkpoint. Unless the command's transcript is
// complete, the rest is read from the pane. lost says that some of it will not be there.
func (r *Recorder) Restore(c Checkpoint, complete, lost bool, now time.Time) {
	r.now, r.state = now, c.Shell
	r.forgetFar()
	r.output = &output{Command: c.Shell.Command.Command, submitted: c.Submitted, hook: c.Hook, prompts: c.Prompts, complete: true}
	if complete || r.output.ID == 0 {
		return
	}
	if r.continueFromText(); lost {
		r.openTranscript().MarkLost()
	}
}

// ReportsLost says that the report file was missing for a while. If the command has ended meanwhile, its end mark tells how.
func (r *Recorder) ReportsLost(now time.Time) {
	r.now, r.output.unreported = now, true
	if s := r.output.stream; s != nil && s.end != nil {
		r.applyMark(*s.end, true)
	}
}
