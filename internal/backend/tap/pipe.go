//go:build linux || darwin

package tap

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/tty"
	"termbridge/internal/text/transcript"
)

// pipeLinger is how long after the last command the pipe is kept. tmux has one pipe for a
// pane, and the user may want it for logging.
const pipeLinger = 10 * time.Second

// readPipe records what a terminal writes to the pipe, for one writer after another.
func (h *helper) readPipe() {
	for range h.pipeWanted {
		// This waits for a writer. It is no os.File, since macOS does not poll the end of a FIFO.
		fd, err := unix.Open(h.files.Pipe(), unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.EINTR) {
			h.wantPipe()
		}
		if err != nil {
			continue
		}
		h.record(func(*recording) { h.info.Piped = true })
		h.recordFrom(fd)
		_ = unix.Close(fd) // only read
		h.record(func(r *recording) {
			h.info.Piped = false
			if r.piped && r.running() && h.paneLives() { // the user has piped the pane elsewhere
				_ = transcript.MarkLost(r.dir, r.ID) // on a full disk the transcript says so already
			}
		})
	}
}

// wantPipe has readPipe wait for a writer.
func (h *helper) wantPipe() {
	select {
	case h.pipeWanted <- struct{}{}:
	default:
	}
}

// recordFrom reads until the writer has gone, or no command has needed it for a while.
func (h *helper) recordFrom(fd int) {
	chunk := make([]byte, 32<<10)
	for needed := true; needed; {
		n := read(fd, chunk)
		if n == 0 {
			return
		}
		cols, rows, sized := tty.Size(h.info.TTY)
		h.record(func(r *recording) {
			if r.piped && !r.complete {
				if sized && (cols != r.cols || rows != r.rows) {
					r.resize(cols, rows)
				}
				if !r.running() {
					h.copier.wake()
				}
				r.feed(chunk[:n])
				h.used = time.Now()
			}
			needed = time.Since(h.used) < pipeLinger
		})
	}
}
