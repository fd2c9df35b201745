package holder

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"termbridge/internal/sys/desktop"
)

// SessionVariable holds the session's name in its shell.
const SessionVariable = "TERMBRIDGE_SESSION"

// NoShareVariable keeps a shell's startup files from making it a shared session.
const NoShareVariable = "TERMBRIDGE_NO_SHARE"

// otherTerminal are the variables that describe the terminal a server was started in.
// One that ends in _ is a prefix.
var otherTerminal = []string{
	"TERM", "TERMCAP", "COLORTERM", "COLORFGBG", "TERM_", "LC_TERMINAL", "LC_TERMINAL_", "WINDOWID", "SHLVL", "OLDPWD",
	"TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "ZELLIJ_", "INSIDE_EMACS", "NVIM", "VIM_TERMINAL", "SSH_TTY", "GPG_TTY",
	"ITERM_", "KITTY_", "WEZTERM_", "GHOSTTY_", "ALACRITTY_", "KONSOLE_", "GNOME_TERMINAL_", "VTE_VERSION", "XTERM_",
	"TERMINAL_EMULATOR", "VSCODE_INJECTION", "VSCODE_SHELL_INTEGRATION", "WT_SESSION", "WT_PROFILE_ID",
}

type environment []string

func (e environment) get(name string) string { return desktop.Get(e, name) }

func (e environment) without(names ...string) environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		have, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(names, func(name string) bool {
			return have == name || strings.HasSuffix(name, "_") && strings.HasPrefix(have, name)
		})
	})
}

func (e environment) with(name, value string) environment {
	return append(e.without(name), name+"="+value)
}

// forShell returns the environment of the shell of session name.
func (e environment) forShell(name string, spec Spec) environment {
	if spec.ForAgent {
		e = e.without(otherTerminal...).with(NoShareVariable, "1")
	}
	e = e.without("COLUMNS", "LINES").with(SessionVariable, name)
	if spec.PaneDir != "" { // it goes by its pane's id, and is shared already
		e = e.without(SessionVariable).with(NoShareVariable, "1")
	}
	if runtime.GOOS == "windows" {
		// Its shells set none of these. Programs would take SHELL for a Unix shell, and PWD would never change.
		return e.without("PWD")
	}
	if spec.Replaces == nil {
		e = e.with("SHELL", spec.Shell)
	}
	return e.inUTF8().with("TERM", cmp.Or(e.get("TERM"), "xterm-256color")).with("PWD", spec.Cwd)
}

// inUTF8 sets a UTF-8 locale unless there is one, since the screen reads nothing else.
func (e environment) inUTF8() environment {
	for _, name := range []string{"LC_ALL", "LC_CTYPE", "LANG"} { // in order of precedence
		if locale := strings.ToLower(e.get(name)); strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8") {
			return e
		}
		e = e.without(name)
	}
	if runtime.GOOS == "darwin" {
		return e.with("LANG", "en_US.UTF-8") // only recent versions have C.UTF-8
	}
	return e.with("LANG", "C.UTF-8")
}
