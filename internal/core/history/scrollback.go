package history

import (
	"regexp"
	"slices"
	"strings"

	"termbridge/internal/core/ledger"
	"termbridge/internal/shell"
)

// Nothing is printed around the user's commands, so in a terminal that gives us only its text they are
// found by their own text behind a prompt. The search goes up from the newest, since the same command is often
// run again, and the terminal drops its oldest lines.

// A scrollback is a terminal's history and screen.
type scrollback struct {
	lines []string
	// end is the line of the prompt that is showing, or len(lines) if none is.
	end int
	// prompts are those that have been seen so far, the newest first.
	prompts []prompt
}

func newScrollback(lines []string, atPrompt bool) *scrollback {
	lines = splitFilled(lines)
	s := &scrollback{lines: lines, end: len(lines)}
	if atPrompt && len(lines) > 0 {
		s.end--
		s.prompts = []prompt{emptyPrompt(lines[s.end])}
	}
	return s
}

// filled matches how zsh and fish get to a new row behind an unfinished line: a mark, then spaces until the row wraps.
var filled = regexp.MustCompile(`\S([%#⏎] {2,})\S`)

// splitFilled gives a prompt that the terminal has joined to such a line a line of its own.
func splitFilled(lines []string) []string {
	split := make([]string, 0, len(lines))
	for _, line := range lines {
		if strings.Contains(line, "  ") && strings.ContainsAny(line, "%#⏎") {
			at := filled.FindStringSubmatchIndex(line)
			if at != nil && at[3] >= narrowest && anyPrompt().MatchString(line[at[3]:]+" ") {
				split, line = append(split, line[:at[2]]), line[at[3]:]
			}
		}
		split = append(split, line)
	}
	return split
}

// narrowest is the least width that a terminal is taken to have.
const narrowest = 40

// promptOf returns the prompt at the start of a line, and what was typed behind it.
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
	return anyPrompt().MatchString(s.lines[s.end]+" ") || slices.ContainsFunc(s.lines[:s.end], func(line string) bool {
		return s.prompts[0].sign() != "" && strings.HasPrefix(line, strings.TrimSpace(string(s.prompts[0])))
	})
}

func (s *scrollback) learn(p prompt) {
	if !slices.Contains(s.prompts, p) {
		s.prompts = append(s.prompts, p)
	}
}

// A stretch is the lines that a command printed.
type stretch struct {
	from, to int
	// rest follows those lines, and has no newline.
	rest string
	// cut is set when the command's own line has gone, and the start of its output may have too.
	cut bool
}

// find returns the stretch of entries[0]. The other entries are all those that ran after it.
func (s *scrollback) find(entries []ledger.Entry) (stretch, bool) {
	below := s.end
	for _, e := range slices.Backward(entries[1:]) {
		if at, ok := s.entered(e, below); ok {
			below = at
		} else if e.User != nil && e.User.Listed() {
			// The screen was cleared, or has scrolled past it. What is above an unknown point may be anyone's.
			return stretch{}, false
		}
	}
	at, ok := s.entered(entries[0], below)
	if !ok {
		return s.headless(entries, below)
	}
	from := min(at+1+strings.Count(entries[0].Text, "\n"), below)
	if entries[0].User.Phase == shell.Running && len(entries) == 1 {
		return stretch{from: from, to: below}, true
	}
	end := s.outputEnd(at, from, below, entries[1:])
	if end < 0 {
		return stretch{}, false
	}
	p, _, _ := s.promptOf(s.lines[at])
	if rest := s.unfinished(end, p); p != "" && rest != "" {
		return stretch{from: from, to: end, rest: rest}, true
	}
	return stretch{from: from, to: max(from, end-s.upperLines())}, true
}

// entered returns the line on which an entry was typed, looking up from the line below.
func (s *scrollback) entered(e ledger.Entry, below int) (int, bool) {
	if e.Agent != nil {
		if at, ok := s.aboveMark(e.Agent.Token, below); ok {
			return at, true
		}
	}
	if e.Text == "" || e.Agent != nil && e.Agent.Marked {
		return 0, false
	}
	first, _, _ := strings.Cut(e.Text, "\n")
	at, ok := s.typedAt(first, below)
	for retyped := 0; ok && e.User != nil && retyped < e.User.Retyped; retyped++ {
		if earlier, found := s.typedAt(first, at); found {
			at = earlier
		}
	}
	return at, ok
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

// typedAt returns the nearest line above another that has text behind a prompt. A prompt like a known one is
// preferred, but the user may have changed theirs, or the theme may shorten those of past commands.
func (s *scrollback) typedAt(text string, below int) (int, bool) {
	text = strings.TrimSpace(text)
	for i := below - 1; i >= 0; i-- {
		for _, line := range []string{s.lines[i], withoutRight(s.lines[i])} {
			before, ok := strings.CutSuffix(line, text)
			if !ok || strings.HasSuffix(before, "  ") && !strings.HasPrefix(before, "➜") {
				continue
			}
			if s.isPromptOf(line, before) {
				s.learn(prompt(before))
				return i, true
			}
		}
	}
	return 0, false
}

// isPromptOf reports whether before, with which line starts, is the whole of a prompt.
func (s *scrollback) isPromptOf(line, before string) bool {
	if p, _, known := s.promptOf(line); known && string(p) == before {
		return true
	}
	looksLikeOne := before != "" && anyPrompt().FindString(line) == before
	return looksLikeOne || s.endsInText(before)
}

// endsInText reports whether before is a known prompt that has no sign to end it, or no space behind its sign.
func (s *scrollback) endsInText(before string) bool {
	before = strings.TrimSpace(before)
	return before != "" && slices.ContainsFunc(s.prompts, func(p prompt) bool {
		known := strings.TrimSpace(string(p))
		sameWordCount := len(strings.Fields(before)) == len(strings.Fields(known))
		return before == known || p.sign() == "" && sameWordCount && alike(before, known)
	})
}

// outputEnd returns where the output of the command on line at ends. Between it and the line below, there may be
// prompts at which nothing ran, and lines that are not kept. Output may have lines that look like a prompt
// too, as yarn's has, so only what the entries after it allow for is taken for one.
// It returns -1 if the output cannot be told from that of a line that is not kept.
func (s *scrollback) outputEnd(at, from, below int, after []ledger.Entry) int {
	unkept := len(after) > 0 && after[0].User != nil && after[0].Text == ""
	own, _, _ := s.promptOf(s.lines[at])
	end := below
	for i := from; i < below; i++ {
		if !own.bare() && own.sign() != "" && strings.Contains(s.lines[i]+" ", string(own)) {
			return i // bash puts it behind an unfinished line
		}
		p, typed, ok := s.promptOf(s.lines[i])
		givenUp := typed == "" || strings.HasSuffix(typed, "^C") || strings.HasSuffix(s.lines[at], typed)
		if ok && (!p.bare() || unkept || givenUp || strings.HasPrefix(typed, " ")) {
			end = i
			break
		}
	}
	if unkept && end == below {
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

// unfinished returns output without a final newline, behind which bash has put the prompt on line end.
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

// headless returns what is left at the top of the output of a command whose own line has gone.
func (s *scrollback) headless(entries []ledger.Entry, below int) (stretch, bool) {
	if entries[0].User.Phase == shell.Running && len(entries) == 1 {
		return stretch{to: below, cut: true}, true
	}
	if below == s.end && len(entries) > 1 {
		return stretch{}, false
	}
	for _, line := range s.lines[:below] {
		if _, _, ok := s.promptOf(line); ok {
			return stretch{}, false // the text is older, or the command's line was not recognised
		}
	}
	hidden := len(entries) > 1 && entries[1].Text == ""
	return stretch{to: below, cut: true}, below > 0 && !hidden
}

// last returns the last line on which something was typed at a prompt, for a shell that records nothing.
func (s *scrollback) last() (at int, ok bool) {
	for i := s.end - 1; i >= 0; i-- {
		_, typed, ok := s.promptOf(s.lines[i])
		if len(s.prompts) == 0 {
			start := anyPrompt().FindString(s.lines[i])
			typed, ok = s.lines[i][len(start):], start != ""
		}
		script := i > 0 && strings.HasPrefix(s.lines[i-1], "yarn run v") // yarn shows it behind "$ "
		if ok && strings.TrimSpace(typed) != "" && !strings.HasSuffix(typed, "^C") && !script {
			return i, true
		}
	}
	return 0, false
}

func (s *scrollback) text(f stretch) string {
	var text strings.Builder
	for _, line := range s.lines[f.from:f.to] {
		text.WriteString(line + "\n")
	}
	return text.String() + f.rest
}
