package cli

import (
	"os"
	"runtime"

	"termbridge/internal/backend/auto"
	"termbridge/internal/backend/tmux"
	"termbridge/internal/core/terminal"
	"termbridge/iterm"
	"termbridge/pty"
)

// chooseBackend returns "iterm", "tmux" or "pty", and why: under auto, it is where work goes when the user is in no
// shared shell. It never depends on whether iTerm2 answers, or a refused permission would move work out of their sight.
func (s *settings) chooseBackend() (name, why string) {
	switch {
	case s.backend != "auto":
		return s.backend, "it was asked for"
	case s.osascript != "":
		return "iterm", "TERMBRIDGE_OSASCRIPT is set"
	case runtime.GOOS != "darwin":
		return "pty", "this is not a Mac"
	case iterm.Installed():
		return "iterm", "iTerm2 is installed"
	}
	return "pty", "iTerm2 is not installed"
}

func (s *settings) opensWindows() bool {
	return s.window == "on" || s.window == "auto" && runtime.GOOS == "darwin"
}

func (s *settings) newBackend(window bool) terminal.Backend {
	sessions := pty.New(pty.Config{Dirs: s.dirs, Shell: s.shell, Window: window})
	if s.backend == "pty" {
		return sessions
	}
	cfg := auto.Config{Dirs: s.dirs, Sessions: sessions, PanesOnly: s.backend != "auto", Executable: executable()}
	switch name, _ := s.chooseBackend(); name {
	case "iterm":
		cfg.Panes = iterm.New(iterm.Config{Osascript: s.osascript, Dirs: s.dirs, Executable: executable()})
	case "tmux":
		cfg.Panes = tmux.New(tmux.Config{Address: tmux.Default(os.Environ()), Dirs: s.dirs, Executable: executable()})
	}
	return auto.New(cfg)
}
