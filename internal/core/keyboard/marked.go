package keyboard

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// This file types at shells that have no hook, where a command goes between two marks that the shell prints.

func (t *Turn) markedLine(line EmptyLine, token, text string) string {
	hook := t.info.Hook
	if marksByFunction(line.far) {
		return shell.FarLine(line.far.Far, token, text, line.reviewed)
	} else if line.screenOnly {
		hook.Nonce = "" // for marks that are text
	}
	typed := shell.Typed{Kind: line.kind, Token: token, Text: text}
	if line.isFar() {
		typed.Far = &line.far.Far
	}
	return hook.Line(typed)
}

// leadIn readies a line editor for text: the user may have left it in vi's command mode, or behind an Esc.
func (t *Turn) leadIn() string {
	if t.Seen.Front.Editing() && !t.Seen.Kind.Traits().EchoesPrompts || t.Seen.Occupant == decide.Remote {
		return shell.InsertMode
	}
	return ""
}

func (t *Turn) typeMarked(ctx context.Context, line EmptyLine, r ledger.Record, text string) (terminal.Status, error) {
	typed := t.markedLine(line, r.Token, text)
	keys := t.leadIn() + typed
	if r.Mode == shell.ModeRun {
		keys += enter
	}
	t.info.Hook.Announce(r.Token, r.Mode, text)
	if err := t.sendCommand(ctx, r, keys); err != nil {
		return t.Seen.Status, err
	}
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	st, err := t.monitor.Now(ctx)
	if err != nil || t.info.OwnsPTY || r.Mode != shell.ModeRun || r.ScreenOnly {
		return st, err
	}
	begun := func(st terminal.Status) bool { return st.Shell.Command.Phase != shell.Sent }
	if st, err = t.monitor.AwaitStatus(ctx, st, decide.PromptDelay, begun); err != nil || st.Closed || !st.Shell.Command.Started.IsZero() {
		return st, err
	}
	return st, t.giveBack(ctx, line.prompt, typed)
}

// giveBack is for a key of the user's that landed between our look and our write. That has made the line a syntax
// error, so nothing ran. Their keys are typed again at the new prompt, ahead of any that they have typed since.
func (t *Turn) giveBack(ctx context.Context, prompt, typed string) error {
	const reach = 20
	lines, err := t.monitor.Tail(ctx, reach)
	if err != nil {
		return err
	}
	ours, _, _ := strings.Cut(typed, enter)
	var theirs string
	for _, line := range slices.Backward(lines) {
		before, _, found := strings.Cut(line, ours)
		if rest, ok := strings.CutPrefix(before, prompt); found && ok {
			theirs = rest
			break
		}
	}
	if strings.TrimSpace(theirs) == "" {
		return nil // it is only slow
	}
	t.Typed = false
	if t.Seen.Status, err = t.monitor.Now(ctx); err != nil {
		return err
	}
	if err := t.note((*ledger.Ledger).Abandon); err != nil {
		return err
	}
	screen, back, err := t.monitor.AwaitScreen(ctx, decide.EchoLimit, func(screen terminal.Screen) bool {
		text := decide.PromptOf(screen).Text
		return strings.HasPrefix(text, prompt) && !strings.Contains(text, ours)
	})
	if back {
		since := strings.TrimPrefix(decide.PromptOf(screen).Text, prompt)
		err = t.write(ctx, nil, strings.Repeat(shell.Backspace, utf8.RuneCountInString(since))+theirs+since)
	}
	if err != nil {
		return err
	}
	return t.refusal(Typing)
}

// AskStatus has a shell without a hook print the end mark that an interrupt dropped, and reports whether
// it did. o is the look that found the prompt back. Only a line that is surely empty is typed at.
func (t *Turn) AskStatus(ctx context.Context, o decide.Observation, command ledger.Record) bool {
	if t.opts.Confirm || t.guard(ctx, false) != nil {
		return false
	}
	o.Kind = o.Ledger.Unhooked.Kind
	t.Seen, t.atLine = o, true
	if _, err := t.judgeLine(ctx, false); err != nil {
		return false
	}
	return t.write(ctx, nil, t.leadIn()+t.info.Hook.EndLine(o.Kind, command.Token)+enter) == nil
}

// CancelIncomplete leaves a clean prompt when the shell turns out to want more than Submit gave it.
func (t *Turn) CancelIncomplete(ctx context.Context, st terminal.Status) (terminal.Status, error) {
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	o, err := t.monitor.LookAt(ctx, st)
	if err != nil {
		return st, err
	}
	t.atLine = false
	if err := t.write(ctx, nil, interrupt); err != nil {
		return st, err
	}
	return t.monitor.AwaitAnswer(ctx, o, decide.AnswerLimit, func(st terminal.Status) bool { return st.Shell.Command.Phase.Done() })
}
