package decide

import (
	"slices"
	"strings"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/lazy"
	"termbridge/internal/text/screen"
)

// This file tells a program's prompt from its output where the system does not show that it is reading:
// on macOS and Windows, and behind ssh. It goes by the line's looks, the tty's modes and the prompts seen before.

// A promptCertainty says how sure it is that a line is a prompt.
type promptCertainty int

const (
	noPrompt    promptCertainty = iota
	maybePrompt                 // it looks like a REPL's or asks yes or no, and nothing else says so
	newPrompt                   // it looks like one and a line editor has the tty, or it could be little else
	knownPrompt                 // the job has taken text at it before
)

var (
	// replPrompt matches ">>> ", "db=# ", "(Pdb) ", "In [2]: " and "... ", and not the head of a progress bar.
	replPrompt = lazy.MustCompile(`(?:(?:^|[^=-])[=-]?[>❯›»]|[^#\d][#$%]|^\(+[\w .-]+\)+|\[\d+\]:|^ *\.\.\.:?|:\d+\*) +$`)
	// barePrompt matches a line that is such a prompt and nothing else, which output hardly ever is.
	barePrompt = lazy.MustCompile(`^(?:>>>|(?:[a-z][\w.:()-]*| *\.\.\.| +-)>|\w+[=(-]\*?[>#]|\([A-Za-z]+\)|In \[\d+\]:| *\.\.\.:?|irb\S+\*) +$`)
	// questionPrompt matches "Name: ", "Sure? " and "Go on? [y/N] ".
	questionPrompt = lazy.MustCompile(`(?:[:?]|[:?].*[)\]]) +$`)
	// yesOrNo matches "Go on? [y/N] " and "Quit anyway? (y or n) ". With its answer piped in, a program goes on behind it.
	yesOrNo = lazy.MustCompile(`(?i)[\[(]y(?:es)?\]?(?:/| or )\[?no?\b[^ ]*[\])][?:]? *$`)
	// openQuestion matches the row of a wizard's question that is not yet answered, as Inquirer, prompts and Clack draw it.
	openQuestion = lazy.MustCompile(`^(?:\? |◆  )\S`)
	// boxedFinder matches fzf's prompt beside its count of matches, inside a border.
	boxedFinder = lazy.MustCompile(`│ +\d+/\d+ .*\n│ > |│ > .*\n│ +\d+/\d+ `)
	number      = lazy.MustCompile(`\d+`)
)

// UnfinishedLine returns the text before the cursor, with a space if there is one before the cursor.
func UnfinishedLine(s terminal.Screen) string {
	switch row := LastRow(s); {
	case !CursorAfterText(s) && s.Cursor != nil:
		return ""
	case s.Cursor == nil:
		return s.LastLine
	case s.Cursor.Column > screen.Width(row):
		return row + " "
	default:
		return row
	}
}

// showsMenu reports whether a screen has a selection, or ends in a wizard's question or, where styles cannot be seen, a dialog's box.
func showsMenu(s terminal.Screen) bool {
	const reach = 20 // the question and its options
	for _, row := range slices.Backward(s.Rows[max(len(s.Rows)-reach, 0):]) {
		if openQuestion.MatchString(row) {
			return true
		} else if strings.Trim(row, " │") == "" {
			break
		}
	}
	endsInBox := len(s.Rows) > 0 && strings.ContainsAny(s.Rows[len(s.Rows)-1], "┘╯") && s.Cursor == nil
	return s.Selected != "" || endsInBox
}

// plainlyAsks is for when the tty's modes do not tell a menu from what one has left behind, or from coloured output.
// Then the cursor must still be in it, or Clack's frame be open, or fzf's box be there. So too for a lone ">", which curl -v also prints.
func plainlyAsks(s terminal.Screen) bool {
	if row := LastRow(s); s.Cursor != nil && row != "" {
		return s.Selected != "" || openQuestion.MatchString(row) || UnfinishedLine(s) == "> "
	}
	open := len(s.Rows) > 0 && s.Rows[len(s.Rows)-1] == "└" || boxedFinder.MatchString(strings.Join(s.Rows, "\n"))
	return open && showsMenu(s)
}

// withoutNumbers makes "In [2]:" the same as "In [10]:".
func withoutNumbers(line string) string {
	return number.ReplaceAllString(strings.TrimRight(line, " "), "0")
}

// Job names the job in front, for as long as it runs.
func (o Observation) Job() ledger.JobID {
	id := ledger.JobID{PID: o.PID(), Prompts: o.Shell.Prompts}
	if o.InFarCommand() {
		id.FarCommand = o.Ledger.Last.ID
	}
	return id
}

// AsPrompt describes a line for the ledger, unless it looks like no prompt.
func (o Observation) AsPrompt(line string) (ledger.Prompt, bool) {
	text, spaced := withoutNumbers(line), line+" "
	isREPL := replPrompt.MatchString(spaced)
	isFarShell := o.Occupant != Program && shellSign.MatchString(line) // whose commands may well ask something
	p := ledger.Prompt{Digest: ledger.Digest(text), Length: len(text), Raw: o.Raw(), REPL: isREPL && !isFarShell}
	return p, isREPL || questionPrompt.MatchString(spaced)
}

// lastAnswered returns the prompt at which the job in front last took text.
func (o Observation) lastAnswered() (ledger.Prompt, bool) {
	if a := o.Ledger.Answered; a.Job == o.Job() && len(a.Prompts) > 0 {
		return a.Prompts[len(a.Prompts)-1], true
	}
	return ledger.Prompt{}, false
}

// inREPL reports whether the job has taken a statement at a REPL's prompt. Until one is back, it is at work.
func (o Observation) inREPL() bool {
	last, _ := o.lastAnswered()
	return last.REPL
}

// shellHasTTY reports whether a line editor's modes are the shell's own. It has them on the way to a prompt, and PowerShell all the time.
func (o Observation) shellHasTTY() bool {
	return o.Process.Reporter && len(o.Front.Job) == 1 && o.Front.Editing()
}

// takesKeys reports whether a local program takes single keys, as a menu or a line editor does.
func (o Observation) takesKeys() bool { return o.Raw() && o.Occupant == Program && !o.shellHasTTY() }

// mayRelay reports whether the tty passes every byte on. ssh and sudo set it so, and so do fzf and most menus written in Go or Rust.
func (o Observation) mayRelay() bool { return o.Raw() && o.Occupant == Remote }

// promptCertainty judges an unfinished line. readline and its kin give the tty back while a statement
// runs, so the same text under other modes is output.
func (o Observation) promptCertainty(line string) promptCertainty {
	last, answered := o.lastAnswered()
	text := withoutNumbers(line)
	isBack := func(p ledger.Prompt) bool {
		fits := len(text) == p.Length || len(text) > p.Length && o.Ledger.LineUnfinished // the agent has half typed a line
		return fits && p.Raw == o.Raw() && p.Digest == ledger.Digest(text[:p.Length])
	}
	// Within a REPL, "Result: " is more likely the start of an answer than a question.
	mayAsk := !answered || !last.REPL || strings.Contains(line, "?")
	asksInEditor := o.Front.Editing() && questionPrompt.MatchString(line) && mayAsk
	switch {
	case answered && slices.ContainsFunc(o.Ledger.Answered.Prompts, isBack):
		return knownPrompt
	case o.takesKeys() && (replPrompt.MatchString(line) || asksInEditor), o.mayRelay() && barePrompt.MatchString(line):
		return newPrompt
	case replPrompt.MatchString(line) && !answered && o.Occupant == Program && !o.shellHasTTY(), yesOrNo.MatchString(line):
		return maybePrompt
	}
	return noPrompt
}

// AtLinePrompt reports whether a job that works by lines shows a prompt with nothing typed at it.
func AtLinePrompt(o Observation, s terminal.Screen) bool {
	_, ok := o.AsPrompt(UnfinishedLine(s))
	_, answered := o.lastAnswered()
	halfTyped := answered && o.Ledger.LineUnfinished
	return ok && !halfTyped && WorksByLines(o, s)
}

// PromptIsKnown reports whether the job shows a prompt at which it has taken text before.
func PromptIsKnown(o Observation, s terminal.Screen) bool {
	return WorksByLines(o, s) && o.promptCertainty(UnfinishedLine(s)) == knownPrompt
}
