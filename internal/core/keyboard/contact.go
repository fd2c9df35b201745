package keyboard

import (
	"context"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
)

// This file is the first contact with a shell that termbridge did not start.

func (t *Turn) mayLoadHook() bool {
	o := t.Seen
	loaded := o.Process.Reporter && o.Shell.Hook != o.Ledger.UnresponsiveHook
	return o.Occupant == decide.Unhooked && o.Kind.Hookable() && !loaded && o.Ledger.Unhookable != o.PID()
}

// loadHook types the line that loads the hook, once. If the shell is still without a hook that we can
// recognise, as when it has a pid namespace of its own, its commands go between marks from then on.
func (t *Turn) loadHook(ctx context.Context, prompt string) (EmptyLine, error) {
	before := t.Seen
	keys, err := t.info.Hook.Contact(before.Kind, before.Front.Editing(), prompt)
	if err != nil {
		return EmptyLine{}, t.book.DiskError(err)
	}
	if err := t.write(ctx, nil, keys); err != nil {
		return EmptyLine{}, err
	}
	_, err = t.monitor.AwaitAnswer(ctx, before, before.AnswerLimit(), func(st terminal.Status) bool { return st.Shell.Hook != before.Shell.Hook })
	if err == nil {
		t.Seen, err = t.monitor.Settle(ctx, time.Time{})
	}
	if err == nil && t.mayLoadHook() && t.Seen.PID() == before.PID() {
		err = t.note(func(l *ledger.Ledger) { l.Unhookable = before.PID() })
	}
	switch {
	case err != nil:
		return EmptyLine{}, err
	case t.Seen.Occupant == decide.Hooked:
		return EmptyLine{kind: t.Seen.Kind, hooked: true}, nil
	case t.Seen.PID() != before.PID():
		return EmptyLine{}, t.refusal(NoPrompt)
	}
	return t.emptyLine(ctx, false)
}
