package standin

// An interception is what a test does on either side of a write.
type interception struct{ before, after func() }

// intercept runs what is due before a write, and returns what is due after it.
func (a *App) intercept() (after func()) {
	var due interception
	a.locked(func() { due, a.around = a.around, interception{} })
	if due.before == nil {
		return func() {}
	}
	due.before()
	return due.after
}

// BeforeNextWrite runs act while a script's next write is on its way, which is after the script last looked.
func (p *Pane) BeforeNextWrite(act func()) {
	p.app.locked(func() { p.app.around = interception{act, func() {}} })
}

// AroundNextWrite has the user type right before a script's next write, and right after it.
func (p *Pane) AroundNextWrite(before, after string) {
	p.app.locked(func() { p.app.around = interception{func() { p.Type(before) }, func() { p.Type(after) }} })
}
