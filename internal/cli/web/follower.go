package web

import (
	"context"
	"errors"
	"sync"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/pane"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/history"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
)

// idleGap is the time between looks at a pty session that is at its prompt and prints nothing.
const idleGap = 2 * time.Second

// A follower draws a session's stream on a canvas, and keeps its state up to date.
type follower struct {
	*session
	// connect reaches the session. It returns nil and no error if that is not worth trying now.
	connect func(context.Context) (pane.Followable, error)
	// final returns how the session ended, if it is known to have.
	final func() (_ terminal.Status, ended bool)
	// printed wakes the goroutine that looks at the session.
	printed chan struct{}
	reader  paneReader

	// The session's lock guards these.
	canvas   canvas
	streamed time.Time // when the stream last drew on it
}

func (f *follower) follow(ctx context.Context) {
	f.printed = make(chan struct{}, 1)
	for ; ctx.Err() == nil; _ = monitor.Sleep(ctx, lookGap) { // the loop's condition sees the end of ctx
		final, ended := f.final()
		var view pane.Followable
		var err error
		if !ended {
			view, err = f.connect(ctx)
		}
		if view != nil {
			final, err = f.join(ctx, view)
		}
		switch {
		case ctx.Err() != nil:
		case ended || final.Closed || errors.Is(err, terminal.ErrClosed) || errors.Is(err, terminal.ErrNotFound):
			f.end(ctx, final, time.Now())
			return
		case err != nil:
			f.showError(err)
		}
	}
}

// join follows the session until its holder has gone, and returns its status then. A pane may outlive its holder.
func (f *follower) join(ctx context.Context, view pane.Followable) (terminal.Status, error) {
	viewer, err := view.Join(ctx, holder.JoinOptions{ReadOnly: true, Hidden: true})
	if err != nil {
		return terminal.Status{}, err
	}
	live, cancel := context.WithCancel(ctx)
	context.AfterFunc(live, viewer.Close)
	m := f.openMonitor(view)
	var looking sync.WaitGroup
	looking.Go(func() {
		defer cancel()
		f.keepUpdated(live, m, viewer)
	})
	f.draw(live, m, viewer)
	cancel()
	looking.Wait()
	f.reader = paneReader{}
	return view.Status(ctx, 0, 0)
}

// draw takes the stream until it ends.
func (f *follower) draw(ctx context.Context, m *monitor.Monitor, viewer *holder.Viewer) {
	isPane := !m.Info().OwnsPTY
	for event := viewer.Next(); event.Kind != holder.Ended; event = viewer.Next() {
		if event.Kind == holder.Signalled {
			continue // the page has a status of its own
		}
		starts := isPane && string(event.Data) == recorder.CommandStart
		var command string
		if starts {
			command = f.lastCommand(ctx, m)
		}
		f.paint(func(c *canvas, p *picture) {
			if event.Kind == holder.Resized {
				p.cols, p.rows = event.Size.Cols, event.Size.Rows
			}
			if c.isPane = isPane; c.model == nil || event.Kind == holder.Snapshot {
				c.restart(p.cols, p.rows)
			} else if starts {
				c.startCommand(command)
			}
			c.model.Resize(p.cols, p.rows)
			c.write(event.Data)
			f.streamed = time.Now()
		})
		if event.Kind == holder.Resized {
			continue
		}
		select {
		case f.printed <- struct{}{}:
		default:
		}
	}
}

// lastCommand returns the text of the agent's latest command, if that can be had.
func (f *follower) lastCommand(ctx context.Context, m *monitor.Monitor) string {
	h, err := history.ReadLast(ctx, m, f.board.secrets, 1)
	if err != nil || len(h.Commands) == 0 || h.Commands[0].By != history.Agent {
		return ""
	}
	return h.Commands[0].Text
}

// paint changes the canvas, and makes that the session's picture.
func (f *follower) paint(apply func(*canvas, *picture)) {
	f.redraw(func(p *picture) {
		if apply(&f.canvas, p); f.canvas.model != nil {
			p.grid, p.lines = f.canvas.isGrid(), func() []string { return f.canvas.lines(f.ended.IsZero()) }
		}
	})
}

// keepUpdated keeps the session's state up to date, and tells its holder whether a page is showing it.
// It returns early only for a pane that has closed, since a pty's stream tells of its own end.
func (f *follower) keepUpdated(ctx context.Context, m *monitor.Monitor, viewer *holder.Viewer) {
	whole := m.Info().OwnsPTY // the stream is all that the session shows
	select {                  // a pane's text is of no use until the snapshot has come
	case <-f.printed:
	case <-time.After(lookGap):
	}
	for hidden := true; ctx.Err() == nil; _ = monitor.Sleep(ctx, lookGap) {
		if wanted := !f.board.isShown(f.id); wanted != hidden {
			hidden = wanted
			viewer.Hide(hidden)
		}
		var inspection monitor.Inspection
		var err error
		switch {
		case whole:
			inspection, err = m.Inspect(ctx)
		case !f.board.isOpen():
			continue
		default:
			inspection, err = f.lookAtPane(ctx, m)
		}
		if err == nil {
			f.noteRepainting(inspection)
			err = f.show(ctx, m, inspection)
		}
		switch closed := errors.Is(err, terminal.ErrClosed); {
		case closed && !whole:
			return
		case err != nil && ctx.Err() == nil && !closed:
			f.showError(err)
		case err == nil && whole && inspection.State == ledger.Idle:
			select {
			case <-f.printed:
			case <-ctx.Done():
			case <-time.After(idleGap):
			}
		}
	}
}

// noteRepainting is for a program such as top, which draws all of the primary screen.
func (f *follower) noteRepainting(inspection monitor.Inspection) {
	var known bool
	behindSSH := inspection.Seen.Raw() && isTop("", inspection.Screen)
	repainted := behindSSH || inspection.Need == decide.Fullscreen && inspection.Screen.Repainted
	if f.locked(func() { known = f.canvas.repainted }); repainted != known {
		f.paint(func(c *canvas, _ *picture) { c.repainted = repainted })
	}
}
