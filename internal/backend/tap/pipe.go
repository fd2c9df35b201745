//go:build linux || darwin

package tap

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/sys/tty"
)

// pipeLinger is how long after the last command the pipe is kept. tmux has one pipe for a
// pane, and the user may want it for logging.
const pipeLinger = 10 * time.Second

// A Pipe reads what a terminal program writes to Spec.Pipe, from one writer after another.
type Pipe struct {
	spec    Spec
	session Session
	wanted  chan struct{}
	open    atomic.Bool
	used    atomic.Pointer[time.Time]
}

// OpenPipe makes the FIFO.
func OpenPipe(spec Spec, session Session) (*Pipe, error) {
	if err := makeFIFO(spec.Pipe()); err != nil {
		return nil, err
	}
	p := &Pipe{spec: spec, session: session, wanted: make(chan struct{}, 1)}
	go p.run()
	return p, nil
}

// Keep reports whether a terminal is writing to the pipe, and keeps it for a command that is about to come.
func (p *Pipe) Keep() bool {
	p.used.Store(new(time.Now()))
	if _, err := os.Stat(p.spec.Pipe()); err != nil {
		_ = makeFIFO(p.spec.Pipe()) // its folder was deleted; without it, the pane is read
	}
	return p.open.Load()
}

// Expect says that a terminal has been told to write there.
func (p *Pipe) Expect() {
	select {
	case p.wanted <- struct{}{}:
	default:
	}
}

func (p *Pipe) run() {
	for range p.wanted {
		// This waits for a writer. It is no os.File, since macOS does not poll the end of a FIFO.
		fd, err := unix.Open(p.spec.Pipe(), unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.EINTR) {
			p.Expect()
		}
		if err != nil {
			continue
		}
		p.open.Store(true)
		p.recordFrom(fd)
		p.open.Store(false)
		_ = unix.Close(fd) // only read
		// If a command is running, the user has piped the pane elsewhere.
		p.session.Record(func(r *recorder.Recorder, now time.Time) { r.StreamLost(recorder.Pipe, now) })
	}
}

// relaying reports whether ssh or the like is still in front. A shell without the hook does not report its end.
func (p *Pipe) relaying() bool {
	modes := tty.ReadModes(p.spec.TTY)
	return modes != nil && modes.Relaying()
}

// recordFrom reads until the writer has gone, or neither a command nor a far hook has needed it for a while.
func (p *Pipe) recordFrom(fd int) {
	chunk := make([]byte, 32<<10)
	for needed := true; needed; {
		n := read(fd, chunk)
		if n == 0 {
			return
		}
		if cols, rows, ok := tty.Size(p.spec.TTY); ok {
			p.session.Resize(cols, rows)
		}
		echo := p.mayBeEcho(chunk[:n])
		p.session.Record(func(r *recorder.Recorder, now time.Time) {
			if echo {
				r.Keyed(now)
			}
			if !r.Complete() || r.State().Far.Keys && p.relaying() {
				p.used.Store(&now)
			}
			r.Feed(recorder.Pipe, chunk[:n], now)
			needed = now.Sub(*p.used.Load()) < pipeLinger
		})
	}
}

// mayBeEcho guesses, since the keys themselves cannot be seen. The tty counts unread input only once its line is whole.
func (p *Pipe) mayBeEcho(chunk []byte) bool {
	if len(chunk) > recorder.MaxEcho {
		return false
	}
	if modes := tty.ReadModes(p.spec.TTY); modes == nil || !modes.Echo {
		return false
	}
	unread, _ := tty.Unread(p.spec.TTY) // a closed pane has none
	return chunk[len(chunk)-1] != '\n' || unread > 0
}
