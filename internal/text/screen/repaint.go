package screen

// painting is what a program has done to the primary screen as a whole.
type painting struct {
	clears    int
	homed     bool
	addressed bool // since the last clear, the cursor was sent to a row and column to draw there
}

// Repainted reports whether a program is drawing the whole primary screen, as top does. It has cleared
// the screen or sent the cursor home since ResetRepainted, and does not go on by lines as the second
// half of "clear; sqlite3" does: it hides the cursor, addresses it, or keeps clearing and shows no prompt.
func (s *Screen) Repainted() bool {
	p := s.painting
	if p.clears == 0 && !p.homed {
		return false
	}
	return p.addressed || !s.modes.has(modeCursorVisible) || p.clears > 1 && s.primary.x == 0
}

// ResetRepainted makes Repainted false.
func (s *Screen) ResetRepainted() { s.painting = painting{} }

// noteAddress is called after the cursor was sent to a row and column.
func (s *Screen) noteAddress() {
	p := &s.painting
	switch {
	case s.Alternate():
		s.forgetAlternate()
	case s.grid.position != position{}:
		p.addressed = p.addressed || p.homed || p.clears > 0
	default:
		// The first time, or on a blank screen, going home is only half of a clear.
		p.addressed = p.addressed || p.homed && s.grid.height() > 0
		p.homed = true
	}
}
