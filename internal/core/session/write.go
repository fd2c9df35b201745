package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/keyboard"
	"termbridge/internal/core/monitor"
	"termbridge/internal/text/prefix"
	"termbridge/internal/text/screen"
)

// Write types text and Enter into whatever is in front. The result's Lines is how many lines
// ReadTail must be asked for to show what followed.
func (m *Manager) Write(ctx context.Context, name, text string) (Result, error) {
	if err := checkText(text); err != nil {
		return Result{}, err
	}
	const tool = "write_to_terminal"
	return m.do(ctx, name, toType, Wait{}, func(ctx context.Context, c *call) (Result, error) {
		if err := c.acquire(ctx, false); err != nil {
			return Result{}, err
		}
		seen := c.turn.Seen
		if strings.TrimSpace(text) != "" && (seen.Free() && !c.missedEnd() || c.atFarPrompt(ctx)) {
			r, err := c.run(ctx, Run{Command: text, Tool: tool, Remote: !seen.Free()})
			if err == nil && !r.IsError() {
				r.Lines = c.linesOnScreen(ctx, r)
				r.Text, r.Omitted, r.Masked = "", 0, 0
			}
			return r, err
		}
		input := keyboard.Input{Tool: tool, Text: text, Keys: []string{"\r"}, Names: "enter"}
		if m.opts.Confirm && !seen.AtPrompt() && text != "" {
			input.Keys, input.Names = nil, ""
		}
		return c.writeToProgram(ctx, input)
	})
}

// tailReach is how far back the lines before a write are looked for afterwards.
const tailReach = 1000

func (c *call) writeToProgram(ctx context.Context, input keyboard.Input) (Result, error) {
	// When a full-screen program ends, its rows go and let as many older lines into reach.
	before, err := c.monitor.Tail(ctx, tailReach+screen.MaxRows)
	if err != nil {
		return Result{}, err
	}
	r, err := c.pressAndShow(ctx, &step{Input: input, before: c.turn.Seen})
	if err != nil {
		return r, err
	}
	r.Text, r.Omitted, r.Masked, r.Cursor, r.Highlighted = "", 0, 0, "", ""
	after, err := c.monitor.Tail(ctx, tailReach)
	r.Lines = linesAdded(before, after)
	return r, err
}

// linesAdded counts from the line that was typed on, or from the first that was redrawn above it.
// Old lines may have left the top.
func linesAdded(before, after []string) int {
	kept := prefix.Runs(after[:max(len(after)-1, 0)], before[:max(len(before)-1, 0)])
	return len(after) - slices.Max(append(kept, 0))
}

// linesOnScreen counts a command's output and what stands below it: the mark and the prompt.
func (s *session) linesOnScreen(ctx context.Context, r Result) int {
	if r.Text == "" {
		return 0
	}
	lines := strings.Count(r.Text, "\n") + 1 + r.Omitted - r.gaps
	if r.State != Finished {
		return lines
	}
	// A theme may take its time over the prompt. If this look fails, the count is still near.
	_, _ = s.monitor.Settle(ctx, time.Time{})
	const promptReach = 8
	last, below := r.Text[strings.LastIndexByte(r.Text, '\n')+1:], 1
	_, _ = monitor.Poll(ctx, decide.SettleLimit, func() (bool, error) {
		tail, err := s.monitor.Tail(ctx, promptReach) // without it, one line of prompt is assumed
		for i, line := range slices.Backward(tail) {
			if slices.Equal(strings.Fields(line), strings.Fields(last)) { // on the screen a tab is spaces
				below = len(tail) - 1 - i
				break
			}
		}
		return below > 0, err
	})
	return lines + below
}
