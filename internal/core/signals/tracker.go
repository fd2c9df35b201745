package signals

import (
	"cmp"
	"fmt"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/shell"
)

// longCommand is how long a command must take for its end to stay on the tab. The person may have looked away by then.
const longCommand = 5 * time.Second

// interruptedExit is a command's status after Ctrl-C, which is no failure.
const interruptedExit = 130

// A Notice is what a server knows and the session's own process does not. All of its text is masked.
type Notice struct {
	// Token names the agent's command, and Command is its text.
	Token   string `json:"token,omitempty"`
	Command string `json:"command,omitempty"`
	// Approval is set if it waits for the user's Enter. Without a Token, nothing will tell when they have pressed it.
	Approval bool `json:"approval,omitempty"`
	// Over is set once the server knows that it has ended, which the shell may never say of a command between marks.
	Over bool `json:"over,omitempty"`
	// Ask, if not nil, is all that the Notice says: the agent's message to the user, or "" to take that back.
	Ask *string `json:"ask,omitempty"`
}

// A Tracker decides one session's signals. It sends none until a server has given it a Notice.
type Tracker struct {
	command Notice
	// endedAt is the shell's count of prompts when the command was first seen to have ended.
	endedAt *uint64
	ask     string
	// ranSinceAsk is set if a command has been seen to run since the user was asked, and so ends the request by ending.
	ranSinceAsk bool
	// last is the shell's state at the last Step.
	last shell.State

	shown Signal
	// notification is a notification that is yet to be sent.
	notification string
}

// Note takes a server's Notice.
func (t *Tracker) Note(n Notice) {
	switch {
	case n.Ask != nil && *n.Ask != t.ask:
		t.ask, t.notification, t.ranSinceAsk = *n.Ask, *n.Ask, false
	case n.Over:
		t.command.Over = t.command.Over || n.Token == t.command.Token
	case n.Ask != nil, n.Token != "" && n.Token == t.command.Token:
	case n.Token == "":
		t.notification = approvalText(n)
	default:
		t.command, t.endedAt = n, nil
		if n.Approval {
			t.ask = "" // the agent has moved on
		}
	}
}

func approvalText(n Notice) string { return "Approve the agent's command: " + n.Command }

// Asking reports whether the agent's message to the user still stands.
func (t *Tracker) Asking() bool { return t.ask != "" }

// Following reports whether the agent's command is running, so that it may come to ask for a password.
func (t *Tracker) Following(state shell.State) bool {
	c := state.Command
	return t.command.Token != "" && !t.command.Over && c.Token == t.command.Token && c.Phase == shell.Running
}

// Step takes the session's state, and whether its job asks for a password. ok is false if there is nothing to send.
func (t *Tracker) Step(state shell.State, password bool) (u Update, ok bool) {
	prompts := state.Prompts - t.last.Prompts
	ranUnseen := prompts > 0 && state.Seq-t.last.Seq > prompts // it reported a start too
	if state.AtPrompt && (t.ranSinceAsk || ranUnseen) && t.notification == "" {
		t.ask = ""
	}
	t.ranSinceAsk, t.last = t.ask != "" && state.Prompts > 0 && !state.AtPrompt, state
	u.Signal = t.signal(state, password)
	calledAlready := t.shown.Kind == ansi.ProgramStatusKindQuestion && u.Kind == ansi.ProgramStatusKindAuth
	if t.notification != "" {
		u.Notification, u.Bell, t.notification = t.notification, t.notification == t.ask, ""
	} else if u.State == ansi.ProgramStateBlocked && u.Signal != t.shown && !calledAlready {
		u.Notification = u.Message
	}
	dropped := prompts > 0 && u.State == ansi.ProgramStateBlocked // by the terminal, at the new prompt
	ok, t.shown = u.Signal != t.shown || u.Notification != "" || dropped, u.Signal
	return u, ok
}

func (t *Tracker) signal(state shell.State, password bool) Signal {
	c := state.Command
	text := cmp.Or(t.command.Command, "a command")
	switch {
	case t.ask != "":
		return Signal{ansi.ProgramStateBlocked, ansi.ProgramStatusKindQuestion, t.ask}
	case t.command.Token == "", c.Token != t.command.Token, t.command.Over && !c.Phase.Done():
		return Signal{}
	case t.command.Approval && !c.Phase.Done() && c.Started.IsZero():
		return Signal{ansi.ProgramStateBlocked, ansi.ProgramStatusKindPermission, approvalText(t.command)}
	case !c.Phase.Done() && password:
		return Signal{ansi.ProgramStateBlocked, ansi.ProgramStatusKindAuth, "The agent's command asks for a password"}
	case !c.Phase.Done():
		return Signal{State: ansi.ProgramStateWorking, Message: text}
	}
	if t.endedAt == nil && state.AtPrompt {
		t.endedAt = &state.Prompts
	}
	movedOn := t.endedAt != nil && (*t.endedAt != state.Prompts || !state.AtPrompt)
	switch {
	case movedOn, c.Phase != shell.Ended, c.Took < longCommand, c.Exit == nil, *c.Exit == interruptedExit:
		return Signal{}
	case *c.Exit != 0:
		return Signal{State: ansi.ProgramStateError, Message: fmt.Sprintf("Exit %d: %s", *c.Exit, text)}
	}
	return Signal{State: ansi.ProgramStateDone, Message: text}
}
