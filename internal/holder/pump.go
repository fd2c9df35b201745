package holder

import (
	"io"
	"sync"
)

const (
	// readAhead bounds the output that waits to be rendered. It also bounds how long
	// rendering keeps the session locked, and how much more scrolls by after Ctrl-C.
	readAhead = 64 << 10
	readSize  = 16 << 10
	// trickle is so little that rendering it is quicker than waking another goroutine.
	trickle = 256
)

// pump hands all that r yields to render. Reading goes on meanwhile, since a pty holds
// only a few kilobytes and its writer would stall; what piles up is rendered in one go.
func pump(r io.Reader, render func([]byte)) {
	var (
		mu      sync.Mutex
		moved   = sync.NewCond(&mu)
		pending []byte
		over    bool
		idle    bool // the loop below is waiting
	)
	go func() {
		chunk := make([]byte, readSize)
		for err := error(nil); err == nil; {
			var n int
			n, err = r.Read(chunk)
			mu.Lock()
			if idle && len(pending) == 0 && n < trickle && err == nil {
				mu.Unlock()
				render(chunk[:n])
				continue
			}
			for len(pending)+n > readAhead {
				moved.Wait()
			}
			pending, over = append(pending, chunk[:n]...), err != nil
			mu.Unlock()
			moved.Signal()
		}
	}()
	var batch []byte
	for last := false; !last; {
		mu.Lock()
		for idle = true; len(pending) == 0 && !over; {
			moved.Wait()
		}
		batch, pending, last, idle = pending, batch[:0], over, false
		mu.Unlock()
		moved.Signal()
		if len(batch) > 0 {
			render(batch)
		}
	}
}
