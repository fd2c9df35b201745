package pane

import (
	"cmp"
	"context"
	"errors"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/backend/tap"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// The pane's text is searched for the marks of a command typed between them this often, less so the
// longer it is since the last key.
const (
	minMarkGap = 30 * time.Millisecond
	maxMarkGap = time.Second
)

// now asks the holder for its status, and waits for a change as terminal.View.Status does, but for a second at most.
func (p *pane) now(ctx context.Context, seen uint64, wait time.Duration) (st terminal.Status, held holder.PaneStatus, err error) {
	err = p.ask(ctx, func(c *holder.Client) (err error) {
		st, held, err = c.PaneStatus(ctx, seen, wait)
		return err
	})
	return st, held, err
}

func (p *pane) Status(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, error) {
	for deadline, slice := time.Now().Add(wait), time.Duration(0); !p.ended(ctx); {
		st, held, err := p.now(ctx, seen, slice)
		if err == nil && (held.Wanted == recorder.ReadNow || held.Wanted == recorder.ReadSoon && p.untilMarksDue(held) <= 0 && p.worthReading(ctx)) {
			if err = p.supply(ctx, ""); err == nil {
				st, held, err = p.now(ctx, 0, 0)
			}
		}
		if errors.Is(err, terminal.ErrClosed) {
			break
		} else if err != nil {
			return terminal.Status{}, err
		}
		if slice = time.Until(deadline); st.Shell.Seq != seen || slice <= 0 {
			st.Keyless, st.MaySearch = p.wakeState(st.Shell) == wakeWorks, p.folder.hook().MaySearch()
			return st, nil
		}
		if held.Wanted == recorder.ReadSoon {
			slice = min(slice, p.untilMarksDue(held))
		}
	}
	p.retire(ctx)
	p.folder.hook().ForgetHistory()
	last, _ := holder.LastKnown(string(p.folder))
	return terminal.Status{Shell: last.Shell, Closed: true}, nil
}

// worthReading spares a glance the read of a pane that has printed nothing since the last.
func (p *pane) worthReading(ctx context.Context) bool {
	if !terminal.IsRecordedOnly(ctx) {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.written == nil {
		p.written = tap.WatchWrites(p.tty)
		p.written() // the first call says nothing
		return true
	}
	return p.written()
}

// untilMarksDue returns how long it is until the pane should next be read for marks.
func (p *pane) untilMarksDue(held holder.PaneStatus) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	quiet := min(time.Since(held.Submitted), time.Since(p.typed))
	return min(max(quiet/4, minMarkGap), maxMarkGap) - time.Since(p.marksRead)
}

func (p *pane) Output(ctx context.Context) (terminal.Live, error) {
	live, wanted, err := p.output(ctx)
	if err == nil && wanted != "" && !terminal.IsRecordedOnly(ctx) {
		if err = p.supply(ctx, ""); err == nil {
			live, _, err = p.output(ctx)
		}
	}
	if errors.Is(err, terminal.ErrClosed) { // its text has gone with it, and the transcript gets what was last seen
		p.retire(ctx)
		return terminal.Live{}, nil
	}
	return live, err
}

func (p *pane) output(ctx context.Context) (live terminal.Live, wanted recorder.Request, err error) {
	err = p.ask(ctx, func(c *holder.Client) (err error) {
		live, wanted, err = c.PaneOutput(ctx)
		return err
	})
	return live, wanted, err
}

func (p *pane) Submit(ctx context.Context, cmd shell.Command, keys string) error {
	if p.ended(ctx) {
		return terminal.ErrClosed
	}
	if err := p.announce(ctx, cmd); err != nil {
		return err
	}
	st, _, err := p.now(ctx, 0, 0)
	if err != nil {
		return err
	}
	keyless := false
	if !cmd.Marked && keys == st.Shell.LoadKeys() {
		keyless, err = p.wake(ctx, st.Shell, cmd)
	}
	if !keyless {
		p.keyedHook.Store("")
		err = p.send(ctx, keys)
	}
	if _, uncertain := errors.AsType[UncertainError](err); err != nil && !uncertain {
		ctx := context.WithoutCancel(ctx)
		_ = p.ask(ctx, func(c *holder.Client) error { return c.Drop(ctx, cmd) }) // the write's own error is the one worth telling
	}
	return err
}

// announce completes the last command's transcript, and makes cmd the one that the holder follows.
func (p *pane) announce(ctx context.Context, cmd shell.Command) error {
	_, wanted, err := p.output(ctx)
	if err == nil && wanted != "" {
		err = p.supply(ctx, recorder.Last)
	}
	if err != nil {
		return err
	}
	var readFirst bool
	err = p.ask(ctx, func(c *holder.Client) (err error) {
		if device := c.Session().Device; device != "" && device != tty.Inner(p.tty, p.pid) { // a wrapper has come or gone
			return cmp.Or(c.Kill(ctx), terminal.ErrClosed)
		}
		readFirst, err = c.Expect(ctx, cmd, p.pipe(ctx, c))
		return err
	})
	if err == nil && readFirst {
		err = p.supply(ctx, recorder.Before)
	}
	return err
}

// pipe reports whether the terminal program is writing the pane's bytes to the holder, after asking it to if need be.
func (p *pane) pipe(ctx context.Context, c *holder.Client) bool {
	piper, ok := p.handle.(Piper)
	if !ok {
		return false
	}
	piping, _ := c.Prepare(ctx) // the next request meets the error
	return piping == holder.PipeOpen || piping == holder.PipeClosed && piper.Pipe(ctx, tap.Spec{Dir: string(p.folder)}.Pipe()) == nil
}
