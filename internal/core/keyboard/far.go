package keyboard

import (
	"cmp"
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

// This file types at a shell behind ssh or the like.

const (
	// GNU screen drops input once its program is 8 KB behind, so a multiplexer gets pacedBytes every pacedGap.
	pacedBytes = 2048
	pacedGap   = 25 * time.Millisecond
)

// farLine makes sure that a far shell's line is empty. It greets the shell unless that is surely the one that it last greeted.
func (t *Turn) farLine(ctx context.Context) (EmptyLine, error) {
	screen, err := t.awaitFarPrompt(ctx)
	if greetingHangs(screen, err) {
		if err = t.write(ctx, nil, interrupt); err == nil {
			_, err = t.awaitFar(ctx, "", decide.ShowsShellPrompt)
		}
		if err == nil {
			screen, err = t.awaitFarPrompt(ctx)
		}
	}
	if err != nil {
		return EmptyLine{}, err
	}
	t.recallDestination()
	far, _ := t.Seen.FarShell()
	if t.inMultiplexer = screen.Alternate; !t.Seen.StillThere(screen) {
		t.monitor.CollectFarCommands(ctx, t.Seen) // ahead of the agent's, and before a new hook starts its own list
		if far, screen, err = t.greet(ctx, decide.PromptOf(decide.InnerScreen(screen)).Text); err != nil {
			return EmptyLine{}, err
		}
	}
	prompt := decide.PromptOf(decide.InnerScreen(screen)).Text
	known := ledger.UnhookedShell{PID: far.PID, Kind: far.Kind, Prompt: strings.TrimSpace(prompt)}
	if t.atKnownPrompt(prompt) || known.Prompt == "" {
		known.Prompt = t.Seen.KnownPrompt()
	}
	t.Seen.Kind = far.Kind
	if err := t.note(func(l *ledger.Ledger) { l.EverTyped, l.Unhooked, l.Far = true, known, far }); err != nil {
		return EmptyLine{}, err
	}
	if err := t.checkMoved(t.destination(far.Place, screen)); err != nil {
		return EmptyLine{}, err
	}
	// Only the screen shows a command's marks inside a far tmux, or wherever the stream lacks them.
	drawn := screen.Alternate || t.info.OwnsPTY && !far.Streamed && (far.Keys || marksByFunction(far))
	return EmptyLine{kind: far.Kind, hooked: far.Keys, prompt: prompt, far: far, screenOnly: drawn}, nil
}

// marksByFunction reports whether a far shell without the hook has been given the function for shell.FarLine.
func marksByFunction(far ledger.FarShell) bool {
	return far.Kind == shell.POSIX || far.Kind == shell.Bash
}

// awaitFarPrompt returns a screen that shows a far shell's empty line, or refuses.
func (t *Turn) awaitFarPrompt(ctx context.Context) (screen terminal.Screen, err error) {
	echo := decide.TypingGap + t.Seen.Ledger.Far.RoundTrip
	if t.info.OwnsPTY && t.mayHaveTyped() { // their keys, an Enter among them, may still be on the way
		if err := monitor.Sleep(ctx, echo); err != nil {
			return screen, err
		}
	}
	typed, pid, began := t.Seen.UserKeys, t.Seen.PID(), time.Now()
	var line decide.FarLine
	_, err = monitor.Poll(ctx, decide.EchoLimit/2, func() (bool, error) {
		if screen, err = t.monitor.Screen(ctx); err != nil {
			return false, err
		}
		// After the screen, since the prompt on it may be that of the local shell behind an ssh that has just ended.
		err = t.look(ctx)
		line = t.Seen.JudgeFar(screen)
		if line == decide.FarTyped && t.Seen.FarPromptCovered(screen) && time.Since(began) >= echo+decide.PromptDelay {
			line = decide.FarReady
		}
		drawn := decide.PromptOf(decide.InnerScreen(screen)).Visible() || line == decide.FarProgram
		return line == decide.FarReady || drawn && time.Since(began) >= echo, err
	})
	if err == nil && (t.Seen.PID() != pid || t.Seen.Occupant != decide.Remote) {
		err = t.connectionGone(ctx, "")
	}
	switch {
	case err != nil:
		return screen, err
	case line == decide.FarReady && t.Seen.UserKeys == typed:
		return screen, nil
	case t.Seen.Ledger.Last.AwaitsApproval():
		return screen, t.refusal(Approval)
	case line == decide.FarProgram:
		return screen, t.refusal(FarProgram)
	case line == decide.FarFullScreen:
		return screen, t.refusal(FullScreen)
	}
	return screen, t.refusal(Typing)
}

// offerToFarHook sends a command behind the hook's key, and waits until the hook has taken it. Over a link
// that has stalled it may still do so later, so without an answer the command is left open.
func (t *Turn) offerToFarHook(ctx context.Context, line EmptyLine, r ledger.Record, text string) (st terminal.Status, err error) {
	keys, err := t.info.Hook.OfferFar(line.far.Far, shell.FarOffer{
		Command: r.Command, Mode: r.Mode, Text: text, MarksOnly: line.screenOnly, History: t.opts.History,
	})
	if err != nil {
		return t.Seen.Status, t.book.DiskError(err)
	}
	if err := t.sendCommand(ctx, r, keys); err != nil {
		return t.Seen.Status, err
	}
	ctx, cancel := uncancelled(ctx)
	defer cancel()
	switch {
	case !r.Marked:
		st, err = t.monitor.AwaitStatus(ctx, t.Seen.Status, decide.AnswerLimit, func(st terminal.Status) bool {
			return st.Shell.Command.Token == r.Token && st.Shell.Command.Phase != shell.Sent
		})
	case r.Mode == shell.ModeRun:
		st, err = t.awaitFarMark(ctx, r)
	default:
		st, err = t.monitor.Now(ctx)
	}
	switch c := st.Shell.Command; {
	case err != nil:
	case c.Token == r.Token && c.Phase == shell.Refused:
		err = t.notTaken(st)
	case st.Shell.Prompts != r.Prompts && len(keys) >= ttyQueue:
		_ = t.clearSpill(ctx, keys) // the status says that the connection has ended
	}
	return st, err
}

// sendCommand sends a command's keys. The back end could not follow one that is ScreenOnly, so only the ledger is told of that.
func (t *Turn) sendCommand(ctx context.Context, r ledger.Record, keys string) error {
	if !r.ScreenOnly {
		return t.send(ctx, &r.Command, keys)
	}
	first := min(len(keys), pacedBytes)
	if err := t.send(ctx, nil, keys[:first]); err != nil {
		return err
	}
	rest, cancel := uncancelled(ctx)
	defer cancel()
	if err := t.writePaced(rest, keys[first:]); err != nil {
		return err
	}
	state := t.Seen.Shell
	state.Submit(r.Command)
	_, err := t.book.Update(state, nil)
	return err
}

// writePaced sends keys that a far shell is already waiting for, so neither the user's keys nor a pause stops them.
func (t *Turn) writePaced(ctx context.Context, keys string) error {
	for keys != "" {
		n := len(keys)
		if t.inMultiplexer {
			n = min(n, pacedBytes)
			if err := monitor.Sleep(ctx, pacedGap); err != nil {
				return err
			}
		}
		if err := t.term.Write(ctx, keys[:n]); err != nil {
			return err
		}
		keys = keys[n:]
	}
	return nil
}

// awaitFarMark waits for the start mark of a hook that cannot report, or for its note on why there will be none.
func (t *Turn) awaitFarMark(ctx context.Context, r ledger.Record) (terminal.Status, error) {
	var typing, notRun bool
	_, err := monitor.Poll(ctx, decide.AnswerLimit, func() (bool, error) {
		if err := t.look(ctx); err != nil || !t.Seen.InFarCommand() || !t.Seen.Ledger.Last.Started.IsZero() {
			return true, err
		}
		screen, err := t.monitor.Screen(ctx)
		typing, notRun = shell.NoteIn(screen.Rows, r.Token, shell.NoteTyping), shell.NoteIn(screen.Rows, r.Token, shell.NoteNotRun)
		return typing || notRun, err
	})
	switch {
	case typing:
		err = t.notTaken(t.Seen.Status)
	case notRun:
		err = t.note((*ledger.Ledger).Abandon)
	case errors.Is(err, terminal.ErrClosed):
		err = nil // the status says so
	}
	return t.Seen.Status, err
}

// notTaken refuses a command that the far hook has dropped, as the line was not empty after all.
func (t *Turn) notTaken(st terminal.Status) error {
	t.Typed, t.Seen.Status = false, st
	err := t.note(func(l *ledger.Ledger) {
		l.Abandon()
		l.Last.EndReturned = true
	})
	return cmp.Or[error](err, t.refusal(Typing))
}

// farRecord adds to a command's record what following it on the far side takes.
func (t *Turn) farRecord(r *ledger.Record, line EmptyLine, command string) {
	r.Remote, r.Host, r.ScreenOnly, r.Prompts = true, line.far.Host, line.screenOnly, t.Seen.Shell.Prompts
	r.Marked, r.OpensShell = line.screenOnly || !line.far.Reports() || !t.info.OwnsPTY, shell.OpensShell(command)
	r.FarApproval = line.hooked && line.reviewed
	r.StaysOnHost = shell.StaysOnHost(command)
	r.LeavesWith, r.Leaves = shell.Leaves(command)
	if last := t.Seen.Ledger.Last; r.Leaves && r.LeavesWith == nil && !t.greeted && !line.far.Reports() && last.Remote {
		r.LeavesWith = last.Exit // a bare exit passes on the last status
	}
}
