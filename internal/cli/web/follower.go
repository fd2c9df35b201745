package web

import (
	"context"
	"errors"
	"sync"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/pane"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/screen"
)

// idleGap is the time between looks at a pty session that is at its prompt and prints nothing.
const idleGap = 2 * time.Second

// A follower draws a session's stream on a screen of its own, as any viewer's terminal does, and keeps its state up to date.
type follower struct {
	*session
	// connect reaches the session. It returns nil and no error if that is not worth trying now.
	connect func(context.Context) (pane.Shown, error)
	// final returns how the session ended, if it is known to have.
	final func() (_ terminal.Status, ended bool)
	// printed wakes the goroutine that looks at the session.
	printed chan struct{}
	reader  paneReader

	// The session's lock guards these.
	model     *screen.Screen
	repainted bool
	streamed  time.Time // when the stream last drew on the model; zero once the pane's text has replaced that
	atText    bool      // the model shows a pane's text, so the stream's next bytes start a new row
}

func (f *follower) follow(ctx context.Context) {
	f.printed = make(chan struct{}, 1)
	for ; ctx.Err() == nil; _ = monitor.Sleep(ctx, lookGap) { // the loop's condition sees the end of ctx
		final, ended := f.final()
		var view pane.Shown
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
func (f *follower) join(ctx context.Context, view pane.Shown) (terminal.Status, error) {
	viewer, err := view.Join(ctx, holder.JoinOptions{ReadOnly: true, Hidden: true})
	if err != nil {
		return terminal.Status{}, err
	}
	live, cancel := context.WithCancel(ctx)
	context.AfterFunc(live, viewer.Close)
	var looking sync.WaitGroup
	looking.Go(func() {
		defer cancel()
		f.keepLooking(live, f.reach(view), viewer)
	})
	f.draw(viewer)
	cancel()
	looking.Wait()
	f.reader = paneReader{}
	return view.Status(ctx, 0, 0)
}

// draw takes the stream until it ends.
func (f *follower) draw(viewer *holder.Viewer) {
	for event := viewer.Next(); event.Kind != holder.Ended; event = viewer.Next() {
		if event.Kind == holder.Signalled {
			continue // the page has a status of its own
		}
		f.redraw(func(p *picture) {
			if event.Kind == holder.Resized {
				p.cols, p.rows = event.Size.Cols, event.Size.Rows
			}
			if f.model == nil || event.Kind == holder.Snapshot {
				f.model, f.atText = screen.New(p.cols, p.rows, screen.Hooks{}), false
			}
			f.model.Resize(p.cols, p.rows)
			if f.atText && event.Kind == holder.Printed {
				event.Data, f.atText = append([]byte("\r\n"), event.Data...), false
			}
			_, _ = f.model.Write(event.Data) // a screen takes anything
			f.streamed, p.grid, p.lines = time.Now(), f.repainted || f.model.Alternate(), f.lines
		})
		select {
		case f.printed <- struct{}{}:
		default:
		}
	}
}

func (f *follower) lines() []string { return f.model.Styled(f.ended.IsZero(), f.picture.grid) }

// keepLooking keeps the session's state up to date, and tells its holder whether a page is showing it.
// It returns early only for a pane that has closed, since a pty's stream tells of its own end.
func (f *follower) keepLooking(ctx context.Context, m *monitor.Monitor, viewer *holder.Viewer) {
	whole := m.Info().CountsKeys // the stream is all that the session shows
	for hidden := true; ctx.Err() == nil; _ = monitor.Sleep(ctx, lookGap) {
		if wanted := !f.board.isShown(f.id); wanted != hidden {
			hidden = wanted
			viewer.Hide(hidden)
		}
		var sight monitor.Sight
		var err error
		switch {
		case whole:
			sight, err = m.Sight(ctx)
		case !f.board.isOpen():
			continue
		default:
			sight, err = f.lookAtPane(ctx, m)
		}
		if err == nil {
			f.noteRepainting(sight)
			err = f.show(ctx, m, sight)
		}
		switch closed := errors.Is(err, terminal.ErrClosed); {
		case closed && !whole:
			return
		case err != nil && ctx.Err() == nil && !closed:
			f.showError(err)
		case err == nil && whole && sight.State == ledger.Idle:
			select {
			case <-f.printed:
			case <-ctx.Done():
			case <-time.After(idleGap):
			}
		}
	}
}

// noteRepainting is for a program such as top, which draws all of the primary screen.
func (f *follower) noteRepainting(sight monitor.Sight) {
	if repainted := sight.Need == decide.Fullscreen && sight.Screen.Repainted; repainted != f.repainted {
		f.redraw(func(p *picture) {
			f.repainted = repainted
			p.grid = f.model != nil && (repainted || f.model.Alternate())
		})
	}
}
