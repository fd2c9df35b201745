//go:build linux || darwin

package tap

import (
	"strings"

	"golang.org/x/sys/unix"
)

// A hook writes a line to one FIFO, and waits for the helper to repeat it on another. The
// helper does so once it has copied all that is in the tap, which keeps the text in order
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
func (c *copier) answerHook() {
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

func (c *copier) beginCommand(verb, token string) (expected bool) {
	c.modes.reset()
	c.syncSize()
	c.bypass.written()
	c.helper.record(func(r *recording) {
		expected = r.Token == token && !r.complete && (verb == verbBegin || verb == verbTake)
		if !expected {
			return
		}
		r.taken, r.marks.toEnd = true, !r.Marked
		if verb == verbBegin {
			r.marks.started = true
			r.begin()
		}
	})
	return expected
}

// endCommand ends whichever recording is under way. That is a later command's if this one was ssh.
func (c *copier) endCommand(failed bool) {
	c.held = nil
	c.noteBypass()
	var alternate bool
	c.helper.record(func(r *recording) {
		c.helper.info.NoticesBypass = c.bypass.proven
		if r.piped || !r.running() && !r.taken {
			return
		}
		alternate = r.running() && r.screen.Alternate()
		r.finish(nil)
		r.bypassed = r.bypassed || r.doubted || failed || !c.bypass.proven
		r.typedAhead = r.bypassed && hasTypeAhead(c.real, c.spec.TTY)
	})
	if alternate { // the program died there, and the prompt belongs on the normal screen
		c.write([]byte("\x1b[?1049l\x1b[?25h"))
	}
	c.modes.reset()
}

// openFIFO opens both ends, so that neither opening nor reading depends on the other side.
func openFIFO(path string) (int, error) {
	return unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}
