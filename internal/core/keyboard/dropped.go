package keyboard

import (
	"context"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/monitor"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// A connection can drop while keys for the far shell are on their way, and the local shell then gets them.
// They run nothing there. This file takes back what they leave behind.

// ttyQueue is about the least that a tty holds. Keys that fit are erased by the Ctrl-U that ends them.
const ttyQueue = 1000

// connectionGone refuses because the ssh that was seen has left the front. sent is the keys that it was given.
func (t *Turn) connectionGone(ctx context.Context, sent string) error {
	if err := t.clearSpill(ctx, sent); err != nil {
		return err
	} else if t.Seen.Free() {
		return t.refusal(NotRemote)
	}
	return t.refusal(NoPrompt)
}

// clearSpill waits until the local shell is at its prompt and has read all its keys. Meanwhile it
// erases a part of sent that shows on the line, and interrupts a greeting that the shell has run.
func (t *Turn) clearSpill(ctx context.Context, sent string) error {
	const sample = 20
	const retryGap = time.Second // zsh misses a Ctrl-C that comes between its prompt and its read
	var undone time.Time
	var strayBelow bool
	lastActive := time.Now()
	_, err := monitor.Poll(ctx, decide.AnswerLimit, func() (bool, error) {
		if err := t.look(ctx); err != nil {
			return false, err
		}
		atRest := t.Seen.Free() && !t.monitor.Lagging(t.Seen.Front)
		screen, err := t.monitor.Screen(ctx)
		var undo string
		switch line := screen.LastLine; {
		case shell.AwaitsIntroduction(decide.LastRow(screen)):
			undo = interrupt
		case t.Seen.Free() && len(line) > sample && strings.Contains(sent, line[len(line)-sample:]):
			undo = cutLine
		}
		if undo != "" && time.Since(undone) >= retryGap {
			undone, err = time.Now(), t.term.Write(ctx, undo)
		}
		if undo != "" || !atRest {
			lastActive = time.Now()
		}
		strayBelow = atRest && screen.Cursor != nil && screen.Cursor.Row < len(screen.Rows)-1
		return time.Since(lastActive) >= decide.PromptDelay, err
	})
	if strayBelow { // readline does not erase all of a line that was taller than the screen, and the rest would look like typing
		_ = tty.Print(t.info.TTY, "\x1b[J") // or it scrolls away in time
	}
	return err
}
