package decide

import (
	"strings"

	"termbridge/internal/core/terminal"
	"termbridge/internal/text/lazy"
)

// answerRemains matches what a line editor leaves of a terminal's answers, having taken the start of each for a key.
// Of the cursor's place in row 1 or 3, readline leaves only the R.
var answerRemains = lazy.MustCompile(` ((?:R|[\[?;]*[0-9][0-9;$]*[Rcnty]|\]?1?[01];rgb:[0-9a-f/]+\\?)+)$`)

// MayShowAnswer reports whether the prompt follows a command that asked the terminal something, and may not have read the answer.
func (o Observation) MayShowAnswer() bool {
	personTyped := o.Terminal.OwnsPTY && o.UserKeys != o.Ledger.Last.UserKeys
	return o.Shell.AtPrompt && o.Shell.Prompts > 0 && o.Shell.QueriedBefore == o.Shell.Prompts && !personTyped
}

// UnreadAnswer returns the text on a prompt's line if that is nothing but the remains of such an answer.
func (o Observation) UnreadAnswer(screen terminal.Screen) string {
	p := PromptOf(screen)
	found := answerRemains.FindStringSubmatch(p.Text)
	if found == nil {
		return ""
	}
	p.Text = strings.TrimSuffix(p.Text, found[1])
	if !o.Terminal.OwnsPTY && JudgeLine(p, o.Kind, o.KnownPrompt()) != Empty {
		return ""
	}
	return found[1]
}
