package keyboard

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file gives a command to a local shell's hook. The text goes in a file, and one key has the hook load it
// if the line is empty. The user may press Enter just ahead of that key, or the shell may be slow to read it.

// A handoff is one command on its way to the hook.
type handoff struct {
	token  string
	before decide.Observation // the look that found the prompt
}

// answered reports whether the hook has taken the command or refused it.
func (h handoff) answered(st terminal.Status) bool {
	return st.Shell.Command.Token == h.token && st.Shell.Command.Phase != shell.Sent
}

// promptLeft reports whether the shell has left that prompt, as when the user's Enter came first.
// The key has then gone to their command, where it erases itself.
func (h handoff) promptLeft(st terminal.Status) bool {
	return h.before.Shell.AtPrompt && (!st.Shell.AtPrompt || st.Shell.Prompts != h.before.Shell.Prompts)
}

// atLaterPrompt reports whether the shell shows a new prompt, and has not answered.
func (h handoff) atLaterPrompt(st terminal.Status) bool {
	return st.Shell.AtPrompt && h.promptLeft(st) && !h.answered(st)
}

// offerToHook returns once the hook has the command, or it is sure never to run.
func (t *Turn) offerToHook(ctx context.Context, cmd shell.Command, mode shell.Mode, text string) (terminal.Status, error) {
	o := t.Seen
	h := handoff{token: cmd.Token, before: o}
	if err := t.info.Hook.Offer(cmd.Token, mode, text); err != nil {
		return o.Status, t.book.DiskError(err)
	}
	if mode == shell.ModeKeys || t.opts.History { // a line of keys is the user's to finish, until the agent presses Enter
		if err := t.info.Hook.AdmitToHistory(cmd.Token); err != nil {
			return o.Status, t.book.DiskError(err)
		}
	}
	if !t.info.OwnsPTY && o.Kind.Traits().AwaitsKey {
		// A line that started before the offer was there is not held back, so it must get no key.
		if st, err := t.monitor.Now(ctx); err == nil && o.Shell.AtPrompt && !st.Shell.AtPrompt {
			return st, cmp.Or[error](t.info.Hook.Withdraw(), t.look(ctx), t.refusal(NoPrompt))
		}
	}
	st, err := o.Status, t.write(ctx, &cmd, o.Shell.LoadKeys())
	sent := err == nil
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	if sent {
		st, err = t.awaitHook(ctx, h)
	}
	if !h.answered(st) {
		if err == nil && !t.info.OwnsPTY && !st.Shell.AtPrompt {
			err = t.takeBackKey(ctx, o)
		}
		err = cmp.Or(err, t.info.Hook.Withdraw())
		if holderDied := st.Closed && st.Exit == nil && t.info.OwnsPTY; sent && holderDied {
			t.Typed = true // the answer was lost with the holder, so it may have run
			return st, nil
		} else if _, refused := errors.AsType[*Refusal](err); refused {
			return st, err
		}
		// The hook may have read the offer just before it was withdrawn, even after a write that seemed to fail.
		var lateErr error
		st, lateErr = t.monitor.AwaitStatus(ctx, st, decide.LateAnswer, h.answered)
		err = cmp.Or(err, lateErr)
	}
	answered, phase := h.answered(st), st.Shell.Command.Phase
	switch {
	case err != nil && (!answered || phase == shell.Dropped):
		return st, err
	case answered && phase != shell.Refused:
		t.Typed = t.Typed || mode != shell.ModeKeys
		return st, nil
	case st.Closed:
		return st, terminal.ErrClosed
	case !answered && !h.promptLeft(st):
		return st, cmp.Or[error](t.note(func(l *ledger.Ledger) { l.UnresponsiveHook = o.Shell.Hook }), t.refusal(UnresponsiveHook))
	case !st.Shell.AtPrompt:
		return st, cmp.Or[error](t.look(ctx), t.refusal(NoPrompt))
	}
	return st, t.refusal(Typing)
}

// awaitHook waits for the answer to the key, or for the sign that none will come.
func (t *Turn) awaitHook(ctx context.Context, h handoff) (terminal.Status, error) {
	o := h.before
	st, err := t.monitor.AwaitAnswer(ctx, o, o.AnswerLimit(), func(st terminal.Status) bool { return h.answered(st) || h.promptLeft(st) })
	if err == nil && h.atLaterPrompt(st) {
		st, err = t.monitor.AwaitStatus(ctx, st, decide.LateAnswer, h.answered) // the key may have waited for the new prompt
	}
	// A hook that has just mended itself shows a second prompt, and the tty drops a key that comes between the two.
	if userIdle := t.info.OwnsPTY && st.UserKeys == o.UserKeys; err != nil || !userIdle || !h.atLaterPrompt(st) {
		return st, err
	}
	if err := t.write(ctx, nil, o.Shell.LoadKeys()); err != nil {
		return st, err
	}
	return t.monitor.AwaitAnswer(ctx, o, o.AnswerLimit(), h.answered)
}

// takeBackKey is for when the user's Enter came just ahead of the hook's key. A tty that was not yet editing
// lines has not erased it, and the user's program would read it. The hook holds that program back meanwhile.
func (t *Turn) takeBackKey(ctx context.Context, seen decide.Observation) error {
	device, keys := seen.Front.Device, seen.Shell.LoadKeys()
	if !seen.Kind.Traits().AwaitsKey || t.monitor.System.Unread(device) < len(keys) {
		return nil
	}
	theirs := strings.Replace(t.monitor.System.TakeUnread(device), keys, "", 1)
	if theirs == "" {
		return nil
	}
	return t.write(ctx, nil, theirs)
}
