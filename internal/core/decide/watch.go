package decide

import (
	"fmt"
	"strings"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// An Action is what a wait does next.
type Action int

// The actions.
const (
	LookAgain Action = iota // after Verdict.After, or sooner if the shell reports
	Read                    // make a Display, and Step again with it
	AskStatus               // a marked command has ended without its mark
	Declined                // the user has cleared a marked command off the line
	Done
)

// A Verdict is what Step decided. Its Activity holds if the wait ends now.
type Verdict struct {
	Action Action
	After  time.Duration
	Activity
	Matched bool
	// Guess is set when only the job's silence and looks say that it may be asking something.
	Guess bool
	// InnerShell is set when the command has started a shell, which is at its prompt.
	InnerShell bool
	// FarShell is set when a shell behind ssh or the like is at an empty prompt.
	FarShell bool
	// Question identifies what the job is asking, so that the next wait does not end on it again.
	Question string
}

// A Watch is what one wait has seen of a job that has not ended.
type Watch struct {
	Began, Deadline time.Time
	// Until is set when the call waits for some text.
	Until bool
	// EndsAtFarPrompt is set when a greeted far shell at its prompt counts as idle, as a local one does.
	EndsAtFarPrompt bool
	// LastQuestion is the Question of the last result.
	LastQuestion string

	display    Display
	lastRead   time.Time
	raw        bool
	rawSince   time.Time
	stillSince time.Time // since when neither the display nor the tty's mode has changed
	need       Need
	needSince  time.Time // since when the need has held
	question   string
}

// FirstLook returns how long to wait before the first Step.
func FirstLook(command ledger.Record) time.Duration {
	if command.ID == 0 {
		return 0
	}
	return firstLook
}

// Step decides what a wait does after a look. command is zero if the job is not the agent's.
// display is nil unless the last Verdict was Read.
func (w Watch) Step(o Observation, command ledger.Record, display *Display, now time.Time) (Watch, Verdict) {
	timeUp := !now.Before(w.Deadline)
	if command.ID == 0 && o.Free() {
		return w, Verdict{Action: Done, Activity: Activity{State: ledger.Idle}}
	}
	if display == nil && w.dueForRead(o, command, now) {
		return w, Verdict{Action: Read}
	}
	if display != nil {
		w.lastRead = now
		if *display != w.display || w.stillSince.IsZero() {
			w.display, w.stillSince = *display, now
		}
	}
	// The silence of one program says nothing of the next, nor of the shell that is taking the tty back.
	if o.Raw() != w.raw {
		w.raw, w.rawSince, w.stillSince = o.Raw(), now, now
	}
	if need := needOf(o, command, w.display); need != w.need {
		w.need, w.needSince = need, now
	}
	v := w.judge(o, command, now)
	w.question = v.Question
	switch {
	case v.Action != LookAgain:
	case timeUp:
		v.Action = Done
	case w.Until:
		v.After = min(LookGap, max(o.Terminal.Poll, untilGap))
	default:
		v.After = LookGap
	}
	return w, v
}

func (w Watch) judge(o Observation, command ledger.Record, now time.Time) Verdict {
	v := Verdict{Activity: Activity{State: ledger.Running}, FarShell: w.display.FarPrompt}
	quiet, held := w.lastRead.Sub(w.stillSince), now.Sub(w.needSince)
	question := fmt.Sprint(w.need, o.PID(), w.display.AboveLastLine)
	timeUp := !now.Before(w.Deadline)
	_, greeted := o.FarShell()
	stillAsking := timeUp && question == w.LastQuestion
	switch {
	case command.AwaitsApproval():
		return w.judgeApproval(o, now)
	case w.display.Matched:
		v.Action, v.Matched = Done, true
		return v
	case w.EndsAtFarPrompt && command.ID == 0 && greeted && w.display.FarPrompt:
		return Verdict{Action: Done, Activity: Activity{State: ledger.Idle}}
	case w.display.PromptBack && command.Length == nil && quiet >= PromptDelay:
		v.Action = AskStatus
		return v
	case o.ProgramStatus.Blocked() && w.need != "" && (held >= PromptDelay || timeUp): // it need not fall silent
		v.Question = fmt.Sprint("report", o.PID(), o.ProgramStatus.Question)
	case w.need == Fullscreen && (held >= redrawDelay || quiet >= PromptDelay):
		v.Question = fmt.Sprint(w.need, o.PID())
	case w.need != "" && (min(held, quiet) >= w.needDelay(o) || stillAsking):
		v.Question = question
	case w.need == "" && w.mayBeAsking(o, quiet):
		v.Question = fmt.Sprint("silence", w.display.AboveLastLine)
		if v.Question != w.LastQuestion {
			v.Action, v.Guess = Done, true
		}
		return v
	default:
		return v
	}
	v.Activity, v.InnerShell = Activity{ledger.Waiting, w.need}, atInnerPrompt(o, command)
	// A full-screen program is still watched for the text that the call waits for, until it falls silent.
	drawing := w.Until && w.need == Fullscreen && quiet < untilSilenceLimit
	if v.Question != w.LastQuestion && !drawing {
		v.Action = Done
	}
	return v
}

// needDelay is how long a job must seem to want input before the wait ends. A dev server
// that takes single keys looks like a menu, so it gets time to print the awaited text.
func (w Watch) needDelay(o Observation) time.Duration {
	if w.Until && o.Front.Input == tty.Polling && !w.display.CursorAfterText {
		return silenceLimit
	}
	return PromptDelay
}

// mayBeAsking guesses from a job's silence and last line, where the system cannot tell that it is reading.
func (w Watch) mayBeAsking(o Observation, quiet time.Duration) bool {
	if !o.InputUnknown() || w.display.PromptBack || o.ProgramStatus.Working() {
		return false
	}
	if o.inREPL() && !strings.Contains(w.display.Line, "?") && !w.display.AsksPassword { // a statement may be silent for long, in mid-line too
		asks := LooksLikeQuestion(w.display.Line) && !strings.HasSuffix(strings.TrimSpace(w.display.Line), ".")
		return asks && quiet >= statementSilenceLimit
	}
	limit := silenceLimit
	if w.Until && !o.takesKeys() {
		limit = untilSilenceLimit
	} else if o.promptCertainty(w.display.Line) == maybePrompt {
		limit = replSilenceLimit
	}
	return (w.display.CursorAfterText || o.takesKeys()) && quiet >= limit
}

// judgeApproval waits for the user's Enter for as long as the call may, unless nobody is there to press it.
func (w Watch) judgeApproval(o Observation, now time.Time) Verdict {
	v := Verdict{Activity: Activity{ledger.Waiting, Approval}, Question: string(Approval)}
	switch {
	case w.display.EmptyPrompt && w.lastRead.Sub(w.stillSince) >= EchoLimit:
		// Without a hook, this is the only sign. The delay is for a command that has run, with its marks not yet read.
		v.Action = Declined
	case o.Unwatched && w.LastQuestion != v.Question && now.Sub(w.Began) >= redrawDelay:
		v.Action = Done
	}
	return v
}

// dueForRead reports whether to read the job's text now. A read of a pane may be an Apple Event,
// so it is frequent only while the result may end the wait.
func (w Watch) dueForRead(o Observation, command ledger.Record, now time.Time) bool {
	poll, gap := o.Terminal.Poll, quietReadGap
	unconfirmedNeed := w.need != "" && w.question == ""
	readsAreCheap := o.Front.Modes != nil && poll < LookGap
	switch {
	case command.AwaitsApproval():
		return command.Marked && now.Sub(w.lastRead) >= max(poll, PromptDelay)
	case !now.Before(w.Deadline):
		return true
	case w.Until, unconfirmedNeed, w.display.PromptBack:
		gap = poll
	case o.Front.Input == tty.Working && !o.Raw():
		return false
	case w.question == "" && w.promptIsNear(o, now):
		gap = poll
	case w.need == "" && needOf(o, command, w.display) != "", readsAreCheap:
		gap = poll
	case w.lastRead.IsZero():
		return now.Sub(w.Began) >= PromptDelay
	}
	return now.Sub(w.lastRead) >= gap
}

// promptIsNear reports whether a job has just begun to take single keys, or shows what may be a prompt.
func (w Watch) promptIsNear(o Observation, now time.Time) bool {
	return o.takesKeys() && now.Sub(w.rawSince) < silenceLimit || o.promptCertainty(w.display.Line) == maybePrompt
}

// Incomplete reports whether the shell wants more than it was given, so that the line must be cancelled.
func Incomplete(command ledger.Record) bool {
	return command.Phase == shell.Incomplete && command.Mode == shell.ModeRun
}
