package keyboard

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file decides whose the text on a prompt's line is.

// spareKey is the last character that the agent sent to a program, which may have left it unread.
type spareKey struct {
	prompts uint64 // shown before it was sent
	key     rune
}

func (t *Turn) noteSpare(keys string) {
	key, _ := utf8.DecodeLastRuneInString(keys)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spare = spareKey{t.Seen.Shell.Prompts, key}
}

// keyedControlsOnly reports whether the agent has pressed keys at this prompt, none of them a character.
func (t *Turn) keyedControlsOnly() bool {
	keyed := t.Seen.Ledger.Keyed
	return keyed.PromptID == t.Seen.PromptID() && !keyed.Text
}

// keyedLine reports whether the agent has been typing at this prompt, and the user has not since.
func (t *Turn) keyedLine(ctx context.Context) bool {
	keyed := t.Seen.Ledger.Keyed
	if keyed.PromptID != t.Seen.PromptID() || t.info.OwnsPTY {
		return keyed.PromptID == t.Seen.PromptID()
	}
	screen, err := t.monitor.Screen(ctx)
	return err == nil && ledger.Digest(screen.LastLine) == keyed.Shown
}

// noteEcho remembers how the line looks with the agent's keys on it. Where the user's keys cannot be counted, only a change shows them.
func (t *Turn) noteEcho(ctx context.Context) error {
	if t.info.OwnsPTY {
		return nil
	}
	var last string
	var changed time.Time
	_, _, err := t.monitor.AwaitScreen(ctx, decide.EchoLimit, func(screen terminal.Screen) bool {
		if screen.LastLine != last || changed.IsZero() {
			last, changed = screen.LastLine, time.Now()
		}
		return time.Since(changed) >= decide.TypingGap
	})
	if err != nil {
		return err
	}
	return t.note(func(l *ledger.Ledger) { l.Keyed.Shown = ledger.Digest(last) })
}

// notUsers reports whether what is on the line is known not to be the user's: it is keys of the
// agent's, or the terminal's answer to a query in some output.
func (t *Turn) notUsers(ctx context.Context) bool {
	o := t.Seen
	t.mu.Lock()
	spare := t.spare
	t.mu.Unlock()
	switch {
	case t.keyedLine(ctx):
		return true
	case t.info.OwnsPTY && o.UserKeys == o.Ledger.Last.UserKeys:
		return !o.Kind.Traits().StacksLines || o.UserKeys == 0 || o.Unwatched
	case spare.key == 0 || spare.prompts+1 != o.Shell.Prompts:
		return false
	}
	screen, err := t.monitor.Screen(ctx)
	return err == nil && strings.HasSuffix(decide.LastRow(screen), string(spare.key))
}

// explain turns a refusal over text that is not the user's into one that says so.
func (t *Turn) explain(ctx context.Context, err error) error {
	if refusedFor(err, Typing) && t.look(ctx) == nil && t.notUsers(ctx) {
		return t.refusal(OwnText)
	}
	return err
}

// clearUnreadAnswer erases the terminal's answer to a query from the line, if that is all there is. It can be
// as little as an R, which only the query in the last command's output tells from the user's typing.
func (t *Turn) clearUnreadAnswer(ctx context.Context) error {
	if !t.Seen.MayShowAnswer() || t.Seen.Ledger.Keyed.PromptID == t.Seen.PromptID() {
		return nil
	}
	_, err := monitor.Poll(ctx, decide.ReadLimit, func() (bool, error) {
		read := !t.monitor.Lagging(t.Seen.Front)
		return read, monitor.Sleep(ctx, decide.KeyGap) // for the line editor to show what it has read
	})
	if err != nil {
		return err
	}
	screen, err := t.monitor.Screen(ctx)
	remains := t.Seen.UnreadAnswer(screen)
	if err != nil || remains == "" {
		return err
	}
	return t.write(ctx, nil, strings.Repeat(shell.Backspace, len(remains)))
}

// clearOwnControls drops a key such as Esc that the agent pressed at a tty which does its own line editing, and so took it as text.
func (t *Turn) clearOwnControls(ctx context.Context) error {
	if t.Seen.Front.Editing() || !t.keyedControlsOnly() || !t.keyedLine(ctx) {
		return nil
	}
	const killLine = "\x15"
	if err := t.write(ctx, nil, killLine); err != nil {
		return err
	}
	if err := t.note(func(l *ledger.Ledger) { l.Keyed, l.LineUnfinished = ledger.KeyedLine{}, false }); err != nil {
		return err
	}
	return monitor.Sleep(ctx, decide.KeyGap)
}
