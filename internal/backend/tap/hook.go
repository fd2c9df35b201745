//go:build linux || darwin

package tap

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"termbridge/internal/backend/recorder"

	"golang.org/x/sys/unix"
)

// A hook writes a line to one FIFO, and waits for the holder to repeat it on another. The
// holder does so once it has copied all that is in the tap, which keeps the text in order
// when the shell switches. A line is one of these verbs, and a command's token.
const (
	verbBegin = "begin" // the output starts now
	verbTake  = "take"  // the output starts after its mark, which will come through the tap
	verbFail  = "fail"  // as verbEnd, after a failure that the shell may have had something to say about
	verbEnd   = "end"   // the output has ended
)

// What may come before the line in a reply.
const (
	prefixRefused = "no "
	// prefixModes says that the tty's modes may have changed since the shell last saved them.
	prefixModes = "modes "
)

// answerHook carries out the requests that have arrived.
func (c *Tap) answerHook() {
	var buffer [512]byte
	for line := range strings.Lines(string(buffer[:read(c.requests, buffer[:])])) {
		verb, token, ok := strings.Cut(strings.TrimSpace(line), " ")
		if !ok {
			continue // from wake
		}
		c.drain()
		switch {
		case verb == verbEnd || verb == verbFail:
			if c.modes.settle() {
				line = prefixModes + line
			}
			c.endCommand(verb == verbFail)
		case !c.beginCommand(verb, token):
			line = prefixRefused + line
		}
		_, _ = unix.Write(c.replies, []byte(line)) // if the FIFO is full, nobody is reading it
	}
}

func (c *Tap) beginCommand(verb, token string) (taken bool) {
	plan := c.offered.Load()
	if plan == nil || verb != verbBegin && verb != verbTake {
		return false
	}
	if c.modes.reset(); c.modes.revoked {
		return false
	}
	c.lines.raw = false
	c.syncSize()
	c.bypass.written()
	c.plan, c.printed, c.movedUp = *plan, false, false
	c.session.CatchUp() // if we were stopped, the hook has given up and reported the start
	c.session.Record(func(r *recorder.Recorder, now time.Time) { taken = r.Take(token, verb == verbTake, now) })
	return taken
}

func (c *Tap) endCommand(failed bool) {
	c.heldQueries = nil
	c.noteBypass()
	how := recorder.Ending{Suspect: failed || c.plan.compound || !c.NoticesBypass(), MovedUp: c.movedUp}
	var alternate bool
	c.session.Record(func(r *recorder.Recorder, now time.Time) {
		how.TypedAhead = r.Streaming() && (how.Suspect || r.Suspicious()) && hasTypeAhead(c.real, c.spec.TTY)
		alternate = r.Release(how, now)
	})
	if alternate { // the program died there, and the prompt belongs on the normal screen
		c.write([]byte("\x1b[?1049l\x1b[?25h"))
	}
	if c.modes.mirror(); !c.modes.fromBackground { // that job has yet to be stopped, and to put the modes back itself
		c.modes.reset()
	}
}

// openFIFOs opens both ends of each, so that neither opening nor reading depends on the other side.
func (c *Tap) openFIFOs() error {
	for name, fd := range map[string]*int{requestsFile: &c.requests, repliesFile: &c.replies} {
		if err := makeFIFO(c.spec.file(name)); err != nil {
			return err
		}
		opened, err := unix.Open(c.spec.file(name), unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		if *fd == 0 {
			*fd = opened
			continue
		}
		// wake reads the number from another goroutine, so it stays the same.
		if err := errors.Join(unix.Dup2(opened, *fd), unix.Close(opened)); err != nil {
			return err
		}
	}
	return nil
}

// makeFIFO replaces any that a dead process has left. Whoever still has that one open must not be heard.
func makeFIFO(path string) error {
	_ = os.Remove(path) // mostly there is none
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return fmt.Errorf("making %s: %w", path, err)
	}
	return nil
}
