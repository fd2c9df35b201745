package keyboard

import (
	"errors"
	"fmt"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/rules"
)

// A Cause is why the keyboard would not type. Package session puts each into words.
type Cause string

// The causes.
const (
	Paused           Cause = "paused"
	InMode           Cause = "the user has put the terminal in a mode of its own"
	TurnTaken        Cause = "another call has the turn"
	NoPrompt         Cause = "no shell is at its prompt"
	FullScreen       Cause = "the alternate screen is showing"
	FarProgram       Cause = "a program has the far terminal"
	Moved            Cause = "the far shell is not the one that the agent expects"
	NotRemote        Cause = "the shell in front is local"
	UnresponsiveHook Cause = "the hook did not answer"

	Typing   Cause = "the line may hold the user's text"
	OwnText  Cause = "the line holds text that is not the user's"
	Approval Cause = "a command is waiting for approval"

	Denied       Cause = "a rule denies it"
	NotLast      Cause = "a line that needs approval has more keys after it"
	Unreviewable Cause = "it needs approval, and cannot be shown on the line"
	HoldsMask    Cause = "it holds the mask of a secret"

	NotShown   Cause = "the agent has not seen the user's job"
	Password   Cause = "the user's job is asking for a password"
	NotReading Cause = "the job is not reading"
	Withdrawn  Cause = "the job did not read the text, which was taken back"
	JobEnded   Cause = "the job has ended"
)

// A Refusal says that typing would have done harm, or was not allowed.
type Refusal struct {
	Cause Cause
	Seen  decide.Observation
	// Lines is how many lines of a text a job had already taken.
	Lines int
	// From and To name the two places of Moved.
	From, To string
	// Mode is the terminal's own account of InMode.
	Mode terminal.BusyError
	// Verdict is set if the rules refused, and Leftover if earlier pieces of the line are still on it.
	Verdict  rules.Verdict
	Leftover bool
}

func (r *Refusal) Error() string { return fmt.Sprintf("not typed: %s", r.Cause) }

func (t *Turn) refusal(cause Cause) *Refusal { return &Refusal{Cause: cause, Seen: t.Seen} }

func refusedFor(err error, cause Cause) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && r.Cause == cause
}

// Final reports whether the text itself is refused, so that trying again later will not help.
func (r *Refusal) Final() bool { return r.Verdict.Rule != "" || r.Cause == HoldsMask }
