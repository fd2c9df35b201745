package testenv

import (
	"io"
	"strings"
	"sync"
)

// A Recording is all that a terminal has printed so far.
type Recording struct {
	Ended chan struct{} // closed once there can be no more

	mu   sync.Mutex
	text strings.Builder
}

// Record reads r in the background, until it fails or ends.
func Record(r io.Reader) *Recording {
	rec := &Recording{Ended: make(chan struct{})}
	go func() {
		defer close(rec.Ended)
		_, _ = io.Copy(rec, r) // Linux ends a pty with an error
	}()
	return rec
}

func (r *Recording) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(p)
}

// Text returns what has been read.
func (r *Recording) Text() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.String()
}
