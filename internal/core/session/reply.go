package session

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
)

// A reply is what a program showed once it had answered keys.
type reply struct {
	monitor.Inspection
	matched bool
	guess   bool // as in decide.Verdict
}

// awaitReply looks at the screen until the program has answered a step.
func (c *call) awaitReply(ctx context.Context, s *step) (now reply, err error) {
	before := s.screen
	_, entered := s.entered()
	judge := decide.Reply{
		Waits: s.waits, Until: s.until != nil, WasFullscreen: before.Alternate || before.Repainted,
		InJob: !s.before.Free(), Entered: entered, EndsInEscape: strings.HasSuffix(s.typed(), "\x1b"),
	}
	sent := time.Now()
	if echo := c.turn.Echo; echo != nil { // it serves as the first look, which may spare Apple Events
		now.Screen = *echo
	}
	for stillSince := sent; ; {
		previous := now
		if now.Inspection, err = c.monitor.Inspect(ctx); err != nil {
			return now, err
		}
		at := time.Now()
		if previous.State != "" && now.Activity != previous.Activity || !reflect.DeepEqual(now.Screen, previous.Screen) {
			stillSince = at
		}
		judge.Changed = judge.Changed || !reflect.DeepEqual(now.Screen, before)
		judge.Still, judge.Waited = at.Sub(stillSince), at.Sub(sent)
		if previous.matched { // one more look has let the rest of the redraw, or the prompt, follow the match
			return now, nil
		}
		now.matched = s.until != nil && c.replyMatches(ctx, s, now.Inspection, judge.Changed)
		whole, guess := judge.Whole(now.Seen, now.Screen, now.Activity)
		if now.guess = guess && !now.matched; whole || s.waits && c.timeUp() {
			return now, nil
		}
		if err := monitor.Sleep(ctx, judge.Gap(now.Seen, now.Screen, now.Activity)); err != nil {
			return now, err
		}
	}
}

// noteBefore notes the screen and where the agent's command has got to, so that what the keys bring can be told from the rest.
func (c *call) noteBefore(ctx context.Context, s *step) (err error) {
	if s.until == nil && (s.before.Free() || s.OnlyInterrupts()) {
		return nil
	}
	if s.screen, err = c.turn.ScreenBefore(ctx); err != nil || s.until == nil || !s.before.Ledger.Last.Open() {
		return err
	}
	o, err := c.output(ctx, s.before.Ledger.Last, s.before.Status)
	if err != nil {
		return err
	}
	defer o.Close()
	s.outputFrom = o.Size()
	return nil
}

// replyMatches looks for until in a command's new output or, where there is only that, on the screen. Out of time is no match.
func (c *call) replyMatches(ctx context.Context, s *step, now monitor.Inspection, changed bool) bool {
	ctx, cancel := context.WithDeadline(ctx, c.deadline.Add(searchGrace))
	defer cancel()
	matches := func(text string) bool {
		matched, _ := s.until.Match(ctx, []byte(s.withoutEcho(text)))
		return matched
	}
	command, was := now.Seen.Ledger.Last, s.before.Ledger.Last
	isAgents := was.Open() && command.ID == was.ID || s.before.Free() && command.ID > was.ID
	redraws := s.screen.Repainted || !decide.WorksByLines(now.Seen, now.Screen)
	if (!isAgents || redraws) && changed && matches(newText(s.screen, now.Screen)) {
		return true
	} else if !isAgents || now.Screen.Alternate || now.Screen.Repainted {
		return false
	}
	o, err := c.output(ctx, command, now.Seen.Status)
	if err != nil {
		return false // the next look tells of a closed session
	}
	defer o.Close()
	// The echo is within the first stretch. Find spares the rest a second search.
	const slack = 16 << 10
	echoEnd := s.outputFrom + int64(2*len(s.typed())) + slack
	if s.searched <= echoEnd && matches(o.Slice(s.outputFrom, echoEnd)) {
		return true
	} else if o.Size() <= echoEnd {
		return false
	}
	overlap := o.Slice(echoEnd-slack/4, echoEnd)
	lineStart := echoEnd - slack/4 + int64(strings.IndexByte(overlap, '\n')+1)
	var matched bool
	matched, s.searched = s.until.Find(ctx, o.Text, max(s.searched, lineStart), o.live.Settled)
	return matched
}

// newText returns all of a full-screen program's screen, and of any other what keys have added to it.
func newText(before, after terminal.Screen) string {
	if after.Alternate || after.Repainted {
		return strings.Join(after.Rows, "\n")
	}
	if first, ok := decide.FirstNewRow(before.Rows, after.Rows, true); ok {
		return strings.TrimPrefix(strings.Join(after.Rows[first:], "\n"), before.Rows[len(before.Rows)-1])
	}
	isOld := func(row string) bool { return slices.Contains(before.Rows, row) }
	return strings.Join(slices.DeleteFunc(slices.Clone(after.Rows), isOld), "\n")
}

// withoutEcho drops the lines that only repeat what was typed, as `print("done")` does before "done" is printed.
func (s *step) withoutEcho(text string) string {
	typed := strings.FieldsFunc(s.typed(), func(r rune) bool { return r == '\r' || r == '\n' })
	if _, entered := s.entered(); !entered || len(typed) == 0 {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case len(typed) == 0:
		case strings.HasSuffix(strings.TrimSpace(line), strings.TrimSpace(typed[0])):
			typed = typed[1:]
			continue
		case line == text && strings.HasPrefix(typed[0], strings.TrimSpace(line)): // the echo is not yet whole
			continue
		}
		kept.WriteString(line)
	}
	return kept.String()
}
