package keyboard

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// This file types into a running program. Whatever that leaves unread would go to the shell behind it,
// so a line is typed only when the one before it has been read, and is taken back if it is not read itself.

// Shown notes that the agent has been given the screen that o saw. It may type into that job until the user is seen to.
// atFarPrompt says that a far shell's empty line comes next. A pane does not count the user's keys, so only its loss shows them.
func (k *Keyboard) Shown(o decide.Observation, atFarPrompt bool) {
	if o.Free() {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.shown, k.shownFarPrompt = o.PromptID(), atFarPrompt
}

// BackAtFarPrompt notes that the agent has been told of a far command's end.
func (k *Keyboard) BackAtFarPrompt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.shownFarPrompt, k.keyedFar = true, false
}

// onlyControls reports whether the input is one control character that neither is text nor enters any.
func (in Input) onlyControls() bool {
	all := in.all()
	return in.Text == "" && len(all) == 1 && !isText(all) && !strings.ContainsAny(all, "\r\n\t\b\x7f")
}

// lookFirst has the agent look before it types into a job that the user has started, or has typed into.
func (t *Turn) lookFirst(ctx context.Context, in Input) error {
	o := t.Seen
	agentsAlone := !o.UsersJob() && o.UserKeys == o.Ledger.Last.UserKeys
	_, greeted := o.FarShell()
	t.mu.Lock()
	shown, shownFarPrompt, keyedFar := t.shown == o.PromptID(), t.shownFarPrompt, t.keyedFar
	t.mu.Unlock()
	mayBeAtFarPrompt := greeted && o.UsersJob() || shownFarPrompt && o.Occupant == decide.Remote
	if (in.OnlyInterrupts() || agentsAlone) && !mayBeAtFarPrompt {
		return nil
	}
	screen, err := t.ScreenBefore(ctx)
	if err != nil && !in.OnlyInterrupts() { // which a failed read must not hold up
		return err
	}
	if shownFarPrompt && o.Occupant == decide.Remote && !o.AtFarPrompt(screen) {
		shown = false
	}
	// Without the cursor, a silent command looks like a line that has not been entered. The agent may have started it, or mean to stop it.
	mayBeEntered := screen.Cursor == nil && (keyedFar || in.OnlyInterrupts())
	switch {
	case o.UserTypedFar(screen) && !mayBeEntered:
		return t.refusal(Typing)
	case in.OnlyInterrupts():
	case o.UsersJob() && o.AsksPassword(screen):
		return t.refusal(Password)
	case !shown && !in.onlyControls():
		return t.refusal(NotShown)
	case o.UsersJob() && t.hidesReading() && in.hasText() && !in.endsLine() && !t.opts.Confirm:
		return errors.New("half a line could be left for the user's shell, unnoticed; send it with enter")
	}
	return nil
}

// checkLineLength refuses what the tty would cut short without a word.
func checkLineLength(text string) error {
	limit := 4095
	if runtime.GOOS == "darwin" {
		limit = 1023
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if len(line) > limit {
			return fmt.Errorf("this program reads plain lines, which the terminal cuts at %d bytes; give it a file instead", limit)
		}
	}
	return nil
}

func (t *Turn) pressInJob(ctx context.Context, in Input) error {
	first := t.Seen
	canonical := first.Front.Modes != nil && first.Front.Modes.Canonical
	if canonical {
		if err := checkLineLength(in.all()); err != nil {
			return err
		}
	}
	if err := t.checkKeysMoved(ctx, in); err != nil {
		return err
	}
	if err := t.lookFirst(ctx, in); err != nil {
		return err
	}
	var screen terminal.Screen
	if !in.onlyControls() { // Ctrl-C must not wait for a read
		var err error
		if screen, err = t.ScreenBefore(ctx); err != nil {
			return err
		}
	}
	if err := t.checkTypeAhead(ctx, in, screen); err != nil {
		return err
	}
	if err := t.noteInput(in); err != nil {
		return err
	}
	strokes := strokesInJob(in, enterGap(first, screen), readsByLine(first, screen))
	// The agent's own job may be left single keys: they run nothing, and the agent can clear them.
	followed := slices.ContainsFunc(strokes, stroke.entersLine) || first.UsersJob() && !in.onlyControls()
	lines := 0
	for _, s := range strokes {
		err := t.typeStroke(ctx, first, s, followed && gapAfter(s.keys) == 0)
		if refused, ok := errors.AsType[*Refusal](err); ok {
			refused.Lines = lines
		} else if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("the call's time ran out after %d lines; send the rest in another", lines)
		}
		if err != nil {
			return err
		}
		if s.entersLine() {
			lines++
		}
	}
	t.notePrompt(first, screen, in)
	return nil
}

// ScreenBefore reads the screen once for all that is decided before the first key. Each read may be an Apple Event.
func (t *Turn) ScreenBefore(ctx context.Context) (terminal.Screen, error) {
	if t.before == nil {
		screen, err := t.monitor.Screen(ctx)
		if err != nil {
			return screen, err
		}
		t.before = &screen
	}
	return *t.before, nil
}

// notePrompt remembers a prompt at which the job has taken text, so that it is known when it comes back.
func (t *Turn) notePrompt(before decide.Observation, screen terminal.Screen, in Input) {
	if !decide.AtLinePrompt(before, screen) || in.onlyControls() {
		return
	}
	prompt, _ := before.AsPrompt(decide.UnfinishedLine(screen))
	// If this cannot be written, the prompt is judged by its looks again.
	_ = t.note(func(l *ledger.Ledger) { l.Answered = l.Answered.With(before.Job(), prompt) })
}

// enterGap returns the pause between text and its Enter, or together if they can be one write.
func enterGap(o decide.Observation, screen terminal.Screen) time.Duration {
	modes, atPrompt := o.Front.Modes, decide.AtLinePrompt(o, screen)
	prompt, _ := o.AsPrompt(decide.UnfinishedLine(screen))
	switch {
	case modes != nil && modes.Canonical: // the tty hands over a whole line or nothing
		return together
	case atPrompt && modes != nil && modes.Editing() && (modes.Signals || prompt.REPL): // readline and its kin
		return together
	case atPrompt && prompt.REPL && decide.PromptIsKnown(o, screen): // it has come back, so it takes whole lines
		return together
	case atPrompt && o.Occupant == decide.Remote: // a far shell or REPL, which takes a pasted line
		return together
	case atPrompt, screen.Alternate && modes != nil && modes.Signals:
		return decide.KeyGap
	}
	return decide.PasteGap
}

// readsByLine reports whether a text has to be typed a line at a time. ssh and editors read all that is there.
func readsByLine(o decide.Observation, screen terminal.Screen) bool {
	relayed := o.Front.Device == "" || o.Occupant == decide.Remote || o.Occupant == decide.Multiplexer
	return !relayed && (!o.Raw() || !screen.Alternate)
}

// typeStroke types one stroke, if the job that was seen first is still there. With followed, it makes sure that the job reads it.
func (t *Turn) typeStroke(ctx context.Context, first decide.Observation, s stroke, followed bool) error {
	if err := monitor.Sleep(ctx, s.gap); err != nil {
		return err
	}
	var err error
	if followed {
		err = t.awaitReader(ctx, first)
	} else if t.Typed {
		err = t.lookForJob(ctx, first)
	}
	if err != nil {
		return err
	}
	typedBefore, blocked := t.Typed, t.Seen.Front.Input == tty.Reading
	err = t.send(ctx, nil, s.keys)
	// Only a terminal that we hold has passed the last line on by the time that we look.
	surelyRead := blocked && !t.Seen.Raw() && t.info.OwnsPTY
	if err != nil || !followed || surelyRead {
		return err
	}
	err = t.awaitRead(ctx, first, s.keys)
	if refusedFor(err, Withdrawn) {
		t.Typed = typedBefore
	}
	return err
}

// lookForJob refreshes Seen, and refuses if the job that was seen first is gone.
func (t *Turn) lookForJob(ctx context.Context, first decide.Observation) error {
	if err := t.look(ctx); err != nil {
		return err
	}
	now := t.Seen
	sameLine := !now.Free() && now.Shell.Prompts == first.Shell.Prompts && now.UsersJob() == first.UsersJob()
	// The agent's own command may go from one program to the next.
	sameProgram := now.PID() == first.PID() || !first.UsersJob() && first.Occupant != decide.Remote
	if !sameLine || !sameProgram {
		return t.refusal(JobEnded)
	}
	return nil
}

func (t *Turn) unread() bool { return t.monitor.System.Unread(t.Seen.Front.Device) > 0 }

// awaitReader waits until the job has read all earlier input and, where the system shows that, is reading again.
func (t *Turn) awaitReader(ctx context.Context, first decide.Observation) error {
	limit := decide.BusyLimit
	if first.UsersJob() || first.Raw() {
		limit = decide.ReadLimit
	}
	ready, err := monitor.Poll(ctx, limit, func() (bool, error) {
		unread := t.unread() // first, so that a job which has just read its last line is seen at work
		err := t.lookForJob(ctx, first)
		return !unread && (t.Seen.Front.Input != tty.Working || t.Seen.Occupant == decide.Remote), err
	})
	// A program that takes single keys may check for them without ever blocking.
	if err == nil && !ready && (!t.Seen.Raw() || t.unread()) {
		return t.refusal(NotReading)
	}
	return err
}

// awaitRead takes back what the job does not read. It does so even for a cancelled call.
func (t *Turn) awaitRead(ctx context.Context, first decide.Observation, keys string) error {
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	limit := decide.ReadLimit
	if t.Seen.Raw() {
		limit = decide.BusyLimit
	}
	// A terminal may answer a write before it has passed the keys on.
	if err := monitor.Sleep(ctx, decide.CatchUp); err != nil {
		return err
	}
	// A long text comes through the tty's small queue in parts, so that is not empty until the end.
	const queueSize = 1024
	read, err := monitor.Poll(ctx, limit*time.Duration(1+len(keys)/queueSize), func() (bool, error) {
		if !t.unread() {
			return true, nil
		}
		return false, t.lookForJob(ctx, first)
	})
	if failed := err != nil && !refusedFor(err, JobEnded); read || failed {
		return err
	}
	return t.withdraw(ctx, keys)
}
