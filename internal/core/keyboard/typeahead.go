package keyboard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// While a job runs, the user may type their next command ahead. It shares the tty's queue with
// what we type, and the system can only empty that queue whole. This file keeps their part.

// hidesReading reports whether the job takes whole lines, on a system that does not show whether it is waiting for one.
func (t *Turn) hidesReading() bool {
	front := t.Seen.Front
	return front.Modes != nil && front.Modes.Canonical && front.Input == tty.Unknown
}

// checkTypeAhead refuses while the last line grows as it does under someone's fingers.
func (t *Turn) checkTypeAhead(ctx context.Context, in Input, first terminal.Screen) error {
	if !t.hidesReading() || !t.Seen.Front.Modes.Echo || in.onlyControls() || t.info.OwnsPTY && t.Seen.UserKeys == t.Seen.Ledger.Last.UserKeys {
		return nil
	}
	if !t.Seen.Ledger.LineUnfinished && decide.PromptIsKnown(t.Seen, first) { // nothing stands behind it
		return nil
	}
	if err := monitor.Sleep(ctx, decide.TypingGap); err != nil {
		return err
	}
	second, err := t.monitor.Screen(ctx)
	if err == nil && looksTyped(first.LastLine, second.LastLine) {
		return t.refusal(Typing)
	}
	return err
}

// looksTyped reports whether a line has grown by a few keys within decide.TypingGap. A line that is
// drawn again is a program's, as is a row of dots or the like that gets longer.
func looksTyped(before, after string) bool {
	const fastest = 4 // keys in that time
	added, grown := strings.CutPrefix(after, before)
	if !grown || added == "" || len(added) > fastest {
		return false
	}
	mark := added[:1]
	progress := strings.ContainsAny(mark, ".#=*") && strings.HasSuffix(before, mark) && strings.Trim(added, mark) == ""
	return !progress
}

// withdraw takes back keys that a job has not read. If the queue held more than those, the rest is what
// the user had typed on the same line. Its echo is still on the screen, so it is typed again from there.
func (t *Turn) withdraw(ctx context.Context, keys string) error {
	device := t.Seen.Front.Device
	theirs := t.monitor.System.Unread(device) - len(keys)
	if err := t.monitor.System.Withdraw(device); err != nil {
		return fmt.Errorf("the program has not read the text, and it could not be taken back (%w); interrupt it with send_control_character C", err)
	}
	if theirs <= 0 {
		return t.refusal(Withdrawn)
	}
	const reach = 5
	lines, err := t.monitor.Tail(ctx, reach)
	ours := strings.TrimRight(keys, " \r\n")
	for _, line := range slices.Backward(lines) {
		if before, ok := strings.CutSuffix(line, ours); ok && len(before) >= theirs {
			err = t.write(ctx, nil, before[len(before)-theirs:])
			break
		}
	}
	if err != nil {
		return err
	}
	return t.refusal(Withdrawn)
}
