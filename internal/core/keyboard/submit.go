package keyboard

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/rules"
	"termbridge/internal/shell"
)

// An Offer is a command for a shell.
type Offer struct {
	Command string
	// Line, if set, is typed in its place, and runs it in the folder Dir. The rules judge Command there.
	Line, Dir string
	// Tool is for the log, and Group for the ledger.
	Tool, Group string
	// Plumbing is set for a command of our own, which needs no approval.
	Plumbing bool
}

// Submitted is a command that the shell has taken.
type Submitted struct {
	Record  ledger.Record
	Status  terminal.Status
	Verdict rules.Verdict
	shell.Fitted
}

// Submit puts a command on an empty line, and presses Enter unless that is the user's to do.
// It returns once the shell has the command.
func (t *Turn) Submit(ctx context.Context, line EmptyLine, offer Offer) (s Submitted, err error) {
	s.Record = ledger.Record{Mode: shell.ModeRun, Group: offer.Group, Dir: offer.Dir}
	s.Record.Marked = !line.hooked
	if s.Verdict, err = t.judge(line, offer); err != nil {
		return s, err
	}
	reviewed := s.Verdict.Action == rules.Ask
	if line.reviewed = reviewed; line.isFar() {
		t.farRecord(&s.Record, line, offer.Command)
	}
	where := shell.Fitting{Hooked: line.hooked, Reviewed: reviewed, Remote: s.Record.Remote, Cwd: t.localCwd()}
	s.Fitted, err = t.info.Hook.Fit(line.kind, cmp.Or(offer.Line, offer.Command), where)
	if errors.Is(err, shell.ErrUnreviewable) {
		return s, t.unreviewable(err, s.Verdict, offer)
	} else if err != nil {
		return s, t.book.DiskError(err)
	}
	if reviewed {
		s.Record.Mode, s.Record.Digest, s.Record.Rule = shell.ModeConfirm, ledger.Digest(s.Text), s.Verdict.Rule
		if !line.hooked && strings.Contains(t.markedLine(line, "", s.Text), enter) {
			return s, t.unreviewable(errOneLine, s.Verdict, offer)
		}
		if s.Text, err = t.postNotice(line, s.Text, s.Verdict.Rule); err != nil {
			return s, err
		}
	}
	if s.Record, err = t.enrol(ctx, s.Record); err != nil {
		return s, err
	}
	t.book.KeepText(s.Record, offer.Command)
	entry := audit.Entry{Host: s.Record.Host, Cwd: cmp.Or(offer.Dir, s.Record.Cwd), Tool: offer.Tool, Text: offer.Command, CommandID: s.Record.ID, State: string(ledger.Running)}
	t.book.Log(withVerdict(entry, s.Verdict))
	switch {
	case line.hooked && line.isFar():
		s.Status, err = t.offerToFarHook(ctx, line, s.Record, s.Text)
	case line.hooked:
		s.Status, err = t.offerToHook(ctx, s.Record.Command, s.Record.Mode, s.Text)
	default:
		s.Status, err = t.typeMarked(ctx, line, s.Record, s.Text)
	}
	if _, refused := errors.AsType[*Refusal](err); refused {
		t.book.Log(audit.Entry{CommandID: s.Record.ID, State: string(ledger.Busy)})
	}
	if t.keepOwn(s.Record.Token, offer.Command); reviewed && err == nil {
		t.callForApproval(ctx, s.Record.Token, offer.Command)
	}
	return s, t.explain(ctx, err)
}

var errOneLine = errors.New("in this shell the user can only approve a command of one short line; send it in parts")

// unreviewable is for a command that needs approval and cannot be shown for it. If a rule asked, the agent is told which.
func (t *Turn) unreviewable(err error, v rules.Verdict, offer Offer) error {
	if v.Rule == "" {
		return err
	}
	v.Why += ", and " + err.Error()
	return t.refuseByRule(Unreviewable, v, offer.Tool, offer.Command)
}

// enrol stores the offer before any key is sent, so that it is not lost if this server dies.
func (t *Turn) enrol(ctx context.Context, r ledger.Record) (ledger.Record, error) {
	if err := t.MayAct(ctx); err != nil {
		return r, err
	}
	o := t.Seen
	r.Server, r.Shell, r.Cwd, r.UserKeys, r.Offered = t.opts.Server, o.PID(), o.Cwd(), o.UserKeys, time.Now()
	if r.Remote {
		r.Cwd = o.Ledger.Far.Cwd
	}
	err := t.note(func(l *ledger.Ledger) {
		r.Token, r.Phase, r.From = l.NewToken(), shell.Sent, r.Cwd
		t.book.Number(*l, &r)
		l.Next, l.EverTyped = r, true
		l.Presses++
	})
	return r, err
}

// offerToHook leaves text in a file, and sends the one key on which the hook loads it, if the line is empty.
func (t *Turn) offerToHook(ctx context.Context, cmd shell.Command, mode shell.Mode, text string) (terminal.Status, error) {
	o := t.Seen
	if err := t.info.Hook.Offer(cmd.Token, mode, text); err != nil {
		return o.Status, t.book.DiskError(err)
	}
	if mode == shell.ModeKeys || t.opts.History { // a line of keys is the user's to finish, until the agent presses Enter
		if err := t.info.Hook.AdmitToHistory(cmd.Token); err != nil {
			return o.Status, t.book.DiskError(err)
		}
	}
	answered := func(st terminal.Status) bool {
		return st.Shell.Command.Token == cmd.Token && st.Shell.Command.Phase != shell.Sent
	}
	// The user's Enter came first, so the key went to their command, where it has erased itself.
	overtaken := func(st terminal.Status) bool {
		return o.Shell.AtPrompt && (!st.Shell.AtPrompt || st.Shell.Prompts != o.Shell.Prompts)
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
		st, err = t.monitor.AwaitAnswer(ctx, o, o.AnswerLimit(), func(st terminal.Status) bool { return answered(st) || overtaken(st) })
	}
	if err == nil && st.Shell.AtPrompt && overtaken(st) {
		st, err = t.monitor.AwaitStatus(ctx, st, decide.LateAnswer, answered) // the key may have waited for the new prompt
	}
	// A hook that has just mended itself shows a second prompt, and the tty drops a key that comes between the two.
	if redrawn := st.Shell.AtPrompt && overtaken(st) && t.info.OwnsPTY && st.UserKeys == o.UserKeys; err == nil && redrawn && !answered(st) {
		if err = t.write(ctx, nil, o.Shell.LoadKeys()); err == nil {
			st, err = t.monitor.AwaitAnswer(ctx, o, o.AnswerLimit(), answered)
		}
	}
	if !answered(st) {
		if err == nil && !t.info.OwnsPTY && !st.Shell.AtPrompt {
			err = t.takeBack(ctx, o, o.Shell.LoadKeys())
		}
		err = cmp.Or(err, t.info.Hook.Withdraw())
		if sent && st.Closed && st.Exit == nil && t.info.OwnsPTY {
			t.Typed = true // its holder died with the answer, so it may have run
			return st, nil
		} else if _, refused := errors.AsType[*Refusal](err); refused {
			return st, err
		}
		// The hook may have read the offer just before it was withdrawn, even after a write that seemed to fail.
		var lateErr error
		st, lateErr = t.monitor.AwaitStatus(ctx, st, decide.LateAnswer, answered)
		err = cmp.Or(err, lateErr)
	}
	phase := st.Shell.Command.Phase
	switch {
	case err != nil && (!answered(st) || phase == shell.Dropped):
		return st, err
	case answered(st) && phase != shell.Refused:
		t.Typed = t.Typed || mode != shell.ModeKeys
		return st, nil
	case st.Closed:
		return st, terminal.ErrClosed
	case !answered(st) && !overtaken(st):
		return st, cmp.Or[error](t.note(func(l *ledger.Ledger) { l.UnresponsiveHook = o.Shell.Hook }), t.refusal(UnresponsiveHook))
	case !st.Shell.AtPrompt:
		return st, cmp.Or[error](t.look(ctx), t.refusal(NoPrompt))
	}
	return st, t.refusal(Typing)
}
