package keyboard

import (
	"context"
	"errors"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// An EmptyLine is the proof that Submit asks for. Only Turn.EmptyLine makes one. In a hooked shell
// the proof is completed by the hook, which checks the line and loads the command in one step.
type EmptyLine struct {
	kind       shell.Kind
	hooked     bool
	prompt     string          // as it was seen, in a shell without the hook
	far        ledger.FarShell // if it is behind ssh or the like
	screenOnly bool            // see ledger.Record.ScreenOnly
	reviewed   bool            // what goes on it waits for the user's Enter
}

// Kind returns the kind of shell whose line it is.
func (l EmptyLine) Kind() shell.Kind { return l.kind }

func (l EmptyLine) isFar() bool { return l.far.ID != "" }

// ErrNoHook means that the shell in front can only be used through a hook, and that will not load.
var ErrNoHook = errors.New("PowerShell takes commands only through termbridge's hook, which needs the PSReadLine module " +
	"and the full language mode; ask the user to import PSReadLine in their profile, or to name another shell with --shell")

// EmptyLine makes sure that a shell is at its prompt with nothing on the line, by looking and never by
// editing. It loads the hook where it can. remote is the caller's word that the prompt is behind ssh or the like.
func (t *Turn) EmptyLine(ctx context.Context, remote bool) (EmptyLine, error) {
	t.atLine = true
	line, err := t.emptyLine(ctx, remote)
	return line, t.explain(ctx, err)
}

func (t *Turn) emptyLine(ctx context.Context, remote bool) (EmptyLine, error) {
	if err := t.catchUp(ctx); err != nil {
		return EmptyLine{}, err
	}
	switch o := t.Seen; {
	case remote && o.Free():
		return EmptyLine{}, t.refusal(NotRemote)
	case o.Ledger.Last.AwaitsApproval() && o.Occupant == decide.Hooked:
		return EmptyLine{}, t.refusal(Approval)
	case o.Occupant == decide.Hooked:
		return t.hookedLine(ctx)
	case o.Occupant == decide.Remote && remote:
		return t.farLine(ctx)
	case o.Occupant == decide.Unhooked:
		return t.unhookedLine(ctx)
	case o.Shell.Kind.Traits().HookOnly && !o.Shell.Keys && o.Shell.AtPrompt:
		return EmptyLine{}, ErrNoHook
	}
	return EmptyLine{}, t.refusal(NoPrompt)
}

// mayHaveTyped reports whether the user can have pressed a key since the agent's last command.
func (t *Turn) mayHaveTyped() bool {
	last := t.Seen.Ledger.Last
	if t.info.OwnsPTY {
		return t.Seen.UserKeys != last.UserKeys
	}
	return time.Since(last.Started) >= last.Took+decide.ReactionTime
}

// catchUp lets a shell act on the keys that the user has just pressed. If the last was Enter,
// the shell still looks as if it were at its prompt, and our keys would go to their command.
func (t *Turn) catchUp(ctx context.Context) error {
	lagging := func() bool { return t.Seen.AtPrompt() && t.monitor.Lagging(t.Seen.Front) }
	if !t.Seen.AtPrompt() || !t.mayHaveTyped() || !t.info.OwnsPTY && !lagging() {
		return nil
	}
	_, err := monitor.Poll(ctx, decide.ReadLimit, func() (bool, error) {
		typed, lagged := t.Seen.UserKeys, lagging()
		err := monitor.Sleep(ctx, decide.CatchUp)
		if err == nil {
			t.Seen, err = t.monitor.Settle(ctx, time.Time{})
		}
		return !lagged && !lagging() && t.Seen.UserKeys == typed, err
	})
	return err
}

// hookedLine leaves the line itself to the hook. But the hook's key would end a history search, so that is looked for.
func (t *Turn) hookedLine(ctx context.Context) (EmptyLine, error) {
	if err := t.clearUnreadAnswer(ctx); err != nil {
		return EmptyLine{}, err
	}
	hookLooks := t.Seen.Keyless || t.Seen.Kind.Traits().SeesSearch
	maySearch := t.Seen.MaySearch || !hookLooks && t.mayHaveTyped()
	if maySearch && !t.keyedControlsOnly() {
		screen, err := t.monitor.Screen(ctx)
		if err != nil {
			return EmptyLine{}, err
		} else if decide.Searching(screen) {
			return EmptyLine{}, t.refusal(Typing)
		}
	}
	return EmptyLine{kind: t.Seen.Kind, hooked: true}, nil
}

// unhookedLine is for a shell that has no hook, or none yet.
func (t *Turn) unhookedLine(ctx context.Context) (EmptyLine, error) {
	o := &t.Seen
	if err := t.clearOwnControls(ctx); err != nil {
		return EmptyLine{}, err
	}
	loadsHook := t.mayLoadHook()
	prompt, err := t.judgeLine(ctx, loadsHook && o.Kind.Traits().PutsAside && o.Front.Editing())
	if err != nil {
		return EmptyLine{}, err
	}
	known := o.Ledger.Unhooked
	if !t.atKnownPrompt(prompt) {
		known.Prompt = strings.TrimSpace(prompt)
	}
	known.PID, known.Kind = o.PID(), o.Kind
	err = t.note(func(l *ledger.Ledger) { l.EverTyped, l.Unhooked = true, known })
	switch {
	case err != nil:
		return EmptyLine{}, err
	case loadsHook:
		return t.loadHook(ctx, prompt)
	case o.Kind.Traits().HookOnly:
		return EmptyLine{}, ErrNoHook
	}
	return EmptyLine{kind: o.Kind, prompt: prompt}, nil
}

// atKnownPrompt allows for output that ended in mid-line, ahead of the prompt.
func (t *Turn) atKnownPrompt(prompt string) bool {
	known := t.Seen.KnownPrompt()
	return known != "" && strings.HasSuffix(strings.TrimSpace(prompt), known)
}

// judgeLine returns the prompt of an empty line. putsAside says that what will be
// typed gives back any text that is there after all, so that an unfamiliar prompt will do.
func (t *Turn) judgeLine(ctx context.Context, putsAside bool) (prompt string, err error) {
	o := t.Seen
	first, _, err := t.monitor.AwaitScreen(ctx, decide.EchoLimit/2, func(screen terminal.Screen) bool {
		return screen.Alternate || o.InMarked() || decide.PromptOf(screen).Visible()
	})
	switch {
	case err != nil:
		return "", err
	case first.Alternate:
		return "", t.refusal(FullScreen)
	case o.InMarked() && !o.PromptIsBack(first):
		return "", t.refusal(NoPrompt)
	case o.JudgePrompt(first) == decide.Empty:
		return decide.PromptOf(first).Text, t.checkFront(ctx)
	}
	// The prompt may be half drawn, or someone may be typing.
	if err := monitor.Sleep(ctx, decide.TypingGap); err != nil {
		return "", err
	}
	second, err := t.monitor.Screen(ctx)
	prompt = decide.PromptOf(second).Text
	state, steady := o.JudgePrompt(second), prompt == decide.PromptOf(first).Text
	switch {
	case err != nil:
		return "", err
	case state == decide.Empty, state == decide.Unfamiliar && putsAside && steady:
		return prompt, t.checkFront(ctx)
	case o.Ledger.Last.AwaitsApproval():
		return "", t.refusal(Approval)
	}
	return "", t.refusal(Typing)
}

// checkFront refuses if the job that was seen has left the front. Reading a screen takes time, and the
// prompt on it may be that of a program just started.
func (t *Turn) checkFront(ctx context.Context) error {
	front, err := t.monitor.Front(ctx)
	if err != nil || len(t.Seen.Front.Job) == 0 || len(front.Job) > 0 && front.Job[0].PID == t.Seen.PID() {
		return err
	}
	if t.Seen, err = t.monitor.Settle(ctx, time.Time{}); err != nil {
		return err
	}
	return t.refusal(NoPrompt)
}
