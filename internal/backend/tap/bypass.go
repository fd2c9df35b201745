//go:build linux || darwin

package tap

// A bypassWatcher notices when something other than the helper may have written to the pane.
// Where it cannot tell which terminal a write to /dev/tty went to, it errs towards saying yes.
type bypassWatcher struct {
	anyTTY, ownTTY func() bool
	// attributed is set where a write through /dev/tty shows on the terminal that got it, too.
	attributed bool
	// proven is set once a write to /dev/tty has been seen to show. Until then, the pane is read after each command.
	proven bool
}

// written reports whether there may have been a write since the last call, and whether it surely was to this pane.
func (w *bypassWatcher) written() (maybe, surely bool) {
	throughAny, throughOwn := w.anyTTY(), w.ownTTY()
	w.proven = w.proven || throughAny
	return throughOwn || throughAny && !w.attributed, throughOwn
}

// writtenBesideOurs is written for just after the helper's own write, which hides any other on our terminal.
func (w *bypassWatcher) writtenBesideOurs() bool {
	w.ownTTY()
	return w.anyTTY()
}

func (c *copier) noteBypass() {
	if maybe, surely := c.bypass.written(); maybe {
		c.helper.record(func(r *recording) { r.noteWrite(surely) })
	}
}

// notePassword takes the start of a password prompt for a bypass, since its text goes to /dev/tty.
func (c *copier) notePassword(real settings) {
	hidden := real.canonical && !real.echo
	if hidden && !c.hidden {
		c.helper.record((*recording).noteBypass)
	}
	c.hidden = hidden
}
