package web

import (
	"context"
	"errors"
	"sync"
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/decide"
	"termbridge/internal/core/ledger"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/text/screen"
)

// idleGap is the time between looks at a pty session that is at its prompt and prints nothing.
const idleGap = 2 * time.Second

// A ptyFollower draws a pty session's stream on a screen of its own, as any viewer's terminal does.
// It does so whether or not a page is open, since the holder's screen goes with the session.
type ptyFollower struct {
	*session
	pid int // of the holder

	// The session's lock guards these.
	model     *screen.Screen
	repainted bool
}

func (f *ptyFollower) follow(ctx context.Context) {
	client, viewer := f.join(ctx)
	if viewer == nil {
		if ctx.Err() == nil {
			f.end(ctx, holder.RemainsOf(f.board.Dirs, f.id, f.pid).Status, time.Now())
		}
		return
	}
	defer client.Release()
	live, cancel := context.WithCancel(ctx)
	context.AfterFunc(live, viewer.Close)
	var looking sync.WaitGroup
	looking.Go(func() { f.look(live, f.reach(client), viewer) })
	exit := f.draw(viewer)
	cancel()
	looking.Wait()
	if ctx.Err() == nil {
		final := holder.RemainsOf(f.board.Dirs, f.id, f.pid).Status
		final.Exit = exit
		f.end(ctx, final, time.Now())
	}
}

// join goes on trying while the holder does not answer. It returns nil if the session ends first.
func (f *ptyFollower) join(ctx context.Context) (*holder.Client, *holder.Viewer) {
	for ctx.Err() == nil && holder.HolderOf(f.board.Dirs, f.id) == f.pid {
		client, err := holder.Connect(ctx, f.board.Dirs, f.id)
		if err == nil {
			var viewer *holder.Viewer
			viewer, err = client.Join(ctx, holder.JoinOptions{ReadOnly: true, Hidden: true})
			if err == nil {
				return client, viewer
			}
			client.Release()
		}
		f.showError(err)
		_ = monitor.Sleep(ctx, lookGap) // the loop's condition sees the end of ctx
	}
	return nil, nil
}

// draw takes the stream until the session ends, and returns its exit status if that is known.
func (f *ptyFollower) draw(viewer *holder.Viewer) (exit *int) {
	for {
		event := viewer.Next()
		if event.Kind == holder.Ended {
			return event.Exit
		}
		f.redraw(func(p *picture) {
			if event.Kind == holder.Resized {
				p.cols, p.rows = event.Size.Cols, event.Size.Rows
			}
			if f.model == nil || event.Kind == holder.Snapshot {
				f.model = screen.New(p.cols, p.rows, screen.Hooks{})
			}
			f.model.Resize(p.cols, p.rows)
			_, _ = f.model.Write(event.Data) // a screen takes anything
			p.grid, p.lines = f.repainted || f.model.Alternate(), f.lines
		})
	}
}

func (f *ptyFollower) lines() []string { return f.model.Styled(f.ended.IsZero(), f.picture.grid) }

// look keeps the session's state up to date, and tells its holder whether a page is showing it.
func (f *ptyFollower) look(ctx context.Context, m *monitor.Monitor, viewer *holder.Viewer) {
	f.judge.where = "in a terminal that shows this session. To get one, run `termbridge attach " + f.id + "`"
	var looked time.Time
	var revision int64
	for hidden, idle := true, false; ctx.Err() == nil; _ = monitor.Sleep(ctx, lookGap) {
		if wanted := !f.board.isShown(f.id); wanted != hidden {
			hidden = wanted
			viewer.Hide(hidden)
		}
		before := revision
		f.locked(func() { revision = f.pictureRevision })
		if idle && revision == before && time.Since(looked) < idleGap {
			continue
		}
		sight, err := m.Sight(ctx)
		if err == nil {
			f.noteRepainting(sight)
			err = f.show(ctx, m, sight)
		}
		looked, idle = time.Now(), err == nil && sight.State == ledger.Idle && revision == before
		if err != nil && ctx.Err() == nil && !errors.Is(err, terminal.ErrClosed) { // the stream tells of the end
			f.showError(err)
		}
	}
}

// noteRepainting is for a program such as top, which draws all of the primary screen. Only the holder can tell.
func (f *ptyFollower) noteRepainting(sight monitor.Sight) {
	if repainted := sight.Need == decide.Fullscreen && sight.Screen.Repainted; repainted != f.repainted {
		f.redraw(func(p *picture) {
			f.repainted = repainted
			p.grid = f.model != nil && (repainted || f.model.Alternate())
		})
	}
}
