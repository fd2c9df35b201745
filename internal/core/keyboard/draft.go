package keyboard

import (
	"context"
	"slices"
	"strings"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/rules"
	"termbridge/internal/shell"
)

// This file applies the user's rules to a line that is typed key by key, over one call or several.

// A draft is the line that this server has been typing key by key. It is kept in memory alone,
// as it may be part of a password.
type draft struct {
	rules.Draft
	reader decide.Reader
	// line and presses say what it was typed at. If either has changed, so may the line.
	line    ledger.PromptID
	presses uint64
	held    bool // it waits for the user's Enter
}

// currentDraft returns what is on the line that keys would go to.
func (t *Turn) currentDraft(ctx context.Context) (draft, error) {
	const unseen = "the line holds text that this server did not type"
	o := t.Seen
	t.mu.Lock()
	d := t.draft
	t.mu.Unlock()
	current := d.line == o.PromptID() && d.presses == o.Ledger.Presses && d.Draft != rules.Draft{}
	if o.Free() {
		keyed := t.keyedLine(ctx)
		switch {
		case current && (keyed || strings.HasSuffix(d.Text, "\n")):
			return d, nil
		case keyed:
			return draft{Draft: rules.Draft{Unknown: unseen}, reader: decide.ShellPrompt}, nil
		}
		return draft{reader: decide.ShellPrompt}, nil // Press goes on to prove that it is empty
	}
	if !o.MayHideShell() {
		return draft{}, nil
	}
	if current && !d.held {
		return d, nil
	}
	screen, err := t.monitor.Screen(ctx)
	reader := decide.ReaderOf(o, screen)
	switch {
	case current && reader != decide.ShellPrompt && strings.Contains(strings.Join(screen.Rows, ""), strings.TrimSpace(d.Text)):
		return d, err // the user has not yet answered
	case reader == decide.UsedPrompt:
		return draft{Draft: rules.Draft{Unknown: unseen}, reader: reader}, err
	}
	return draft{reader: reader}, err
}

func (t *Turn) keepDraft(d draft, err error) {
	if err != nil && !t.Typed {
		return
	}
	if err != nil {
		d.Unknown = "only some of the last keys were typed"
	}
	d.line, d.presses = t.Seen.PromptID(), t.Seen.Ledger.Presses
	t.mu.Lock()
	defer t.mu.Unlock()
	t.draft = d
}

// judgeKeys gives the verdict on what keys would enter, and the offset of the key that would enter it.
// Under --confirm the user presses every Enter, so the text is judged before that.
func (t *Turn) judgeKeys(d draft, in Input) (v rules.Verdict, text string, at int) {
	keys := in.all()
	if t.opts.Confirm && in.Text != "" {
		keys += enter
	}
	_, entry := d.Type(keys)
	entersNothing := entry == nil || strings.TrimSpace(entry.Text) == "" && entry.Unknown == ""
	if d.reader == decide.NoShell || entersNothing {
		return v, "", 0
	}
	kind := t.Seen.Kind
	if unhooked := t.Seen.Ledger.Unhooked; kind == "" && unhooked.PID == t.Seen.PID() {
		kind = unhooked.Kind
	}
	line := rules.Line{
		Text: entry.Text, Shell: kind, Cwd: t.localCwd(), Typed: true, Unknown: entry.Unknown, MayBeText: d.reader == decide.MaybeShell,
	}
	return rules.Load(t.opts.Rules).Judge(line, false), strings.TrimSpace(entry.Text), entry.At
}

// pressByRules is press, up to an Enter that the rules keep for the user or forbid.
func (t *Turn) pressByRules(ctx context.Context, in Input) error {
	if in.OnlyInterrupts() {
		return t.press(ctx, in, rules.Verdict{}) // which leaves every draft out of date
	}
	d, err := t.currentDraft(ctx)
	if err != nil {
		return err
	}
	if err := t.checkMask(d.Text + in.all()); err != nil {
		return err
	}
	v, text, at := t.judgeKeys(d, in)
	switch {
	case v.Action == rules.Deny:
		return t.denyKeys(ctx, Denied, d, v, in.Tool, text)
	case v.Action == rules.Ask && v.Rule != "" && t.tall(text[strings.LastIndexByte(text, '\n')+1:]):
		v.Why += ", and the line is too long for them to see; use run_command, which shows all of it"
		return t.denyKeys(ctx, Unreviewable, d, v, in.Tool, text)
	case v.Action == rules.Ask && !t.opts.Confirm && strings.Trim(in.all()[at+1:], "\r\n") != "":
		return t.refuseByRule(NotLast, v, in.Tool, text)
	case v.Action == rules.Ask && !t.opts.Confirm:
		return t.hold(ctx, d, v, in.before(at), text)
	}
	err = t.press(ctx, in, v)
	d.Draft, _ = d.Type(in.all())
	d.held = false
	t.keepDraft(d, err)
	if err == nil && t.opts.Confirm && in.Text != "" && !slices.Contains(in.Keys, interrupt) {
		t.Held = &v
		t.callForApproval(ctx, "", "text for "+t.Seen.Front.Program()) // which may be a password
	}
	return err
}

// denyKeys also clears the earlier pieces off a prompt, where a stray Enter of the user's would run them.
func (t *Turn) denyKeys(ctx context.Context, cause Cause, d draft, v rules.Verdict, tool, text string) error {
	refusal := t.refuseByRule(cause, v, tool, text)
	refusal.Leftover = d.Draft != rules.Draft{}
	if refusal.Leftover && t.Seen.Free() {
		refusal.Leftover = t.pressAtPrompt(ctx, Input{Keys: []string{interrupt}}) != nil
	}
	return refusal
}

// hold types a line without its Enter. Where a hook follows the line, it becomes a command that waits
// for approval, as one that was submitted whole does.
func (t *Turn) hold(ctx context.Context, d draft, v rules.Verdict, in Input, text string) error {
	t.Held = &v
	if in.all() == "" && d.held {
		return nil
	}
	var err error
	if in.all() != "" {
		err = t.press(ctx, in, rules.Verdict{})
	}
	d.Draft, _ = d.Type(in.all())
	d.held = true
	t.keepDraft(d, err)
	if err != nil {
		return err
	}
	t.noticeKeys(ctx, d, v.Rule)
	entry := withVerdict(audit.Entry{Cwd: t.Seen.Cwd(), Tool: in.Tool, Text: text, State: string(ledger.Waiting)}, v)
	if entry.Text == "" {
		entry.Text = "(a line that cannot be seen)"
	}
	err = t.look(ctx)
	token := ""
	next := t.Seen.Ledger.Next
	hookFollows := next.Mode == shell.ModeKeys && next.Token == t.Seen.Shell.Command.Token && t.Seen.Free()
	if err == nil && hookFollows {
		entry.CommandID, entry.State, token = next.ID, string(ledger.Running), next.Token
		err = t.note(func(l *ledger.Ledger) { l.Next.Mode, l.Next.Keyed, l.Next.Rule = shell.ModeConfirm, true, v.Rule })
	}
	t.book.Log(entry)
	t.callForApproval(ctx, token, entry.Text)
	return err
}

// before returns the input up to an offset in its keys.
func (in Input) before(at int) Input {
	if at < len(in.Text) {
		return Input{Text: in.Text[:at], Tool: in.Tool}
	}
	kept, length := 0, len(in.Text)
	for length+len(in.Keys[kept]) <= at {
		length += len(in.Keys[kept])
		kept++
	}
	names := strings.Fields(in.Names)
	in.Keys, in.Names = in.Keys[:kept], strings.Join(names[:min(kept, len(names))], " ")
	return in
}
