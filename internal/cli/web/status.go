package web

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"termbridge/applescript"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
)

// The states that only the page has.
const (
	failed      ledger.State = "failed"
	stopped     ledger.State = "stopped"
	unreachable ledger.State = "unreachable"
	unknown     ledger.State = "unknown"
)

const awaitingApproval = "Waiting for your approval"

var cutShort = status{State: ledger.Closed, Label: "Ended with the session"}

// A status is a state in the words that the page shows.
type status struct {
	State ledger.State `json:"state"`
	Label string       `json:"label"`
	// Advice says what the user can do. What stands between backticks is a command.
	Advice string `json:"advice,omitempty"`
	// Urgent is set when the agent's work may be held up until the user acts.
	Urgent bool `json:"urgent,omitempty"`
}

// A statusJudge turns what is seen of one session into its status. Like the agent's wait, it reports a need for input
// only once that has lasted a moment, since a program that queries the terminal also reads it briefly.
type statusJudge struct {
	// where is how the user gets to the session's keyboard.
	where string

	shows   string    // the job and its screen
	still   time.Time // since when that has not changed
	need    decide.Need
	since   time.Time // since when the need has held
	waiting bool
}

// status takes each Inspection in turn. commands are the session's own.
func (j *statusJudge) status(s monitor.Inspection, commands []command, now time.Time) status {
	if shows := fmt.Sprint(s.Seen.PID(), s.Screen.Rows); shows != j.shows {
		j.shows, j.still = shows, now
	}
	if s.Need != j.need {
		j.need, j.since, j.waiting = s.Need, now, false
	}
	quiet := now.Sub(j.still)
	settled := now.Sub(j.since) >= decide.PromptDelay && (quiet >= decide.PromptDelay || s.Need == decide.Fullscreen)
	j.waiting = s.Need != "" && (j.waiting || settled)
	agentCommandOpen := s.Seen.Ledger.Last.Open()
	idle := s.State == ledger.Idle || s.Need != decide.Approval && !s.Seen.InFarCommand() && s.Seen.AtFarPrompt(s.Screen)
	var last status
	if len(commands) > 0 {
		last = commands[len(commands)-1].status
	}
	running := status{State: ledger.Running, Label: strings.TrimSpace("Running " + s.Program)}
	if s.Seen.InFarCommand() {
		running.Label = "Running" // the program in front is only the connection
	}
	switch {
	case idle && (last.State == failed || last.State == stopped):
		return last
	case idle:
		return status{State: ledger.Idle, Label: "Idle"}
	case s.Need == decide.Approval:
		return j.ask(awaitingApproval, "Press Enter to run the command, or Ctrl-C to decline it,", true)
	case j.waiting && s.Need == decide.Password:
		return j.ask("Waiting for a password", "Type it", true)
	case decide.OffersShortcuts(s.Screen) && !s.Screen.Alternate:
		return running
	case j.waiting && s.Need == decide.Fullscreen:
		return j.ask("Waiting for keys in "+cmp.Or(s.Program, "a full-screen program"), "You can use it", false)
	case j.waiting:
		return j.ask("Waiting for input", "You can answer "+cmp.Or(s.Program, "it"), agentCommandOpen)
	case s.Need == "" && !showsOnlyItsLine(commands, s.Screen) && decide.MayBeAsking(s.Seen, s.Screen, quiet):
		return j.ask("May be waiting for input", "It has fallen silent. If its last line is a question, you can answer", agentCommandOpen)
	}
	return running
}

// showsOnlyItsLine reports whether the screen ends in the running command's own text. That is no question,
// though it may end as one does, and iTerm2's text does not say that the cursor has left it.
func showsOnlyItsLine(commands []command, screen terminal.Screen) bool {
	n := len(commands)
	if n == 0 || !commands[n-1].Open {
		return false
	}
	text := lastText(plainLines(commands[n-1].Text))
	return text != "" && strings.HasSuffix(strings.TrimSpace(screen.LastLine), text)
}

func (j *statusJudge) ask(label, action string, urgent bool) status {
	return status{State: ledger.Waiting, Label: label, Advice: action + " " + j.where, Urgent: urgent}
}

func failure(exit int) status {
	return status{State: failed, Label: fmt.Sprintf("Failed, exit %d", exit)}
}

func endStatus(exit *int, byAgent bool) status {
	s := status{State: ledger.Closed, Label: "Ended"}
	switch {
	case byAgent:
		s.Label = "Closed by the agent"
	case exit != nil:
		s.Label = fmt.Sprintf("Ended, exit %d", *exit)
	}
	return s
}

func unreachableStatus(err error) status {
	s := status{State: unreachable, Label: "Not responding", Advice: forPerson(err)}
	if applescript.NotPermitted(err) {
		s.Label = "No permission"
	}
	return s
}

// forPerson rewords an error that was written for the agent.
func forPerson(err error) string {
	if applescript.NotPermitted(err) {
		return "macOS does not let this page read iTerm2. In System Settings > Privacy & Security > Automation, " +
			"turn on iTerm under the app in which you run termbridge watch. Then reload this page."
	}
	return strings.ReplaceAll(err.Error(), "ask the user to ", "")
}
