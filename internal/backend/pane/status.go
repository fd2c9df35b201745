package pane

import (
	"context"
	"errors"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// The report file is read this often: quickly at first, when most commands end, then more calmly.
const (
	minReportGap = 250 * time.Microsecond
	maxReportGap = 20 * time.Millisecond
)

func (p *pane) Status(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, error) {
	for began := time.Now(); ; {
		closed := p.ended(ctx) // first, so that a shell's last reports are not missed
		j, err := p.folder.journal()
		if err == nil && !closed && j.awaitsMarks() && p.marksDue(j) {
			j, err = p.lockAndFollow(ctx)
		}
		if closed || errors.Is(err, terminal.ErrClosed) {
			if c := p.folder.capture(j.Shell.Command.Command); c.Live != "" || c.Via != "" && !c.Complete {
				_, _ = p.Output(ctx) // saves what was last seen; the pane has closed all the same
			}
			p.folder.hook().ForgetHistory()
			return terminal.Status{Shell: j.Shell, Closed: true}, nil
		} else if err != nil {
			return terminal.Status{}, err
		}
		waited := time.Since(began)
		if j.Shell.Seq != seen || waited >= wait {
			return terminal.Status{
				Shell: j.Shell, Editing: tty.Front{Modes: p.modes()}.Editing(),
				Keyless: p.wakeState(j.Shell) == wakeWorks, MaySearch: p.folder.hook().MaySearch(),
			}, nil
		}
		if err := sleep(ctx, min(max(waited/10, minReportGap), maxReportGap, wait-waited)); err != nil {
			return terminal.Status{}, err
		}
	}
}

func (p *pane) lockAndFollow(ctx context.Context) (journal, error) {
	unlock, err := p.folder.lock(ctx)
	if err != nil {
		return journal{}, err
	}
	defer unlock()
	return p.follow(ctx)
}

func (p *pane) Submit(ctx context.Context, cmd shell.Command, keys string) error {
	if p.ended(ctx) {
		return terminal.ErrClosed
	}
	state, err := p.begin(ctx, cmd)
	if err != nil {
		return err
	}
	if !cmd.Marked && keys == state.LoadKeys() && p.wake(ctx, state, cmd) {
		return nil
	}
	p.keyedHook.Store("")
	err = p.send(ctx, keys)
	p.mu.Lock()
	p.compared = p.typed // these keys are no answer to the command
	p.mu.Unlock()
	_, uncertain := errors.AsType[UncertainError](err)
	if err != nil && !uncertain {
		p.drop(context.WithoutCancel(ctx), cmd)
	}
	return err
}

// begin completes the last command's transcript, and makes cmd the one that every server follows.
func (p *pane) begin(ctx context.Context, cmd shell.Command) (shell.State, error) {
	unlock, err := p.folder.lock(ctx)
	if err != nil {
		return shell.State{}, err
	}
	defer unlock()
	j, err := p.follow(ctx)
	if err == nil {
		err = p.nextCapture(ctx, j, cmd)
	}
	if err != nil {
		return j.Shell, err
	}
	reports, err := p.folder.newReports(&j)
	if err != nil {
		return j.Shell, err
	}
	j.apply(reports)
	j.Shell.Submit(cmd)
	j.Submitted, j.Hook, j.Prompts, j.Overtaken = time.Now(), j.Shell.Hook, j.Shell.Prompts, nil
	if err := p.folder.storeJournal(j); err != nil {
		return j.Shell, err
	}
	return j.Shell, p.folder.compact(j)
}

// nextCapture completes the transcript of j's command, and prepares for cmd's.
func (p *pane) nextCapture(ctx context.Context, j journal, cmd shell.Command) error {
	c, err := p.collect(ctx, j, true)
	if err != nil {
		return err
	}
	c = c.next(cmd)
	p.compareSoon()
	via, exact := p.expect(ctx, j, cmd)
	c.Via = via
	if exact {
		c.Trail = nil // it would go stale, as no read follows
	} else if cmd.Marked || c.Trail == nil {
		s, err := p.read(ctx)
		if err != nil {
			return err
		}
		c.Trail = s.trail(max(s.filled-1, 0)) // the prompt's line is about to change
	}
	return p.folder.store(captureFile, c)
}

// drop records that cmd was never typed, so that nobody waits for it. If that fails
// too, the write's own error is the one worth telling.
func (p *pane) drop(ctx context.Context, cmd shell.Command) {
	unlock, err := p.folder.lock(ctx)
	if err != nil {
		return
	}
	defer unlock()
	if j, err := p.folder.journal(); err == nil && j.Shell.Command.Command == cmd && j.Shell.Command.Phase == shell.Sent {
		j.Shell.Command.Phase = shell.Dropped
		j.Shell.Seq++
		_ = p.folder.storeJournal(j)
	}
}
