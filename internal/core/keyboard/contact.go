package keyboard

import (
	"context"
	"errors"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file is the first contact with a shell that termbridge did not start.

func (t *Turn) mayLoadHook() bool {
	o := t.Seen
	loaded := o.Process.Reporter && o.Shell.Hook != o.Ledger.Deaf
	return o.Occupant == decide.Bare && o.Kind.Hookable() && !loaded && o.Ledger.Unhookable != o.PID()
}

// loadHook types the line that loads the hook, once. If the shell is still without a hook that we can
// recognise, as when it has a pid namespace of its own, its commands go between marks from then on.
func (t *Turn) loadHook(ctx context.Context) (EmptyLine, error) {
	before := t.Seen
	keys, err := t.info.Hook.Contact(before.Kind, before.Front.Editing())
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

// aroundLine returns keys that run line in any Unix shell with what is on the line put aside: the i
// makes sure that there is something to cut, Ctrl-U cuts it, and Ctrl-Y and Backspace bring back the rest.
func aroundLine(line string) string { return "i\x15" + line + enter + "\x19" + shell.Backspace }

// askName learns the syntax of a shell that we cannot see, that it is a shell at all, and the name of its machine.
func (t *Turn) askName(ctx context.Context) (kind shell.Kind, host string, err error) {
	var token string
	if err := t.note(func(l *ledger.Ledger) { token = l.NewToken() }); err != nil {
		return "", "", err
	}
	keys := shell.InsertMode + shell.NameLine(token) + enter
	if !t.info.CountsKeys {
		keys = shell.InsertMode + aroundLine(shell.NameLine(token))
	}
	if err := t.write(ctx, nil, keys); err != nil {
		return "", "", err
	}
	_, answered, err := t.monitor.AwaitScreen(ctx, decide.AnswerLimit, func(screen terminal.Screen) (ok bool) {
		kind, host, ok = shell.NameIn(screen.Rows, token)
		row := decide.LastRow(screen)
		return ok && row != "" && !strings.HasPrefix(row, token)
	})
	if err == nil && !answered && kind == "" {
		err = errors.New("no Unix shell answered there, so the command was not typed; look with read_screen, and use send_keys")
	}
	return kind, host, err
}
