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

// holderStatus asks the holder for its status, and waits for a change as terminal.View.Status does, but for a second at most.
func (p *pane) holderStatus(ctx context.Context, seen uint64, wait time.Duration) (st terminal.Status, detail holder.PaneStatus, err error) {
	err = p.withHolder(ctx, func(c *holder.Client) (err error) {
		st, detail, err = c.PaneStatus(ctx, seen, wait)
		return err
	})
	return st, detail, err
}

func (p *pane) Status(ctx context.Context, seen uint64, wait time.Duration) (terminal.Status, error) {
	for deadline, slice := time.Now().Add(wait), time.Duration(0); !p.ended(ctx); {
		st, detail, err := p.holderStatus(ctx, seen, slice)
		marksDue := detail.Wanted == recorder.ReadSoon && p.untilMarksDue(detail) <= 0 && p.worthReading(ctx)
		if err == nil && (detail.Wanted == recorder.ReadNow || marksDue) {
			if err = p.readForHolder(ctx, ""); err == nil {
				st, detail, err = p.holderStatus(ctx, 0, 0)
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
		if detail.Wanted == recorder.ReadSoon {
			slice = min(slice, p.untilMarksDue(detail))
		}
	}
	p.stopHolder(ctx)
	p.folder.hook().ForgetHistory()
	last, _ := holder.LastKnown(string(p.folder))
	return terminal.Status{Shell: last.Shell, Closed: true}, nil
}

// worthReading is false for a terminal.RecordedOnly request if the pane has printed nothing since the last one.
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
func (p *pane) untilMarksDue(detail holder.PaneStatus) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	quiet := min(time.Since(detail.Submitted), time.Since(p.typedAt))
	return min(max(quiet/4, minMarkGap), maxMarkGap) - time.Since(p.marksRead)
}

func (p *pane) Output(ctx context.Context) (terminal.Live, error) {
	live, wanted, err := p.output(ctx)
	if err == nil && wanted != "" && !terminal.IsRecordedOnly(ctx) {
		if err = p.readForHolder(ctx, ""); err == nil {
			live, _, err = p.output(ctx)
		}
	}
	if errors.Is(err, terminal.ErrClosed) { // its text has gone with it, and the transcript gets what was last seen
		p.stopHolder(ctx)
		return terminal.Live{}, nil
	}
	return live, err
}

func (p *pane) output(ctx context.Context) (live terminal.Live, wanted recorder.Request, err error) {
	err = p.withHolder(ctx, func(c *holder.Client) (err error) {
		live, wanted, err = c.PaneOutput(ctx)
		return err
	})
	return live, wanted, err
}

func (p *pane) Submit(ctx context.Context, cmd shell.Command, keys string) error {
	if p.ended(ctx) {
		return terminal.ErrClosed
	}
	if err := p.expect(ctx, cmd); err != nil {
		return err
	}
	st, _, err := p.holderStatus(ctx, 0, 0)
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
		_ = p.withHolder(ctx, func(c *holder.Client) error { return c.Drop(ctx, cmd) }) // the write's own error is the one worth telling
	}
	return err
}

// expect completes the last command's transcript, and makes cmd the one that the holder follows.
func (p *pane) expect(ctx context.Context, cmd shell.Command) error {
	_, wanted, err := p.output(ctx)
	if err == nil && wanted != "" {
		err = p.readForHolder(ctx, recorder.Last)
	}
	if err != nil {
		return err
	}
	var readFirst bool
	err = p.withHolder(ctx, func(c *holder.Client) (err error) {
		if device := c.Session().Device; device != "" && device != tty.Inner(p.tty, p.pid) { // a wrapper has come or gone
			return cmp.Or(c.Kill(ctx), terminal.ErrClosed)
		}
		readFirst, err = c.Expect(ctx, cmd, p.pipe(ctx, c))
		return err
	})
	if err == nil && readFirst {
		err = p.readForHolder(ctx, recorder.Before)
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
