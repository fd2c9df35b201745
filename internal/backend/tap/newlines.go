//go:build linux || darwin

package tap

import "bytes"

// endLines returns p as the terminal will get it, and what to write to the real tty for that.
// The tap does no output processing, so that the real tty does it once.
func (c *Tap) endLines(p []byte, real settings) (forScreen, forTerminal []byte) {
	if real.translates {
		c.translating = true
		c.cooked = appendWithReturns(c.cooked[:0], p)
		return c.cooked, p
	}
	if !c.translating {
		return p, p
	}
	// A program has just made the tty raw, while earlier text may still have been in the tap.
	// Such a program's own output starts with an escape sequence.
	earlier := bytes.IndexByte(p, '\x1b')
	if earlier < 0 {
		earlier = len(p)
	}
	c.translating = earlier == len(p)
	c.cooked = append(appendWithReturns(c.cooked[:0], p[:earlier]), p[earlier:]...)
	return c.cooked, c.cooked
}

func appendWithReturns(out, p []byte) []byte {
	for _, b := range p {
		if b == '\n' {
			out = append(out, '\r')
		}
		out = append(out, b)
	}
	return out
}
