//go:build linux || darwin

package tap

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/shell"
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

// A Tap moves the bytes of its pty to the pane's real tty, until it is revoked or the process ends. All but its exported
// methods run in one goroutine, on plain descriptors, because on macOS only select works on a terminal.
type Tap struct {
	session           Session
	spec              Spec
	master, slave     *os.File
	tap, real         int
	requests, replies int
	standby           *exec.Cmd
	standbyInput      io.Writer // the standby copier starts copying when this closes

	modes  modes
	keys   keyForwarder
	bypass *bypassWatcher
	lines  lineEnder

	chunk       []byte
	cols, rows  int
	heldQueries []byte // queries that nobody could yet read the answers to
	atPassword  bool   // the real tty had a password prompt's modes at the last tick
	lastOutput  time.Time

	offered   atomic.Pointer[Plan]
	plan      Plan // of the command that has the tap
	printed   bool // by that command
	movedUp   bool
	fifosLost atomic.Bool
	closed    atomic.Bool

	interjection atomic.Pointer[interjection]
}

// Open makes a pane's tap, and starts copying.
func Open(spec Spec, session Session) (c *Tap, err error) {
	c = &Tap{session: session, spec: spec, chunk: make([]byte, chunkSize)}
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
	if err := errors.Join(unix.SetNonblock(c.real, false), unix.SetNonblock(c.tap, false)); err != nil {
		return nil, err
	}
	c.modes = modes{real: c.real, tap: int(c.slave.Fd()), device: spec.TTY}
	c.modes.reset()
	if err := c.selfTest(); err != nil {
		return nil, err
	}
	c.keys = keyForwarder{spec: spec, tap: c.tap, device: c.slave.Name()}
	c.bypass = newBypassWatcher(spec.TTY)
	if err := errors.Join(c.startStandby(), c.openFIFOs()); err != nil {
		return nil, err
	}
	go c.run()
	return c, nil
}

// Offer lets the hook point the shell at the tap, for the command that it loads next.
func (c *Tap) Offer(plan Plan) error {
	c.offered.Store(&plan)
	return shell.Hook{Dir: c.spec.Dir}.OfferTap(shell.TapOffer{Token: plan.token, Helper: os.Getpid(), Tap: c.slave.Name(), TTY: c.spec.TTY, Names: plan.names})
}

// Restore makes the FIFOs again, after the pane's folder was deleted. It needs the session's lock.
func (c *Tap) Restore() {
	c.fifosLost.Store(true)
	c.wake()
}

// wake ends the copying goroutine's wait. It needs the session's lock, under which close frees the descriptor.
func (c *Tap) wake() {
	if !c.Closed() {
		_, _ = unix.Write(c.requests, []byte{'\n'}) // if the FIFO is full, the goroutine is awake
	}
}

// StandbyPID returns the pid of the process that goes on copying if this one dies.
func (c *Tap) StandbyPID() int { return c.standby.Process.Pid }

// NoticesBypass reports whether a write to /dev/tty has been seen to show.
func (c *Tap) NoticesBypass() bool { return c.bypass.proven.Load() }

// selfTest checks that a line comes through the tap at once and unchanged, before any command depends on that.
func (c *Tap) selfTest() error {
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

func (c *Tap) run() {
	defer c.close()
	for lastTick := time.Now(); !c.modes.revoked; {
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
		c.interject()
		if c.fifosLost.Swap(false) {
			_ = c.openFIFOs() // without them the hook leaves the tap alone
		}
		if time.Since(lastTick) >= activeTick {
			c.tick()
			lastTick = time.Now()
		}
	}
}

// close gives up a tap that has been revoked. On macOS that happens when a daemon which
// has opened it, and so adopted it, exits. The hook points the shell back at its own tty.
func (c *Tap) close() {
	// The standby copier would copy nothing, and remove the next tap's FIFO. Whatever fails here is gone already.
	_ = errors.Join(c.standby.Process.Kill(), c.standby.Wait(), os.Remove(c.spec.file(requestsFile)))
	c.session.Record(func(r *recorder.Recorder, now time.Time) {
		r.TapRevoked(now)
		c.closed.Store(true)
		_ = errors.Join(c.master.Close(), c.slave.Close(), unix.Close(c.real), unix.Close(c.requests), unix.Close(c.replies))
	})
}

// Closed reports whether the tap is of no more use, so that another must be opened.
func (c *Tap) Closed() bool { return c.closed.Load() }

func (c *Tap) recording() (running bool) {
	c.session.Record(func(r *recorder.Recorder, _ time.Time) { running = r.Streaming() })
	return running
}

func (c *Tap) active() bool {
	return c.recording() || c.modes.tapIsRaw() || !c.modes.stopAt.IsZero() || time.Since(c.lastOutput) < activeSpell
}

func (c *Tap) tick() {
	real := c.modes.mirror()
	c.syncSize()
	c.noteBypass()
	c.notePassword(real)
	c.lines.raw = c.lines.raw && !real.translates
	if len(c.heldQueries) > 0 && !real.canonical {
		c.write(c.heldQueries)
		c.heldQueries = nil
	}
	c.modes.stopBackgroundJob()
	if c.modes.tapIsRaw() && !c.modes.fromBackground {
		c.keys.forward(c.recording())
	}
	if real.canonical && real.echo {
		c.session.Record((*recorder.Recorder).Echoing)
	}
}

func (c *Tap) pending() bool { return waitReadable(0, c.tap).IsSet(c.tap) }

// drain copies all that is in the tap.
func (c *Tap) drain() {
	for copied := 0; copied < maxDrain && !c.modes.revoked && c.pending(); {
		copied += max(c.copyChunk(), 1)
	}
}

func (c *Tap) copyChunk() (n int) {
	for {
		got := read(c.tap, c.chunk[n:])
		n += got
		if got == 0 || n == len(c.chunk) || !c.pending() {
			break
		}
	}
	p := c.chunk[:n]
	defer func() { c.lastOutput = time.Now() }()
	wasFromBackground := c.modes.fromBackground
	real := c.modes.mirror() // what a program printed after it changed the modes must meet the new ones

	var running, seeksMark bool
	c.session.Record(func(r *recorder.Recorder, _ time.Time) { running, seeksMark = r.Streaming(), r.SeeksMark() })
	if (wasFromBackground || c.modes.fromBackground) && !running && !seeksMark {
		return n // the screen is the person's, and the pager draws again after fg
	}
	// While the tty is canonical no program is reading an answer. It would be echoed, and
	// end up on the person's line. So a query waits until the tty is raw, if it ever is.
	if real.canonical && running {
		var queries []byte
		p, queries = takeQueries(p)
		c.heldQueries = append(c.heldQueries, queries[:min(len(queries), maxHeld-len(c.heldQueries))]...)
	}
	ended := c.lines.endLines(p, real.translates)
	// The terminal comes first, before text that goes round the tap can overtake this. But
	// once it shows a mark, the server expects us to have seen that too.
	if seeksMark {
		c.render(ended)
		c.writeLines(p, ended)
	} else {
		c.writeLines(p, ended)
		c.render(ended)
	}
	return n
}

func (c *Tap) render(p []byte) {
	c.session.Record(func(r *recorder.Recorder, now time.Time) { r.Feed(recorder.Tap, p, now) })
	c.printed, c.movedUp = true, c.movedUp || movesUp(p)
}

func (c *Tap) write(p []byte) {
	c.noteBypass()
	c.writeNow(p)
}

// writeNow must follow noteBypass. It blocks for as long as the terminal does, which holds up the command as it would without us.
func (c *Tap) writeNow(p []byte) {
	for len(p) > 0 {
		n, err := unix.Write(c.real, p)
		if err != nil && !errors.Is(err, unix.EINTR) {
			break // the pane has closed
		}
		p = p[max(n, 0):]
	}
	if c.bypass.writtenBesideOurs() {
		c.suspect(false)
	}
}

// syncSize gives the tap the real tty's size. The job has had its signal already, and
// may have asked the tap too early, so it gets another.
func (c *Tap) syncSize() {
	size, err := unix.IoctlGetWinsize(c.real, unix.TIOCGWINSZ)
	if err != nil || int(size.Col) == c.cols && int(size.Row) == c.rows {
		return
	}
	c.cols, c.rows = int(size.Col), int(size.Row)
	_ = unix.IoctlSetWinsize(int(c.slave.Fd()), unix.TIOCSWINSZ, size) // our own pty takes any size
	c.session.Resize(c.cols, c.rows)
	if c.active() {
		for _, p := range tty.Inspect(c.spec.TTY, c.spec.PID).Job {
			_ = unix.Kill(p.PID, unix.SIGWINCH) // it has just exited, or is root's
		}
	}
}
