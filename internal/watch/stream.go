package watch

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"termbridge/internal/holder"
	"termbridge/internal/terminal"
)

// refresh is how often the heading is brought up to date, and an ended session's name looked for.
const refresh = 400 * time.Millisecond

const closed holder.State = "closed"

// A message is one line of the stream. Nothing ever travels the other way.
type message struct {
	Status *status `json:"status,omitempty"`
	Size   *size   `json:"size,omitempty"`
	Reset  bool    `json:"reset,omitempty"` // Data draws the whole session afresh
	Data   []byte  `json:"data,omitempty"`
}

type size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

type status struct {
	Name    string       `json:"name"`
	Cwd     string       `json:"cwd,omitempty"`
	State   holder.State `json:"state"`
	Program string       `json:"program,omitempty"`
	Paused  bool         `json:"paused,omitempty"`
	Exit    *int         `json:"exit,omitempty"`
}

// A stream feeds one page. It has a viewer of its own, so a page that
// stalls blocks only that, and the holder later skips it ahead.
type stream struct {
	*Server
	hangUp context.CancelFunc

	mu   sync.Mutex
	page http.ResponseWriter

	shown status // by one goroutine at a time
}

func (s *Server) serveStream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	if r.Method == http.MethodHead {
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	out := &stream{Server: s, page: w, hangUp: cancel}
	repeat(ctx, func() {
		viewer, err := holder.Join(ctx, s.dirs, s.session, holder.JoinOptions{ReadOnly: true})
		switch {
		case err == nil:
			out.show(status{State: closed, Exit: out.follow(ctx, viewer)})
		case !errors.Is(err, terminal.ErrNotFound):
			out.show(status{State: holder.Unresponsive})
		case out.shown.State != closed:
			out.show(status{State: closed})
		}
	})
}

// repeat calls f, and again after each pause, until ctx ends.
func repeat(ctx context.Context, f func()) {
	for ctx.Err() == nil {
		f()
		select {
		case <-ctx.Done():
		case <-time.After(refresh):
		}
	}
}

// follow relays a session until it ends, and returns its exit status if that is known.
func (s *stream) follow(ctx context.Context, viewer *holder.Viewer) (exit *int) {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, viewer.Close)
	var heading sync.WaitGroup
	defer heading.Wait()
	defer cancel()
	heading.Go(func() { repeat(ctx, func() { s.describe(ctx) }) })
	for {
		switch event := viewer.Next(); event.Kind {
		case holder.Resized:
			s.send(message{Size: &size{Cols: event.Size.Cols, Rows: event.Size.Rows}})
		case holder.Snapshot, holder.Printed:
			s.send(message{Reset: event.Kind == holder.Snapshot, Data: event.Data})
		case holder.Ended:
			return event.Exit
		}
	}
}

func (s *stream) describe(ctx context.Context) {
	switch sum, err := holder.Describe(ctx, s.dirs, s.session); {
	case err == nil:
		s.show(status{Cwd: sum.Cwd, State: sum.State, Program: sum.Program, Paused: sum.Paused})
	case ctx.Err() == nil && !errors.Is(err, terminal.ErrNotFound):
		s.show(status{State: holder.Unresponsive})
	}
}

func (s *stream) show(now status) {
	if now.Name = s.session; now != s.shown {
		s.shown = now
		s.send(message{Status: &now})
	}
}

func (s *stream) send(m message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if json.NewEncoder(s.page).Encode(m) != nil || http.NewResponseController(s.page).Flush() != nil {
		s.hangUp()
	}
}
