package pane

import (
	"context"
	"errors"
	"strings"
	"time"

	"termbridge/internal/backend/tap"
	"termbridge/internal/core/terminal"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
	"termbridge/internal/text/transcript"
)

const (
	// helperPoll is how often the helper is asked for bytes that are known to be on their way.
	helperPoll = time.Millisecond
	// restartGap spaces out the attempts at a helper that will not start.
	restartGap = time.Minute
	// adoptedBytes is how much of a transcript's end is used to find its place in the pane.
	adoptedBytes = 512 << 10
)

// A source is where the helper gets a command's bytes. Without one, the pane is read.
type source string

const (
	viaTap  source = "tap"  // the hook has been asked to redirect, or a tapped program is in front
	viaPipe source = "pipe" // the terminal writes to the helper's pipe
)

func (f folder) helper() tap.Client { return tap.Client(f) }

// expect prepares the helper for a command. Any failure leaves the command to be read from the pane.
// exact says that no read of the pane should be needed.
func (p *pane) expect(ctx context.Context, j journal, cmd shell.Command) (via source, exact bool) {
	info, ok := p.startHelper(ctx)
	if !ok {
		return "", false
	}
	plan, via := tap.Plan{Command: cmd}, viaTap
	if piper, ok := p.handle.(Piper); info.Piped || ok && piper.Pipe(ctx, p.folder.helper().Pipe()) == nil {
		via, plan.Piped = viaPipe, true
	} else if mode, text, offered := p.folder.hook().Offered(cmd); offered {
		byLine := j.Shell.Kind.Traits().TapsByLine && !cmd.Marked
		plan.Names, plan.Redirect = tap.Suitable(j.Shell.Kind, text)
		// The text of ModeKeys is not known yet, and the user must not be asked to approve a redirecting line.
		plan.Redirect = plan.Redirect && (mode == shell.ModeRun || mode == shell.ModeConfirm && !byLine)
		plan.ByLine, plan.Doubted = byLine, byLine && strings.ContainsAny(text, ";&|(\n")
	}
	if p.folder.helper().Expect(plan) != nil {
		return "", false
	}
	return via, !cmd.Marked && (via == viaPipe || plan.Redirect)
}

// startHelper returns the pane's helper, starting it if need be. The caller holds the lock.
func (p *pane) startHelper(ctx context.Context) (tap.Info, bool) {
	if p.backend.Executable == "" || p.tty == "" || p.pid == 0 {
		return tap.Info{}, false
	}
	spec := tap.Spec{Dir: string(p.folder), TTY: tty.Inner(p.tty, p.pid), PID: p.pid}
	info, err := p.folder.helper().Info()
	if err == nil && info.TTY != spec.TTY { // a wrapper has come or gone
		p.folder.helper().Quit()
		err = tap.ErrGone
	}
	p.mu.Lock()
	mayStart := time.Since(p.helperFailed) > restartGap
	p.mu.Unlock()
	if errors.Is(err, tap.ErrGone) && mayStart {
		info, err = tap.Start(ctx, p.backend.Executable, spec)
		if err != nil && ctx.Err() == nil {
			p.mu.Lock()
			p.helperFailed = time.Now()
			p.mu.Unlock()
		}
	}
	return info, err == nil
}

// collectTapped is collect for a command that the helper may be recording. If it is not,
// c is left without a source, ready for reading the pane.
func (p *pane) collectTapped(ctx context.Context, j journal, c *capture, last bool) error {
	o, err := p.awaitHelper(ctx, j, c)
	if errors.Is(err, tap.ErrGone) {
		return p.adopt(c)
	} else if err != nil {
		return err
	}
	cmd := j.Shell.Command
	if !o.Begun {
		if cmd.Phase.Done() || last || c.Via == viaTap || time.Since(cmd.Started) > markTimeout {
			// The transcript is ours from here on, so the helper must not start on it late.
			_, _ = p.folder.helper().Finish(c.Token, false) // one that fails now records nothing either
			c.Via = ""
		}
		return nil
	}
	if !o.Complete && (last || cmd.Phase.Done()) {
		c.noteOuter()
		o, err = p.folder.helper().Finish(c.Token, cmd.Phase.Done() && p.raw())
	}
	if err == nil && o.Bypassed {
		o, err = p.amend(ctx, j, c, o)
	}
	if err != nil {
		return err
	}
	if o.Missed {
		if err := transcript.MarkBypassed(string(p.folder), c.ID); err != nil {
			return storageError(err)
		}
	}
	c.Settled, c.Live, c.Complete = o.Settled, o.Live, o.Complete
	if !c.Complete {
		return nil
	}
	return p.folder.store(captureFile, c)
}

// awaitHelper returns the helper's recording, after waiting for the end of one that should be complete.
func (p *pane) awaitHelper(ctx context.Context, j journal, c *capture) (tap.Output, error) {
	deadline := time.Now().Add(j.endTimeout())
	for pause := helperPoll / 8; ; pause = min(2*pause, 8*helperPoll) {
		o, err := p.folder.helper().Output(c.Token)
		coming := j.Shell.Command.Phase.Done() && !o.Complete && (o.Begun || c.Via == viaPipe)
		if err != nil || !coming || time.Now().After(deadline) {
			return o, err
		}
		if err := sleep(ctx, pause); err != nil {
			return o, err
		}
	}
}

// addStreamModes adds to a screen what only a command's bytes can tell.
func (p *pane) addStreamModes(screen *terminal.Screen) {
	var c capture
	p.folder.load(captureFile, &c)
	if c.Via == "" || c.Complete {
		return
	}
	o, _ := p.folder.helper().Output(c.Token) // without the helper they stay unknown
	screen.Repainted = o.Repainted
	screen.AppCursor = screen.AppCursor || o.AppCursor
}

// adopt lets the reading of the pane go on from where a helper that has gone left the transcript.
func (p *pane) adopt(c *capture) error {
	if c.Via == viaTap && !p.closed.Load() && p.folder.helper().HungUp() {
		if err := transcript.MarkLost(string(p.folder), c.ID); err != nil {
			return storageError(err)
		}
	}
	kept, err := transcript.Open(string(p.folder), c.ID)
	if err != nil {
		return storageError(err)
	}
	defer kept.Close()
	c.Via, c.Live = "", ""
	from := max(0, kept.Size()-adoptedBytes)
	text := kept.Slice(from, kept.Size())
	end := strings.LastIndexByte(text, '\n')
	if end < 0 {
		return nil
	}
	cols, _, _ := tty.Size(p.tty) // it only places tab stops
	s := newSnapshot(Text{Lines: strings.Split(text[:end], "\n"), Cols: cols})
	c.Trail = &trail{Lines: s.hashes, Top: len(s.hashes)}
	c.Begun, c.Next, c.Settled = true, len(s.hashes), from+int64(end)+1
	return nil
}
