package session

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"strings"
	"time"

	"termbridge/internal/audit"
	"termbridge/internal/shell"
	"termbridge/internal/terminal"
)

// lateAnswer is how long a hook that was just reading its command may still take to say so.
const lateAnswer = 300 * time.Millisecond

// submit puts a command on the line of a prepared seat, and returns once the shell has it.
func (s *session) submit(ctx context.Context, t seat, r Run) (terminal.Status, record, error) {
	rec := record{Mode: shell.ModeRun, Group: r.Group}
	text, offer := r.Command, s.offerMarked
	if t.occupant == hooked {
		text, offer = shell.Group(t.kind, text), s.offerToHook
	}
	if s.m.opts.Confirm && !r.plumbing {
		rec.Mode, rec.Digest = shell.ModeConfirm, digest(text)
	}
	if fits := shell.FitsLine(text); !fits && rec.Mode == shell.ModeConfirm {
		return t.Status, rec, errors.New("the user cannot review a command that is past 16 KB or holds control characters; shorten it, or make them with printf")
	} else if !fits && t.occupant != relay || t.occupant == hooked && rec.Mode == shell.ModeRun && shell.ChangesParsing(t.kind, r.Command) {
		var err error
		if text, err = s.Hook.Stow(t.kind, r.Command); err != nil {
			return t.Status, rec, s.diskError(err)
		}
	}
	st, rec, err := offer(ctx, t, r, rec, text)
	if err != nil {
		if rec.ID != 0 {
			s.unsure.Store(new(rec.Command))
		}
		if refused, ok := asRefusal(err); ok && rec.ID != 0 {
			s.note(audit.Entry{CommandID: rec.ID, State: string(refused.State)})
		}
		return st, rec, err
	}
	s.mu.Lock()
	s.mine = rec
	s.mu.Unlock()
	return st, rec, nil
}

// enrol stores and logs the offer before any key is sent, so that neither is lost if this server dies.
func (s *session) enrol(ctx context.Context, t seat, r Run, rec record) (record, error) {
	if err := s.mayType(ctx); err != nil {
		return rec, err
	}
	_, err := s.update(t.Status, func(l *ledger) {
		rec.ID, rec.Token, rec.Phase = l.Last.ID+1, l.newToken(), shell.Sent
		rec.Shell, rec.Cwd, rec.Typed, rec.Offered = t.pid(), s.place(t).Cwd, t.Typed, time.Now()
		l.Next, l.Touched = rec, true
	})
	if err == nil && rec.Mode != shell.ModeKeys {
		s.note(audit.Entry{Cwd: rec.Cwd, Tool: r.Tool, Text: r.Command, CommandID: rec.ID, State: string(Running)})
	}
	return rec, err
}

// offerToHook has the hook load text, which it does only if the line is empty.
func (s *session) offerToHook(ctx context.Context, t seat, r Run, rec record, text string) (terminal.Status, record, error) {
	if s.awaitsApproval(t) {
		return t.Status, rec, errApproval(t.ledger.Last)
	} else if s.searching(ctx, t) {
		return t.Status, rec, typing()
	}
	rec, err := s.enrol(ctx, t, r, rec)
	if err != nil {
		return t.Status, rec, err
	}
	if err := s.Hook.Offer(rec.Token, rec.Mode, text); err != nil {
		return t.Status, rec, s.diskError(err)
	}
	ctx = context.WithoutCancel(ctx) // from here on we must learn whether it ran
	answered := func(st terminal.Status) bool {
		return st.Shell.Command.Token == rec.Token && st.Shell.Command.Phase != shell.Sent
	}
	st, err := t.Status, s.term.Submit(ctx, rec.Command, t.kind.LoadKey())
	if err == nil {
		st, err = s.awaitAnswer(ctx, t, answerLimit, answered)
	}
	if !answered(st) {
		if withdrawErr := s.Hook.Withdraw(); err == nil && st.Closed && st.Exit == nil && s.Hook.Nonce != "" {
			return st, rec, nil // its holder died with the answer, so it may have run
		} else if err != nil || st.Closed || withdrawErr != nil {
			return st, rec, cmp.Or(err, withdrawErr, terminal.ErrClosed)
		}
		if st, err = s.awaitStatus(ctx, st, lateAnswer, answered); err != nil {
			return st, rec, err
		}
	}
	switch {
	case !answered(st):
		_, err := s.update(st, func(l *ledger) { l.Deaf = t.Shell.Hook })
		return st, rec, cmp.Or[error](err, busy(ReasonRunning, s.program(ctx), "The shell did not take the command, and it will not run. Look with read_screen, then try again."))
	case st.Shell.Command.Phase == shell.Refused && !st.Shell.AtPrompt:
		return st, rec, s.refuse(ctx, t)
	case st.Shell.Command.Phase == shell.Refused:
		return st, rec, typing()
	}
	return st, rec, nil
}

// offerMarked types text between two marks.
func (s *session) offerMarked(ctx context.Context, t seat, r Run, rec record, text string) (terminal.Status, record, error) {
	typed := shell.Typed{Kind: t.kind, Text: text, ASCII: t.occupant == relay}
	if last := t.ledger.Last; last.Exit != nil && last.Shell == t.pid() {
		typed.LastExit = *last.Exit
	}
	accept := enter
	if rec.Mode == shell.ModeConfirm {
		if accept = ""; strings.Contains(s.Hook.Line(typed), enter) {
			return t.Status, rec, errors.New("in this shell the user can only approve a command of one short line; send it in parts")
		}
	}
	rec.Marked = true
	rec, err := s.enrol(ctx, t, r, rec)
	if err != nil {
		return t.Status, rec, err
	}
	typed.Token = rec.Token
	ctx = context.WithoutCancel(ctx)
	if err := s.term.Submit(ctx, rec.Command, s.Hook.Line(typed)+accept); err != nil {
		return t.Status, rec, err
	}
	st, err := s.status(ctx)
	return st, rec, err
}

func (s *session) awaitsApproval(t seat) bool {
	last := t.ledger.Last
	return last.Mode == shell.ModeConfirm && last.open() && last.Started.IsZero()
}

func errApproval(r record) error {
	return busy(ReasonTyping, "", "Command %d is on the line, and only the user can approve it. Use wait_for_terminal, or withdraw it with send_control_character C.", r.ID)
}

// digest ignores blank space, which a shell's history does not keep exactly.
func digest(command string) uint32 {
	return crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(command), " ")))
}

// edited returns what ran in place of a command that the user changed before approving it.
func (s *session) edited(r record) string {
	if r.Mode != shell.ModeConfirm || r.Marked || r.Started.IsZero() {
		return ""
	}
	if ran := s.Hook.Ran(); digest(ran) != r.Digest {
		return ran
	}
	return ""
}
