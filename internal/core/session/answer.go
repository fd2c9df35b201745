package session

import (
	"context"
	"slices"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/keyboard"
)

// lastLines is where the last result that gave a command's output ended.
type lastLines struct {
	command  int // 0 if the last result gave the screen
	prompt   string
	promptAt int64
}

// A step is keys for a program, and what came of them.
type step struct {
	keyboard.Input
	before decide.Observation
	after  sight
	// told is what the agent knew before the keys.
	told told
}

// entered returns the text that was typed, and whether Enter followed it.
func (s step) entered() (line string, enter bool) {
	line = strings.TrimRight(s.Text, "\r\n")
	return line, line != s.Text || slices.Contains(s.Keys, "\r")
}

// echoes reports whether line is only the prompt with what was typed at it.
func (s step) echoes(line, prompt string) bool {
	typed, enter := s.entered()
	rest, ends := strings.CutSuffix(strings.TrimRight(line, " \n"), strings.TrimRight(typed, " "))
	modes := s.before.Front.Modes
	hidden := modes != nil && modes.Password() // then such a line is the program's own
	return enter && ends && !hidden && strings.TrimSpace(rest) == strings.TrimSpace(prompt)
}

// showAnswer replaces the screen in r with only what is new, if the program works by lines or has ended.
// If the output cannot be read, the screen stays.
func (c *call) showAnswer(ctx context.Context, r *Result, s step) {
	command := s.after.Ledger.Last
	c.tell(func(t *told) { t.lines = lastLines{} })
	switch {
	case s.before.Free(), r.Reason == ReasonApproval:
	case s.before.UsersJob():
		c.showNewRows(r, s)
	case command.ID != s.before.Ledger.Last.ID:
	case r.State == Finished, decide.WorksByLines(s.after.Observation, s.after.screen):
		c.showNewOutput(ctx, r, s)
	}
}

// showNewOutput is for the agent's command, whose output has a bookmark.
func (c *call) showNewOutput(ctx context.Context, r *Result, s step) {
	w := waiter{call: c, command: s.after.Ledger.Last, seen: s.after.Observation}
	if s.told.command == w.command.ID {
		w.command.Seen = s.told.Seen
	}
	o, err := c.output(ctx, w.command, s.after.Status)
	if err != nil {
		return
	}
	defer o.Close()
	from, last := w.command.Seen.Resume(o.Text), s.told.lines
	if last.command != w.command.ID {
		last = lastLines{}
	}
	// A program that repainted the normal screen has left all its frames in the output.
	if r.State == Finished && last.command == 0 && o.Size()-from > int64(len(r.Text)) {
		return
	}
	// A menu redraws rows that were returned, or changes only their colours.
	_, enter := s.entered()
	if from < last.promptAt || from == o.Size() && !enter && r.State == Waiting {
		return
	}
	const reach = 8 << 10 // more than a prompt and a typed line
	if line, _, whole := strings.Cut(o.Slice(from, from+reach), "\n"); whole && from == last.promptAt && s.echoes(line, last.prompt) {
		from += int64(len(line)) + 1
	}
	r.Cursor, r.Highlighted, r.Masked = "", "", 0
	w.showOutput(ctx, r, o, from, r.State == Waiting)
	// The end of a command is left for the next wait to report too, as after any keys.
	if r.State != Finished {
		w.bookmark(s.after.Status, *r, decide.Verdict{})
	}
}

// showNewRows is for the user's job, of which there is only the screen that the agent last saw.
func (c *call) showNewRows(r *Result, s step) {
	_, enter := s.entered()
	first, ok := decide.FirstNewRow(s.told.rows, s.after.screen.Rows, enter)
	if !ok || !decide.WorksByLines(s.after.Observation, s.after.screen) {
		return
	}
	if first < len(s.after.screen.Rows)-1 && s.echoes(s.after.screen.Rows[first], s.told.rows[len(s.told.rows)-1]) {
		first++
	}
	r.Cursor, r.Highlighted = "", ""
	r.keepRows(first)
	c.tell(func(t *told) { t.answered = true })
}

// keepRows cuts the screen in r to the rows from first on. It was masked whole, since a secret may span rows.
func (r *Result) keepRows(first int) {
	if rows := strings.Split(r.Text, "\n"); r.Omitted == 0 && first < len(rows) {
		r.Text = strings.Join(rows[first:], "\n")
	}
}
