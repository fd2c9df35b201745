package session

import (
	"errors"

	"termbridge/internal/core/keyboard"
	"termbridge/internal/guard/mask"
	"termbridge/internal/guard/rules"
)

// This file words what the user's rules and the masking have decided.

// whyRoom is how much of a verdict's reason a hint holds.
const whyRoom = 450

var errHoldsMask = errors.New("it holds " + mask.Placeholder + ", which stands for a secret that you were not shown, and would replace the real value; " +
	"change only the other lines, as with sed, or ask the user; to search for that text, write [m]asked")

// CheckMask refuses text that would put a mask in the place of the secret that it hid.
func (m *Manager) CheckMask(text string) error {
	if m.secrets.WritesBack(text) {
		return errHoldsMask
	}
	return nil
}

// refusedByRule words a Refusal that is Final.
func (c *call) refusedByRule(refusal *keyboard.Refusal) Result {
	r := Result{State: Rejected, Rule: refusal.Verdict.Rule, Cwd: refusal.Seen.Cwd()}
	why := c.m.Fit(refusal.Verdict.Why, whyRoom).Text
	switch refusal.Cause {
	case keyboard.HoldsMask:
		r.hint("Nothing was typed: %v.", errHoldsMask)
	case keyboard.Denied:
		r.hint("The user's rules forbid this: %s. Do not try it another way; if it is needed, ask them to run it.", why)
	case keyboard.NotLast:
		r.hint("Nothing was typed. It needs the user's approval: %s. Use run_command, or send one line at a time.", why)
	default:
		r.hint("Nothing was typed. It needs the user's approval: %s.", why)
	}
	if refusal.Leftover {
		r.hint("Its start is still on the line; clear that with send_control_character C.")
	}
	return r
}

// explainApproval tells the agent why a rule has sent its command to the user.
func (m *Manager) explainApproval(r *Result, v rules.Verdict) {
	if v.Action == rules.Ask && v.Rule != "" && (r.Reason == ReasonApproval || v.Rule == rules.Broken) {
		r.hint("The user's rules ask for approval: %s.", m.Fit(v.Why, whyRoom).Text)
	}
}

// describeHeld is for keys whose Enter has been left to the user.
func (c *call) describeHeld(r *Result) {
	r.State, r.Reason, r.Rule = Waiting, ReasonApproval, c.turn.Held.Rule
	r.Hint = "The text is typed. Ask the user to press Enter in the terminal."
	c.m.explainApproval(r, *c.turn.Held)
}
