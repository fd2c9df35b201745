package history

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/ledger"
	"termbridge/internal/shell"
)

// Nothing is printed around the user's commands, so in a terminal that gives us only its text they are
// found by their own text after a prompt. The search goes up from the newest, since the same command is often
// run again, and the terminal drops its oldest lines.

// A scrollback is a terminal's history and screen.
type scrollback struct {
	lines []string
	// end is the line of the prompt that is showing, or len(lines) if none is.
	end int
	// prompts are those that have been seen so far, the newest first.
	prompts []prompt
}

// A terminalSetup is the terminal that a text comes from. cols is 0 if its width is not known.
type terminalSetup struct {
	shell   shell.Kind
	cols    int
	entries []ledger.Entry
}

// cutFullCommand parts a command that exactly fills its last row from its output, which bash then starts as if the row had wrapped.
func (in terminalSetup) cutFullCommand(line string) (command, output string, ok bool) {
	endsInCommand := func(text string) bool {
		return slices.ContainsFunc(in.entries, func(e ledger.Entry) bool {
			before, found := strings.CutSuffix(text, e.Text)
			return found && e.Text != "" && before != "" && anyPrompt.FindString(text) == before
		})
	}
	for command := range rowEnds(line, in.cols) {
		if in.cols > 0 && ansi.StringWidth(command)%in.cols == 0 && endsInCommand(command) && !endsInCommand(line) {
			return command, line[len(command):], true
		}
	}
	return "", "", false
}

func newScrollback(lines []string, in terminalSetup, atPrompt bool) *scrollback {
	lines = splitJoinedPrompts(lines, in)
	s := &scrollback{lines: lines, end: len(lines)}
	if atPrompt && len(lines) > 0 {
		s.end--
		s.prompts = []prompt{emptyPrompt(lines[s.end])}
	}
	return s
}

// rowEnds yields the text on both sides of each place where a prompt may have started a row. A shell gets there from
// an unfinished line with spaces, if the row is not full, and a terminal then joins the two. The width may have changed since.
func rowEnds(line string, cols int) iter.Seq2[string, string] {
	return func(yield func(unfinished, rest string) bool) {
		const most = 8 // of each kind, since each costs a search for a prompt
		for n, rest := 0, line; n < most; n++ {
			at := strings.LastIndex(rest, "  ")
			if at+len("  ") < narrowest {
				break
			}
			if rest = strings.TrimRight(line[:at], " "); rest == "" || !yield(rest, line[at+len("  "):]) {
				return
			}
		}
		if cols == 0 || len(line) <= cols {
			return
		}
		last := (ansi.StringWidth(line) - 1) / cols
		for row := last; row > max(last-most, 0); row-- {
			if above := ansi.Truncate(line, row*cols, ""); !yield(strings.TrimRight(above, " "), strings.TrimPrefix(line, above)) {
				return
			}
		}
	}
}

// withoutMark drops the sign that zsh and fish put after an unfinished line. In bash it is the output's own.
func withoutMark(unfinished string, kind shell.Kind) string {
	if mark, size := utf8.DecodeLastRuneInString(unfinished); mark == '⏎' || kind != shell.Bash && (mark == '%' || mark == '#') {
		return unfinished[:len(unfinished)-size]
	}
	return unfinished
}

// splitJoinedPrompts gives a line of its own to each prompt that the terminal has joined to unfinished output.
func splitJoinedPrompts(lines []string, in terminalSetup) []string {
	if len(lines) == 0 {
		return nil
	}
	latest := latestPrompt(lines, in.cols)
	split := make([]string, 0, len(lines))
	for _, line := range lines {
		line = strings.TrimSuffix(line, "⏎") // tmux keeps the rows apart, and fish's mark on the first
		if !latest.mayBeIn(line) {
			split = append(split, line)
			continue
		}
		if command, output, ok := in.cutFullCommand(line); ok {
			split, line = append(split, command), output
		}
		for unfinished, rest := range rowEnds(line, in.cols) {
			output := withoutMark(unfinished, in.shell)
			p, known := latest.starts(rest)
			isAmount := known && len(rest) > len(p) && unicode.IsDigit(rune(rest[len(p)])) // as in a table's "$ 5"
			if known && !isAmount || output != unfinished && anyPrompt.MatchString(rest+" ") {
				split, line = append(split, output), rest
				break
			}
		}
		split = append(split, line)
	}
	return split
}

// latestPrompt returns the last prompt in a text that splitJoinedPrompts has yet to go through.
func latestPrompt(lines []string, cols int) prompt {
	last := lines[len(lines)-1]
	for _, rest := range rowEnds(last, cols) {
		if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, rest+" ") }) {
			return emptyPrompt(rest)
		}
	}
	if p := emptyPrompt(last); p.sign() != "" && !strings.Contains(last, "  ") {
		return p
	}
	for _, line := range slices.Backward(lines) {
		if start := anyPrompt.FindString(line + " "); start != "" && !strings.Contains(start, rightGap) {
			return prompt(start)
		}
	}
	return ""
}

// narrowest is the least width that a terminal is taken to have.
const narrowest = 40

// promptOf returns the prompt at the start of a line, and what was typed after it.
func (s *scrollback) promptOf(line string) (p prompt, typed string, ok bool) {
	for _, known := range s.prompts {
		if p, ok := known.starts(line); ok {
			return p, withoutRight(line)[min(len(p), len(withoutRight(line))):], true
		}
	}
	return "", "", false
}

// endsInPrompt reports whether the last line looks like a prompt, and not the one at which newest was entered.
func (s *scrollback) endsInPrompt(newest string) bool {
	if s.end == len(s.lines) || newest != "" && strings.HasSuffix(withoutRight(s.lines[s.end]), newest) {
		return false
	}
	return anyPrompt.MatchString(s.lines[s.end]+" ") || slices.ContainsFunc(s.lines[:s.end], func(line string) bool {
		return s.prompts[0].sign() != "" && strings.HasPrefix(line, strings.TrimSpace(string(s.prompts[0])))
	})
}

func (s *scrollback) learn(p prompt) {
	if !slices.Contains(s.prompts, p) {
		s.prompts = append(s.prompts, p)
	}
}

// An outputRange is the lines that a command printed.
type outputRange struct {
	from, to int
	// rest follows those lines, and has no newline.
	rest string
	// cut is set when the command's own line has gone, and the start of its output may have too.
	cut bool
}

// find returns the output of entries[n], among all of a session's entries.
func (s *scrollback) find(entries []ledger.Entry, n int) (outputRange, bool) {
	const mostMissing = 20 // each takes a search of all the text, and so many have scrolled away
	below, skipped, missing := s.end, false, 0
	for i := len(entries) - 1; i > n; i-- {
		typed, ok := s.locate(entries, i, below)
		if ok {
			below = typed.first
		} else if entries[i].User != nil && entries[i].User.Listed() {
			missing++
		}
		if missing > mostMissing {
			return outputRange{}, false
		}
		skipped = !ok && (skipped || entries[i].User != nil)
	}
	typed, ok := s.locate(entries, n, below)
	running := entries[n].User.Phase == shell.Running && n == len(entries)-1
	switch {
	case !ok && skipped:
		return outputRange{}, false
	case !ok:
		return s.withoutCommandLine(entries[n:], below)
	case skipped && slices.ContainsFunc(entries[:n], s.slice(typed.last+1, below).shows):
		return outputRange{}, false // the screen was wiped, and this is an earlier run
	case running:
		return outputRange{from: typed.last + 1, to: below}, true
	}
	at, from := typed.first, typed.last+1
	end := s.outputEnd(at, from, below, skipped)
	if end < 0 {
		return outputRange{}, false
	}
	p, _, _ := s.promptOf(s.lines[at])
	if rest := s.unfinished(end, p); p != "" && rest != "" {
		return outputRange{from: from, to: end, rest: rest}, true
	}
	return outputRange{from: from, to: max(from, end-s.upperLines())}, true
}

// locate returns the rows on which entries[i] was typed. If those are not recognised, the search may reach an earlier
// run of the same command. Such a match is refused when entries[i-1] and a later command both show below it.
func (s *scrollback) locate(entries []ledger.Entry, i, below int) (rows, bool) {
	typed, ok := s.entered(entries[i], below)
	if !ok || i == 0 {
		return typed, ok
	}
	rest := s.slice(typed.last+1, below)
	if previous, found := rest.entered(entries[i-1], rest.end); found && slices.ContainsFunc(rest.lines[previous.last+1:], s.hasCommand) {
		return rows{}, false
	}
	return typed, true
}

func (s *scrollback) slice(from, to int) *scrollback {
	return &scrollback{lines: s.lines[from:to], end: to - from, prompts: slices.Clip(s.prompts)}
}

func (s *scrollback) shows(e ledger.Entry) bool {
	_, ok := s.entered(e, s.end)
	return ok
}

func (s *scrollback) hasCommand(line string) bool {
	_, typed, ok := s.promptOf(line)
	return ok && typed != ""
}

// entered returns the rows on which an entry was typed, looking up from the line below.
func (s *scrollback) entered(e ledger.Entry, below int) (rows, bool) {
	if e.Agent != nil {
		if at, ok := s.aboveMark(e.Agent.Token, below); ok {
			return rows{at, at}, true
		}
		if e.Agent.Marked {
			return rows{}, false
		}
	}
	typed, ok := s.typedAt(e.Text, below)
	for retyped := 0; ok && e.User != nil && retyped < e.User.Retyped; retyped++ {
		if earlier, found := s.typedAt(e.Text, typed.first); found {
			typed = earlier
		}
	}
	return typed, ok
}

// aboveMark returns the line of the prompt above the start mark of one of the agent's commands.
func (s *scrollback) aboveMark(token string, below int) (int, bool) {
	const tallest = 200 // of a command's own lines
	for i := below - 1; i > 0; i-- {
		if m, ok := shell.ParseMark(s.lines[i]); !ok || m.End || m.Token != token {
			continue
		}
		for j := i - 1; j >= max(i-tallest, 0); j-- {
			if _, _, ok := s.promptOf(s.lines[j]); ok {
				return j, true
			}
		}
		return i - 1, true
	}
	return 0, false
}

// endsInText reports whether before is a known prompt that has no sign to end it, or no space after its sign.
func (s *scrollback) endsInText(before string) bool {
	before = strings.TrimSpace(before)
	return before != "" && slices.ContainsFunc(s.prompts, func(p prompt) bool {
		known := strings.TrimSpace(string(p))
		sameWordCount := len(strings.Fields(before)) == len(strings.Fields(known))
		return before == known || p.sign() == "" && sameWordCount && alike(before, known)
	})
}

// outputEnd returns where the output of the command on line at ends. Between it and the line below, there may be
// prompts at which nothing ran. Output may have lines that look like a prompt too, as yarn's has, so a short
// one ends it only if skipped is set: a command ran there whose text is not kept, or was not found.
// It returns -1 if the output cannot be told from that command's.
func (s *scrollback) outputEnd(at, from, below int, skipped bool) int {
	own, _, _ := s.promptOf(s.lines[at])
	end := below
	for i := from; i < below; i++ {
		if !own.isShort() && own.sign() != "" && strings.Contains(s.lines[i]+" ", string(own)) {
			return i // bash puts it after an unfinished line
		}
		p, typed, ok := s.promptOf(s.lines[i])
		givenUp := typed == "" || strings.HasSuffix(typed, "^C") || strings.HasSuffix(s.lines[at], typed) || strings.HasPrefix(typed, "!")
		if ok && (!p.isShort() || skipped || givenUp || strings.HasPrefix(typed, " ")) {
			end = i
			break
		}
	}
	if skipped && end == below {
		return -1
	}
	return end
}

// upperLines returns how many lines the prompt has above its last. Two runs of a command may end
// alike too, so the lines must be alike above every recent prompt.
func (s *scrollback) upperLines() int {
	const tallest, recent = 2, 12
	var prompts []int
	for i := len(s.lines) - 1; i >= 0 && len(prompts) < recent; i-- {
		if _, _, ok := s.promptOf(s.lines[i]); ok {
			prompts = append(prompts, i)
		}
	}
	if len(prompts) > 1 && !slices.ContainsFunc(prompts, func(i int) bool { return !s.isBelowHeading(i) }) {
		return tallest
	}
	for n := 1; n <= tallest && len(prompts) > 1; n++ {
		above := func(i int) string {
			if i < n {
				return ""
			}
			return s.lines[i-n]
		}
		if slices.ContainsFunc(prompts, func(i int) bool { return !alike(above(i), above(prompts[0])) }) {
			return n - 1
		}
		if n == tallest || above(prompts[0]) == "" {
			return n
		}
	}
	return 0
}

// isBelowHeading reports whether the prompt on line i is as starship and pure draw it: a blank line, a line
// that may change altogether with the folder, and then an arrow.
func (s *scrollback) isBelowHeading(i int) bool {
	return i >= 2 && s.lines[i-2] == "" && s.lines[i-1] != "" && strings.HasPrefix(s.lines[i], "❯")
}

// unfinished returns output without a final newline, after which bash has put the prompt on line end.
func (s *scrollback) unfinished(end int, p prompt) string {
	if end >= len(s.lines) {
		return ""
	}
	before, _, found := strings.Cut(s.lines[end]+" ", string(p))
	if !found || environment.MatchString(before) {
		return ""
	}
	return before
}

// withoutCommandLine returns what is left at the top of the output of a command whose own line has gone.
func (s *scrollback) withoutCommandLine(entries []ledger.Entry, below int) (outputRange, bool) {
	if entries[0].User.Phase == shell.Running && len(entries) == 1 {
		return outputRange{to: below, cut: true}, true
	}
	if below == s.end && len(entries) > 1 {
		return outputRange{}, false
	}
	for _, line := range s.lines[:below] {
		if _, _, ok := s.promptOf(line); ok {
			return outputRange{}, false // the text is older, or the command's line was not recognised
		}
	}
	hidden := len(entries) > 1 && entries[1].Text == ""
	return outputRange{to: below, cut: true}, below > 0 && !hidden
}

// last returns the last line on which something was typed at a prompt, for a shell that records nothing.
func (s *scrollback) last() (at int, ok bool) {
	for i := s.end - 1; i >= 0; i-- {
		_, typed, ok := s.promptOf(s.lines[i])
		if len(s.prompts) == 0 {
			start := anyPrompt.FindString(s.lines[i])
			typed, ok = s.lines[i][len(start):], start != ""
		}
		script := i > 0 && strings.HasPrefix(s.lines[i-1], "yarn run v") // yarn shows it behind "$ "
		if ok && strings.TrimSpace(typed) != "" && !strings.HasSuffix(typed, "^C") && !script {
			return i, true
		}
	}
	return 0, false
}

func (s *scrollback) text(f outputRange) string {
	var text strings.Builder
	for _, line := range s.lines[f.from:f.to] {
		text.WriteString(line + "\n")
	}
	return text.String() + f.rest
}
