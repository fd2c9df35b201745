package keyboard

import (
	"cmp"

	"termbridge/internal/core/ledger"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/rules"
	"termbridge/internal/shell"
)

// This file applies the user's rules. They are read anew for each line, so a change holds at once.

// judge gives the verdict on a whole command, and refuses one that is denied.
func (t *Turn) judge(line EmptyLine, offer Offer) (rules.Verdict, error) {
	if offer.Plumbing {
		return rules.Verdict{}, nil
	}
	if err := t.checkMask(offer.Command); err != nil {
		return rules.Verdict{}, err
	}
	v := rules.Load(t.opts.Rules).Judge(rules.Line{Text: offer.Command, Shell: line.kind, Cwd: cmp.Or(offer.Dir, t.localCwd())}, t.opts.Confirm)
	if v.Action == rules.Deny {
		return v, t.refuseByRule(Denied, v, offer.Tool, offer.Command)
	}
	return v, nil
}

// MayEnter reports whether the agent may press Enter on a line for this kind of shell, without the user.
func (k *Keyboard) MayEnter(kind shell.Kind, text string) bool {
	return !k.opts.Confirm && rules.Load(k.opts.Rules).Judge(rules.Line{Text: text, Shell: kind}, false).Action == rules.Allow
}

// localCwd is "" where the shell that would run a line is not the one whose folder we know.
func (t *Turn) localCwd() string {
	if !t.Seen.AtPrompt() {
		return ""
	}
	return t.Seen.Cwd()
}

// checkMask keeps the agent from writing what it was shown in place of a secret over the secret itself.
func (t *Turn) checkMask(text string) error {
	if t.opts.Masks.WritesBack(text) {
		return t.refusal(HoldsMask)
	}
	return nil
}

func (t *Turn) refuseByRule(cause Cause, v rules.Verdict, tool, text string) *Refusal {
	t.book.Log(withVerdict(audit.Entry{Cwd: t.Seen.Cwd(), Tool: tool, Text: text, State: string(ledger.Rejected)}, v))
	refusal := t.refusal(cause)
	refusal.Verdict = v
	return refusal
}

func withVerdict(e audit.Entry, v rules.Verdict) audit.Entry {
	if v.Rule != "" || v.Action != rules.Allow {
		e.Verdict, e.Rule = v.Action.String(), v.Rule
	}
	return e
}
