package session

import (
	"context"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/keyboard"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/excerpt"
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
	// waits is set when the caller waits while the program is at work, and until is the text that it waits for.
	waits bool
	until *excerpt.Matcher

	// knowledge, before and screen are from before the keys.
	knowledge knowledge
	before    decide.Observation
	screen    terminal.Screen
	// outputFrom is how long the command's output was then, and searched how far until has been looked for.
	outputFrom, searched int64

	after reply
}

func (s *step) typed() string { return s.Text + strings.Join(s.Keys, "") }

// entered returns what was typed before any last Enter, and whether there was an Enter.
func (s *step) entered() (line string, enter bool) {
	return strings.TrimRight(s.typed(), "\r\n"), strings.ContainsAny(s.typed(), "\r\n")
}

// echoes reports whether line is only the prompt with what was typed at it.
func (s *step) echoes(line, prompt string) bool {
	typed, enter := s.entered()
	rest, ends := strings.CutSuffix(strings.TrimRight(line, " \n"), strings.TrimRight(typed, " "))
	modes := s.before.Front.Modes
	hidden := modes != nil && modes.Password() // then such a line is the program's own
	return enter && ends && !hidden && strings.TrimSpace(rest) == strings.TrimSpace(prompt)
}

// showAnswer replaces the screen in r with less: what is new, if the program works by lines or has ended,
// and else the command's own rows. If the output cannot be read, the screen stays.
func (c *call) showAnswer(ctx context.Context, r *Result, s *step) {
	seen, screen := s.after.Seen, s.after.Screen
	c.remember(func(t *knowledge) { t.lines = lastLines{} })
	switch {
	case s.before.Free(), r.Reason == ReasonApproval:
		return
	case s.before.UsersJob():
		c.showNewRows(r, s)
		return
	case seen.Ledger.Last.ID != s.before.Ledger.Last.ID, r.State != Finished && (screen.Alternate || screen.Repainted):
		return
	}
	w := waiter{call: c, command: seen.Ledger.Last, seen: seen, until: s.until}
	if s.knowledge.command == w.command.ID {
		w.command.Returned = s.knowledge.Returned
	}
	o, err := c.output(ctx, w.command, seen.Status)
	if err != nil {
		return
	}
	defer o.Close()
	from, ok := s.newOutput(*r, o, w.command)
	if !ok {
		// A wizard redraws its question. Whatever is above its first row is an earlier command's.
		if belowOthers := o.Size() > 0 && o.LastLines(len(screen.Rows)-1) == 0; !belowOthers {
			return
		}
		from = 0
	}
	r.Cursor, r.Highlighted, r.Masked = "", "", 0
	w.showOutput(ctx, r, o, from, r.State == Waiting || s.after.guess)
	// The end of a command is left for the next wait to report too, as after any keys.
	if r.State != Finished {
		w.bookmark(seen.Status, *r, decide.Verdict{})
	}
}

// newOutput returns where the answer starts in the command's output, if what is new says all.
func (s *step) newOutput(r Result, o output, command ledger.Record) (from int64, ok bool) {
	from, last := command.Returned.Resume(o.Text), s.knowledge.lines
	if last.command != command.ID {
		last = lastLines{}
	}
	_, enter := s.entered()
	switch {
	case r.State != Finished && !decide.WorksByLines(s.after.Seen, s.after.Screen):
		return 0, false
	case r.State == Finished && last.command == 0 && o.Size()-from > int64(len(r.Text)):
		return 0, false // a program that repainted the normal screen has left all its frames in the output
	case from < last.promptAt, from == o.Size() && !enter && r.State == Waiting:
		return 0, false // a menu redraws rows that were returned, or changes only their colours
	}
	const reach = 8 << 10 // more than a prompt and a typed line
	if line, _, whole := strings.Cut(o.Slice(from, from+reach), "\n"); whole && from == last.promptAt && s.echoes(line, last.prompt) {
		from += int64(len(line)) + 1
	}
	return from, true
}

// showNewRows is for the user's job, of which there is only the screen that the agent last saw.
func (c *call) showNewRows(r *Result, s *step) {
	_, enter := s.entered()
	first, ok := decide.FirstNewRow(s.knowledge.rows, s.after.Screen.Rows, enter)
	if !ok || !decide.WorksByLines(s.after.Seen, s.after.Screen) {
		return
	}
	if first < len(s.after.Screen.Rows)-1 && s.echoes(s.after.Screen.Rows[first], s.knowledge.rows[len(s.knowledge.rows)-1]) {
		first++
	}
	r.Cursor, r.Highlighted = "", ""
	r.keepRows(first)
	c.remember(func(t *knowledge) { t.gaveOnlyAnswer = true })
}

// keepRows cuts the screen in r to the rows from first on. It was masked whole, since a secret may span rows.
func (r *Result) keepRows(first int) {
	if rows := strings.Split(r.Text, "\n"); r.Omitted == 0 && first < len(rows) {
		r.Text = strings.Join(rows[first:], "\n")
	}
}
