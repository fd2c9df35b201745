package keyboard

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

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
	// AsTyped is set for one short line that is to do just what typing it would, even if that ends the shell.
	AsTyped bool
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
	line.reviewed = reviewed
	if line.isFar() {
		t.farRecord(&s.Record, line, offer.Command)
	}
	where := shell.Fitting{Hooked: line.hooked, Reviewed: reviewed, Remote: s.Record.Remote, Cwd: t.localCwd()}
	if s.Text = offer.Command; !offer.AsTyped {
		s.Fitted, err = t.info.Hook.Fit(line.kind, cmp.Or(offer.Line, offer.Command), where)
	}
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
	entry := audit.Entry{
		Host: s.Record.Host, Cwd: cmp.Or(offer.Dir, s.Record.Cwd), Tool: offer.Tool,
		Text: offer.Command, CommandID: s.Record.ID, State: string(ledger.Running),
	}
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
	t.keepOwn(s.Record.Token, offer.Command)
	if reviewed && err == nil {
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
