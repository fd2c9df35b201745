package keyboard

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/rules"
	"termbridge/internal/shell"
)

// Input is one call's worth of keys.
type Input struct {
	Text string   // typed as it is
	Keys []string // then these, each a key's bytes
	// Tool and Names, those of the keys, are for the log.
	Tool, Names string
}

func (in Input) all() string { return in.Text + strings.Join(in.Keys, "") }

// hasText reports whether there is text to type, beyond single keys.
func (in Input) hasText() bool {
	return in.Text != "" || slices.ContainsFunc(in.Keys, func(key string) bool { return isText(key) && utf8.RuneCountInString(key) > 1 })
}

// OnlyInterrupts reports whether the input is one Ctrl-C.
func (in Input) OnlyInterrupts() bool {
	return in.Text == "" && slices.Equal(in.Keys, []string{interrupt})
}

// endsLine reports whether the last key leaves no text behind: it is Enter, or Ctrl-L, U or C.
func (in Input) endsLine() bool {
	all := in.all()
	return strings.TrimRight(all, "\r\n\f\x15"+interrupt) != all
}

func isText(key string) bool { return !strings.ContainsFunc(key, unicode.IsControl) }

// Press types keys into whatever is in front, unless that would touch what is the user's.
func (t *Turn) Press(ctx context.Context, in Input) error {
	if err := t.checkApproval(in); err != nil {
		return err
	}
	return t.pressByRules(ctx, in)
}

// press types keys that the rules have passed with this verdict.
func (t *Turn) press(ctx context.Context, in Input, v rules.Verdict) error {
	before := t.Seen
	var err error
	if before.Free() {
		err = t.pressAtPrompt(ctx, in)
	} else {
		err = t.pressInJob(ctx, in)
	}
	if t.Typed {
		t.logInput(ctx, before, in, v)
	}
	return err
}

// checkApproval keeps Enter for the user, where it is theirs.
func (t *Turn) checkApproval(in Input) error {
	switch {
	case in.OnlyInterrupts():
	case t.Seen.Ledger.Last.AwaitsApproval():
		return t.refusal(Approval)
	case !t.opts.Confirm:
	case t.Seen.Free():
		return errors.New("with --confirm, a shell only takes run_command, which the user then approves")
	case !isText(in.Text) || slices.ContainsFunc(in.Keys, mayAccept):
		return errors.New("with --confirm, only the user can press Enter, Escape or a control key; type the text alone, and ask them")
	}
	return nil
}

// mayAccept reports whether some line editor's binding of a key could run a line.
func mayAccept(key string) bool {
	harmless := []string{"\t", shell.Backspace, interrupt, "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1bOA", "\x1bOB", "\x1bOC", "\x1bOD"}
	return !isText(key) && !slices.Contains(harmless, key)
}

// noteInput is called before the first key.
func (t *Turn) noteInput(in Input) error {
	t.noteSpare(in.all())
	t.mu.Lock()
	t.shownFarPrompt, t.keyedFar = false, !in.OnlyInterrupts()
	t.mu.Unlock()
	line, free := t.Seen.PromptID(), t.Seen.Free()
	err := t.note(func(l *ledger.Ledger) {
		l.Presses++
		hadText := l.Keyed.PromptID == line && l.Keyed.Text
		l.EverTyped, l.LineUnfinished, l.Keyed, l.Last.LastQuestion = true, !in.endsLine(), ledger.KeyedLine{}, ""
		if free && l.LineUnfinished {
			l.Keyed = ledger.KeyedLine{PromptID: line, Text: hadText || in.Text != "" || slices.ContainsFunc(in.Keys, isText)}
		}
		if l.Last.Open() && slices.Contains(in.Keys, interrupt) {
			l.Last.Interrupted = true
		}
	})
	if in.OnlyInterrupts() {
		return nil // a full disk must not stand in the way of Ctrl-C
	}
	return err
}

func (t *Turn) pressAtPrompt(ctx context.Context, in Input) error {
	t.atLine = true
	withdraws, typed := t.Seen.Ledger.Last.AwaitsApproval(), in
	if !withdraws && !t.keyedLine(ctx) && (!in.OnlyInterrupts() || !t.notUsers(ctx)) {
		if err := t.claimLine(ctx, in); err != nil {
			return t.explain(ctx, err)
		}
		if in.Text != "" && t.Seen.Occupant == decide.Hooked {
			typed.Text = t.leadIn() + in.Text
		}
	}
	before := t.Seen
	if err := t.noteInput(in); err != nil {
		return err
	}
	if !t.Typed {
		if err := t.typeAtPrompt(ctx, typed); err != nil {
			return err
		}
	}
	if !in.endsLine() {
		return t.noteEcho(ctx)
	}
	return t.awaitLineEnd(ctx, before, in.all())
}

// claimLine makes sure that a prompt's line is empty. A hook then follows whatever is run from it, as it
// would any command of the agent's. Where a key of the user's could land among ours unnoticed, the hook
// also enters a whole line itself.
func (t *Turn) claimLine(ctx context.Context, in Input) error {
	line, err := t.emptyLine(ctx, false)
	if err != nil || !line.hooked {
		return err
	}
	r, err := t.enrol(ctx, ledger.Record{Mode: shell.ModeKeys})
	if err != nil {
		return err
	}
	mode, text := shell.ModeKeys, ""
	if !t.info.OwnsPTY && isText(in.Text) && slices.Equal(in.Keys, []string{enter}) {
		mode, text = shell.ModeRun, in.Text
		t.book.KeepText(r, text)
	}
	_, err = t.offerToHook(ctx, r.Command, mode, text)
	return err
}

func (t *Turn) typeAtPrompt(ctx context.Context, in Input) error {
	if in.OnlyInterrupts() {
		// A shell that is still handling the hook's key would spend the signal on that.
		if err := monitor.Sleep(ctx, decide.KeyGap); err != nil {
			return err
		}
	}
	for _, s := range strokesAtPrompt(in) {
		if err := monitor.Sleep(ctx, s.gap); err != nil {
			return err
		}
		if s.entersLine() && !t.opts.History {
			_ = t.info.Hook.AdmitToHistory("") // at worst the line is kept
		}
		if err := t.send(ctx, nil, s.keys); err != nil {
			return err
		}
	}
	return nil
}

// awaitLineEnd waits for a shell to act on keys that end its line. Until then its line editor would
// drop the next call's keys after Ctrl-C, and the session would look idle after Enter.
func (t *Turn) awaitLineEnd(ctx context.Context, before decide.Observation, keys string) (err error) {
	prompted := func(st terminal.Status) bool { return st.Shell.Prompts != before.Shell.Prompts }
	switch {
	case before.Occupant == decide.Hooked && strings.ContainsAny(keys, "\r\n"+interrupt):
		_, err = t.monitor.AwaitAnswer(ctx, before, decide.PromptDelay, func(st terminal.Status) bool { return prompted(st) || !st.Shell.AtPrompt })
	case strings.Contains(keys, interrupt):
		_, err = t.monitor.AwaitStatus(ctx, before.Status, decide.PromptDelay, prompted)
	}
	return err
}

// logInput leaves out text that the terminal did not show, which may be a password.
func (t *Turn) logInput(ctx context.Context, o decide.Observation, in Input, v rules.Verdict) {
	text, names := in.Text, in.Names
	if modes := o.Front.Modes; !o.Free() && (modes == nil || !modes.Echo) {
		shown := false
		if text != "" && (modes == nil || !modes.Password()) {
			var screen terminal.Screen
			screen, shown, _ = t.monitor.AwaitScreen(ctx, decide.KeyGap, func(screen terminal.Screen) bool {
				return strings.Contains(strings.Join(screen.Rows, ""), strings.TrimSpace(text))
			})
			if shown {
				t.Echo = &screen
			}
		}
		if text != "" && !shown {
			text = "(text that was not echoed)"
		}
		if slices.ContainsFunc(in.Keys, isText) {
			names = "keys that were not echoed"
		}
	}
	if names != "" {
		text = strings.TrimSpace(text + " <" + names + ">")
	}
	t.book.Log(withVerdict(audit.Entry{Cwd: o.Cwd(), Tool: in.Tool, Text: text, State: "sent"}, v))
}
