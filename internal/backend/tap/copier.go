//go:build linux || darwin

package tap

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/sys/tty"
)

const (
	maxHeld = 16 << 10
	// maxDrain is more than a pty holds. A job in the background may never let it run dry.
	maxDrain = 256 << 10
	// activeTick is how often modes, size and keys are looked at while a program may be using
	// the tap, since no event tells of a change. A job that is resumed prints first.
	activeTick = 15 * time.Millisecond
	// activeSpell is how long that goes on after the last output, once the command has ended.
	activeSpell = time.Second
	idleTick    = time.Minute
	// A program restores the modes just after its last output, and the next one reads them
	// a millisecond later. So they are watched closely for that long.
	restoreTick  = 100 * time.Microsecond
	restoreSpell = 3 * time.Millisecond
)

// A copier moves the tap's bytes to the real tty. All of it runs in one goroutine, on plain
// descriptors, because on macOS only select works on a terminal.
type copier struct {
	helper            *helper
	spec              Spec
	master, slave     *os.File
	tap, real         int
	requests, replies int
	understudyPID     int
	understudy        io.Writer

	modes  modes
	keys   keyForwarder
	bypass bypassWatcher

	chunk, cooked []byte
	cols, rows    int
	translating   bool   // the last bytes were printed while the real tty turned LF into CR LF
	held          []byte // queries that nobody could yet read the answers to
	hidden        bool   // the real tty had a password prompt's modes at the last tick
	lastOutput    time.Time
}

func newCopier(h *helper, spec Spec) (c *copier, err error) {
	c = &copier{helper: h, spec: spec, chunk: make([]byte, chunkSize)}
	// Without O_NONBLOCK, opening may wait for a carrier.
	c.real, err = unix.Open(spec.TTY, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", spec.TTY, err)
	}
	c.master, c.slave, err = tty.OpenPTY()
	if err != nil {
		return nil, fmt.Errorf("opening a pty: %w", err)
	}
	c.tap = int(c.master.Fd())
	var errRequests, errReplies error
	c.requests, errRequests = openFIFO(h.files.file(requestsFile))
	c.replies, errReplies = openFIFO(h.files.file(repliesFile))
	if err := errors.Join(errRequests, errReplies, unix.SetNonblock(c.real, false), unix.SetNonblock(c.tap, false)); err != nil {
		return nil, err
	}
	c.modes = modes{real: c.real, tap: int(c.slave.Fd())}
	c.modes.reset()
	if err := c.prove(); err != nil {
		return nil, err
	}
	c.keys = keyForwarder{spec: spec, tap: c.tap, device: c.slave.Name()}
	c.bypass = newBypassWatcher(spec.TTY)
	return c, c.startUnderstudy()
}

// prove checks that a line comes through the tap at once and unchanged, before any command depends on that.
func (c *copier) prove() error {
	const line = "\t\xc3\xa9\n"
	if _, err := c.slave.WriteString(line); err != nil {
		return err
	}
	var got []byte
	for len(got) < len(line) && waitReadable(time.Second, c.tap).IsSet(c.tap) {
		n := read(c.tap, c.chunk)
		if n == 0 {
			break
		}
		got = append(got, c.chunk[:n]...)
	}
	if string(got) != line || c.pending() {
		return fmt.Errorf("the tap gave %q for %q", got, line)
	}
	return nil
}

// wake has the copier tick for a recording that the pipe feeds.
func (c *copier) wake() {
	_, _ = unix.Write(c.requests, []byte{'\n'}) // if the FIFO is full, it is awake
}

func (c *copier) run() {
	for lastTick := time.Now(); ; {
		wait := idleTick
		if c.modes.altered() && time.Since(c.lastOutput) < restoreSpell {
			wait = restoreTick
			c.modes.mirror()
		} else if c.active() {
			wait = activeTick
		}
		ready := waitReadable(wait, c.tap, c.requests)
		if ready.IsSet(c.tap) {
			c.copyChunk()
		}
		if ready.IsSet(c.requests) {
			c.answerHook()
		}
		if time.Since(lastTick) >= activeTick {
			c.tick()
			lastTick = time.Now()
		}
	}
}

func (c *copier) active() (active bool) {
	c.helper.record(func(r *recording) { active = r.running() })
	return active || c.modes.tapIsRaw() || time.Since(c.lastOutput) < activeSpell
}

func (c *copier) tick() {
	real := c.modes.mirror()
	c.syncSize()
	c.noteBypass()
	c.notePassword(real)
	if !c.pending() {
		c.translating = real.translates
	}
	if len(c.held) > 0 && !real.canonical {
		c.write(c.held)
		c.held = nil
	}
	if c.modes.tapIsRaw() {
		c.keys.forward()
	}
	c.helper.record(func(r *recording) {
		r.tick()
		if real.canonical && real.echo {
			r.noteQuestion()
		}
	})
}

func (c *copier) pending() bool { return waitReadable(0, c.tap).IsSet(c.tap) }

// drain copies all that is in the tap.
func (c *copier) drain() {
	for copied := 0; copied < maxDrain && c.pending(); {
		copied += max(c.copyChunk(), 1)
	}
}

func (c *copier) copyChunk() (n int) {
	for {
		got := read(c.tap, c.chunk[n:])
		n += got
		if got == 0 || n == len(c.chunk) || !c.pending() {
			break
		}
	}
	p := c.chunk[:n]
	defer func() { c.lastOutput = time.Now() }()
	real := c.modes.mirror() // what a program printed after it changed the modes must meet the new ones

	var running, seeksMark bool
	c.helper.record(func(r *recording) { running, seeksMark = r.running(), !r.complete && !r.marks.toEnd })
	// While the tty is canonical no program is reading an answer. It would be echoed, and
	// end up on the person's line. So a query waits until the tty is raw, if it ever is.
	if real.canonical && running {
		var queries []byte
		p, queries = takeQueries(p)
		c.held = append(c.held, queries[:min(len(queries), maxHeld-len(c.held))]...)
	}
	forScreen, forTerminal := c.endLines(p, real)
	// The terminal comes first, before text that goes round the tap can overtake this. But
	// once it shows a mark, the server expects us to have seen that too.
	if seeksMark {
		c.render(forScreen)
		c.write(forTerminal)
	} else {
		c.write(forTerminal)
		c.render(forScreen)
	}
	return n
}

func (c *copier) render(p []byte) {
	c.helper.record(func(r *recording) {
		if !r.piped {
			r.feed(p)
			r.wandered = r.wandered || r.running() && movesUp(p)
		}
	})
}

// write blocks for as long as the terminal does, which holds up the command as it would without us.
func (c *copier) write(p []byte) {
	c.noteBypass()
	for len(p) > 0 {
		n, err := unix.Write(c.real, p)
		if err != nil && !errors.Is(err, unix.EINTR) {
			break // the pane has closed
		}
		p = p[max(n, 0):]
	}
	if c.bypass.writtenBesideOurs() {
		c.helper.record(func(r *recording) { r.noteWrite(false) })
	}
}

// syncSize gives the tap the real tty's size. The job has had its signal already, and
// may have asked the tap too early, so it gets another.
func (c *copier) syncSize() {
	size, err := unix.IoctlGetWinsize(c.real, unix.TIOCGWINSZ)
	if err != nil || int(size.Col) == c.cols && int(size.Row) == c.rows {
		return
	}
	c.cols, c.rows = int(size.Col), int(size.Row)
	_ = unix.IoctlSetWinsize(int(c.slave.Fd()), unix.TIOCSWINSZ, size) // our own pty takes any size
	running := false
	c.helper.record(func(r *recording) {
		r.resize(c.cols, c.rows)
		running = r.running()
	})
	if running || time.Since(c.lastOutput) < activeSpell || c.modes.tapIsRaw() {
		for _, p := range tty.Inspect(c.spec.TTY, c.spec.PID).Job {
			_ = unix.Kill(p.PID, unix.SIGWINCH) // it has just exited, or is root's
		}
	}
}
