// Package rules decides whether a command line runs, waits for the user's Enter, or is refused.
//
// A line is read in its shell's syntax into simple commands, and each is matched against the user's
// rules. What a command would run in turn, as sudo and sh -c do, is judged too. Doubt counts against
// the line: an allow rule holds only where all of it is understood, and where an ask or a deny rule
// might apply, the user is asked. This guards against accidents, and is no sandbox.
package rules

import (
	"cmp"
	"strings"

	"termbridge/internal/shell"
)

// An Action is what happens to a line. Later ones are stricter.
type Action int

// The actions.
const (
	Allow Action = iota
	Ask
	Deny
)

func (a Action) String() string { return [...]string{"allow", "ask", "deny"}[a] }

// These stand in Verdict.Rule where no rule of the file decided.
const (
	Broken      = "rules.json is broken"
	ruleUnclear = "cannot be judged"
)

// A Line is text that a shell is about to run.
type Line struct {
	Text string
	// Shell is whose syntax Text is in. If it is not known, Text is read as bash and no allow rule holds.
	Shell shell.Kind
	// Cwd is the shell's folder, if it is known.
	Cwd string
	// Typed is set for text that went key by key to a prompt, which expands history as it would for a person.
	Typed bool
	// Unknown, if set, says why the prompt may hold something other than Text.
	Unknown string
	// MayBeText is set if a program other than a shell may be the reader. Then only a rule that plainly matches counts.
	MayBeText bool
}

// A Verdict is the strictest that any command of a line got.
type Verdict struct {
	Action Action
	// Rule is the rule that decided, or "" if none did.
	Rule string
	// Why explains the verdict, as a clause in lower case.
	Why string
}

// A Set is the rules at one moment. The zero value has the built-in rules alone.
type Set struct {
	allow  []rule
	strict []rule // ask and deny
	broken error
	home   string
}

// Err says what is wrong with the file, if anything. Every line is then asked.
func (s *Set) Err() error { return s.broken }

// Judge gives the verdict on a line. With confirm, what no rule allows is asked.
func (s *Set) Judge(line Line, confirm bool) Verdict {
	if s.broken != nil {
		return Verdict{Ask, Broken, "every command is asked until this is mended: " + s.broken.Error()}
	}
	j := &judge{Set: s}
	j.line(line)
	switch {
	case j.matched.Action != Allow:
		return j.matched
	case line.MayBeText:
		return Verdict{Action: Allow, Why: "no rule plainly matches it"}
	case j.possible.Action != Allow:
		return j.possible
	case j.unclear != "" && len(s.strict) > 0:
		return Verdict{Ask, ruleUnclear, j.unclear}
	}
	obstacle := cmp.Or(j.unclear, j.caveat)
	if obstacle == "" && len(j.allowedBy) > 0 {
		return Verdict{Allow, j.allowedBy[0], `every command in it is allowed, by "` + strings.Join(j.allowedBy, `", "`) + `"`}
	}
	why := cmp.Or(obstacle, "it holds no command")
	if confirm {
		return Verdict{Action: Ask, Why: why}
	}
	return Verdict{Action: Allow, Why: why}
}
