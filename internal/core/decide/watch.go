package decide

import (
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// A Display is what a job is showing. Two are equal when nothing has changed.
type Display struct {
	Digest uint32
	// Lines stands for all but the last line, so it changes with each new question.
	Lines           int
	CursorAfterText bool
	// Line is the unfinished last line, and Menu is set when a menu or a wizard's question shows.
	Line      string
	Menu      bool
	Alternate bool
	Repainted bool
	// PromptBack is set when a shell without the hook shows its prompt again, and EmptyPrompt if nothing is typed there.
	PromptBack, EmptyPrompt bool
	// FarPrompt is set when a shell behind ssh or the like is at an empty prompt.
	FarPrompt bool
	// Secret is Observation.AsksPassword.
	Secret bool
	// Matched is set when the text that the call waits for is there.
	Matched bool
}

func screenDisplay(o Observation, screen terminal.Screen) Display {
	farPrompt := o.AtFarPrompt(screen)
	if o.InFarCommand() && o.Ledger.Last.ScreenOnly {
		screen = InnerScreen(screen)
	}
	text := strings.Join(screen.Rows, "\n")
	return Display{
		FarPrompt: farPrompt && !o.Ledger.Last.Leaves,
		Digest:    crc32.ChecksumIEEE([]byte(text)),
		Lines:     int(crc32.ChecksumIEEE([]byte(strings.TrimSuffix(text, LastRow(screen))))),
		Line:      UnfinishedLine(screen), Menu: showsMenu(screen),
		CursorAfterText: CursorAfterText(screen), Alternate: screen.Alternate, Repainted: screen.Repainted, Secret: o.AsksPassword(screen),
	}
}

// awaitsPrompt reports whether a marked command's own shell may be showing its prompt, with the end mark lost.
func awaitsPrompt(o Observation, command ledger.Record) bool {
	return command.Marked && o.PID() == command.Shell && (o.Occupant == Unhooked || o.Occupant == Remote)
}

// DisplayNeedsScreen reports whether a command's own output is not enough for a Display.
func DisplayNeedsScreen(o Observation, command ledger.Record) bool {
	return command.ID == 0 || o.Raw() || o.Front.Modes == nil || awaitsPrompt(o, command)
}

// DisplayOf makes a Display of the screen.
func DisplayOf(o Observation, command ledger.Record, screen terminal.Screen) Display {
	v := screenDisplay(o, screen)
	if awaitsPrompt(o, command) {
		screen = InnerScreen(screen)
		// Behind ssh, the same prompt may be that of a shell which the command has started.
		v.PromptBack = o.PromptIsBack(screen) && (o.Occupant == Unhooked || o.interrupted(screen) && !o.Ledger.Far.Keys)
		v.EmptyPrompt = strings.TrimSpace(LastRow(screen)) == o.KnownPrompt()
	}
	return v
}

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
	// FarShell is Display.FarPrompt.
	FarShell bool
	// Question names the question that is being reported, so that the next wait does not end on it again.
	Question string
}

// A Watch is what one wait has seen of a job that has not ended.
type Watch struct {
	Began, Deadline time.Time
	// Until is set when the call waits for some text.
	Until bool
	// LastQuestion is the Question of the last result.
	LastQuestion string

	display  Display
	lastRead time.Time
	raw      bool
	rawSince time.Time
	still    time.Time // since when neither the display nor raw has changed
	need     Need
	since    time.Time // since when the need has held
	question string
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
		if *display != w.display || w.still.IsZero() {
			w.display, w.still = *display, now
		}
	}
	// The silence of one program says nothing of the next, nor of the shell that is taking the tty back.
	if o.Raw() != w.raw {
		w.raw, w.rawSince, w.still = o.Raw(), now, now
	}
	if need := needOf(o, command, w.display); need != w.need {
		w.need, w.since = need, now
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
	quiet, held := w.lastRead.Sub(w.still), now.Sub(w.since)
	question := fmt.Sprint(w.need, o.PID(), w.display.Lines)
	timeUp := !now.Before(w.Deadline)
	switch {
	case command.AwaitsApproval():
		return w.judgeApproval(o, now)
	case w.display.Matched:
		v.Action, v.Matched = Done, true
		return v
	case w.display.PromptBack && command.Length == nil && quiet >= PromptDelay:
		v.Action = AskStatus
		return v
	case o.ProgramStatus.Blocked() && w.need != "" && (held >= PromptDelay || timeUp): // it need not fall silent
		v.Question = fmt.Sprint("report", o.PID(), o.ProgramStatus.Question)
	case w.need == Fullscreen && (held >= redrawDelay || quiet >= PromptDelay):
		v.Question = fmt.Sprint(w.need, o.PID())
	case w.need != "" && (min(held, quiet) >= w.patience(o) || timeUp && question == w.LastQuestion):
		v.Question = question
	case w.need == "" && w.mayBeAsking(o, quiet):
		v.Question = fmt.Sprint("silence", w.display.Lines)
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

// patience is how long a need must hold. A server that takes single keys looks like a menu, so it gets time to print.
func (w Watch) patience(o Observation) time.Duration {
	if w.Until && o.Front.Input == tty.Polling && !w.display.CursorAfterText {
		return silenceLimit
	}
	return PromptDelay
}

// mayBeAsking is for where the system cannot tell that a job is reading.
func (w Watch) mayBeAsking(o Observation, quiet time.Duration) bool {
	if !o.InputUnknown() || w.display.PromptBack || o.ProgramStatus.Working() {
		return false
	}
	if o.inREPL() && !strings.Contains(w.display.Line, "?") && !w.display.Secret { // a statement may be silent for long, in mid-line too
		asks := LooksLikeQuestion(w.display.Line) && !strings.HasSuffix(strings.TrimSpace(w.display.Line), ".")
		return asks && quiet >= statementSilenceLimit
	}
	limit := silenceLimit
	if w.Until && !o.takesKeys() {
		limit = untilSilenceLimit
	} else if o.likeness(w.display.Line) == maybePrompt {
		limit = replSilenceLimit
	}
	return (w.display.CursorAfterText || o.takesKeys()) && quiet >= limit
}

// judgeApproval waits for the user's Enter for as long as the call may, unless nobody is there to press it.
func (w Watch) judgeApproval(o Observation, now time.Time) Verdict {
	v := Verdict{Activity: Activity{ledger.Waiting, Approval}, Question: string(Approval)}
	switch {
	case w.display.EmptyPrompt && w.lastRead.Sub(w.still) >= EchoLimit:
		// Without a hook, this is the only sign. The delay is for a command that has run, with its marks not yet read.
		v.Action = Declined
	case o.Unwatched && w.LastQuestion != v.Question && now.Sub(w.Began) >= redrawDelay:
		v.Action = Done
	}
	return v
}

func (w Watch) dueForRead(o Observation, command ledger.Record, now time.Time) bool {
	poll, gap := o.Terminal.Poll, quietReadGap
	switch {
	case command.AwaitsApproval():
		return command.Marked && now.Sub(w.lastRead) >= max(poll, PromptDelay)
	case !now.Before(w.Deadline):
		return true
	case w.Until, w.need != "" && w.question == "", w.display.PromptBack:
		gap = poll
	case o.Front.Input == tty.Working && !o.Raw():
		return false
	case w.question == "" && w.promptIsNear(o, now):
		gap = poll
	case w.need == "" && needOf(o, command, w.display) != "", o.Front.Modes != nil && poll < LookGap:
		gap = poll
	case w.lastRead.IsZero():
		return now.Sub(w.Began) >= PromptDelay
	}
	return now.Sub(w.lastRead) >= gap
}

// promptIsNear reports whether a job has just begun to take single keys, or shows what may be a prompt.
func (w Watch) promptIsNear(o Observation, now time.Time) bool {
	return o.takesKeys() && now.Sub(w.rawSince) < silenceLimit || o.likeness(w.display.Line) == maybePrompt
}

// Incomplete reports whether the shell wants more than it was given, so that the line must be cancelled.
func Incomplete(command ledger.Record) bool {
	return command.Phase == shell.Incomplete && command.Mode == shell.ModeRun
}
