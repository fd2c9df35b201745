package viewer

import (
	"io"
	"os"

	"termbridge/internal/backend/tmux"
	"termbridge/internal/sys/tab"
)

// newTab returns the way to this terminal's tab, or to those of the tmux that it is a pane of.
func newTab(d *display) *tab.Tab {
	opts := tab.Options{Interject: d.interject, Terminal: tab.TerminalOf(os.Environ())}
	if pane := os.Getenv("TMUX_PANE"); pane != "" && os.Getenv("TMUX") != "" {
		server := tmux.Default(os.Environ())
		opts.Tmux = &tab.Tmux{Program: server.Program, Socket: server.Socket, Pane: pane}
	}
	return tab.New(opts)
}

// interject writes whole sequences, unless the session's output has stopped in the middle of one.
func (d *display) interject(text string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.model != nil && d.model.InSequence() {
		return false
	}
	_, _ = io.WriteString(d.out, text) // the next draw reports a failure
	return true
}
