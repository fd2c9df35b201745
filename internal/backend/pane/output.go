package pane

import (
	"context"
	"errors"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
)

// A hook's report reaches us before the terminal has drawn what the shell printed with it.
const (
	// drawDelay is usually enough, and waiting it out saves a read.
	drawDelay = 15 * time.Millisecond
	// markTimeout is the wait for a mark that is known to be on its way.
	markTimeout = 3 * time.Second
	// promptTimeout is the wait where there may be no end mark, only the next prompt.
	promptTimeout = 400 * time.Millisecond
	// startTimeout is the wait for a start mark on a screen that has changed so much
	// that the mark may have come and gone.
	startTimeout = 500 * time.Millisecond
)

func (p *pane) Output(ctx context.Context) (terminal.Live, error) {
	unlock, err := p.folder.lock(ctx)
	if err != nil {
		return terminal.Live{}, err
	}
	defer unlock()
	j, err := p.folder.journal()
	if err == nil && j.awaitsMarks() && p.marksDue(j) {
		j, err = p.follow(ctx)
	}
	if err != nil && !errors.Is(err, terminal.ErrClosed) {
		return terminal.Live{}, err
	}
	c, err := p.collect(ctx, j, false)
	if errors.Is(err, terminal.ErrClosed) { // its text has gone with it
		err = p.folder.keep(&c, c.abandon(false))
	}
	return terminal.Live{Settled: c.Settled, Text: c.Live}, err
}

// collect brings the transcript of j's command up to date, and for the last time if the
// command is done or last is set. The caller holds the lock.
func (p *pane) collect(ctx context.Context, j journal, last bool) (capture, error) {
	cmd := j.Shell.Command
	c := p.folder.capture(cmd.Command)
	if c.Complete || cmd.Started.IsZero() {
		return c, nil
	}
	if c.Via != "" {
		err := p.collectTapped(ctx, j, &c, last || p.closed.Load())
		if err != nil || c.Via != "" {
			return c, err
		}
	}
	var a addition
	var err error
	if cmd.Phase.Done() {
		a, err = p.readEnded(ctx, j, &c)
	} else {
		a, err = p.readRunning(ctx, j, &c, last)
	}
	if err != nil {
		return c, err
	}
	return c, p.folder.keep(&c, a)
}

func (p *pane) readRunning(ctx context.Context, j journal, c *capture, last bool) (addition, error) {
	s, f, ok, err := p.findRunning(ctx, j, c)
	switch {
	case err != nil:
		return addition{}, err
	case !ok && last:
		return c.abandon(false), nil
	case !ok:
		return addition{}, nil
	case last:
		return c.finish(s, f, false), nil
	}
	return c.advance(s, f), nil
}

// findRunning reads the pane. ok is false when that shows nothing of the command's:
// its start is not drawn yet, or the alternate screen is in the way.
func (p *pane) findRunning(ctx context.Context, j journal, c *capture) (s *snapshot, f span, ok bool, err error) {
	for reread := false; ; reread = true {
		raw := p.raw()
		if s, err = p.read(ctx); err != nil {
			return nil, span{}, false, err
		}
		f = c.find(s)
		if age := time.Since(j.Shell.Command.Started); !c.Begun && f.start < 0 && f.end < 0 &&
			(age < startTimeout || f.undisturbed && age < markTimeout) {
			return s, f, false, nil
		}
		// A mark on the screen shows that it is the command's own, even if that is tmux's.
		// Otherwise the terminal is asked if the tty's modes allow for it, or before text is given up for lost.
		if s.view != nil {
			return s, f, !s.view.Alternate || f.start >= s.top, nil
		}
		if f.start >= s.top || !raw && !p.raw() && !f.lost {
			return s, f, true, nil
		}
		alternate, err := p.showsAlternate(ctx, s)
		if err != nil || alternate {
			return s, f, false, err
		}
		if !raw || !f.lost || reread { // else the program may have left it between the two requests
			return s, f, true, nil
		}
	}
}

// endTimeout is how long the end of a command that is done may take to show.
func (j *journal) endTimeout() time.Duration {
	cmd := j.Shell.Command
	if !cmd.Marked && cmd.Phase != shell.Nested && j.Shell.Hook == j.Hook {
		return markTimeout
	}
	return promptTimeout
}

func (p *pane) readEnded(ctx context.Context, j journal, c *capture) (addition, error) {
	timeout := j.endTimeout()
	s, f, err := p.awaitEndMark(ctx, j, c, timeout)
	switch {
	case err != nil:
		return addition{}, err
	case f.end >= 0:
		return c.finish(s, f, false), nil
	case f.endAbove: // the mark and the prompt are drawn over its text
		f.lost = true
	case j.Shell.Prompts > j.Prompts+1, f.lost && (timeout == markTimeout || j.Shell.Prompts == j.Prompts):
		// Nothing tells its text from what the user has run since.
		return c.abandon(true), nil
	}
	return c.finish(s, f, p.raw() || s.cursorBehindText()), nil
}

// awaitEndMark reads the pane until it shows the end mark, or the timeout has passed since the last report.
func (p *pane) awaitEndMark(ctx context.Context, j journal, c *capture, timeout time.Duration) (*snapshot, span, error) {
	if err := sleep(ctx, min(drawDelay, drawDelay-time.Since(j.Reported))); err != nil {
		return nil, span{}, err
	}
	deadline := time.Now().Add(min(timeout, timeout-time.Since(j.Reported)))
	for pause := drawDelay; ; pause *= 2 {
		late := time.Now().After(deadline)
		s, err := p.read(ctx)
		if err != nil {
			return nil, span{}, err
		}
		f := c.find(s)
		if f.end < 0 && timeout == promptTimeout {
			f.end = c.outerEnd(s, f.from)
		}
		if f.end >= 0 || f.endAbove || late {
			return s, f, nil
		}
		if err := sleep(ctx, min(pause, time.Until(deadline))); err != nil {
			return nil, span{}, err
		}
	}
}
