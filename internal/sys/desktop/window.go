package desktop

import (
	"errors"
	"slices"
	"strings"
)

// A Window describes a terminal window to open.
type Window struct {
	Args []string // the program that it runs, from its path
	Env  []string // all that the terminal gets
	// Needs names the variables of Env that the program must have, even from a terminal that is already running.
	Needs []string
	Dir   string // an owner-only folder for a script
}

// Open starts the desktop's terminal, and does not wait for its window. The channel
// gets an error if the terminal gives up, which it may do at any time.
func (w Window) Open() (failed <-chan error, err error) { return w.open() }

// A terminalApp is a program, with the arguments that come before a command of several words.
type terminalApp struct {
	args     []string
	desktops []string // those that ship it as their terminal, as XDG_CURRENT_DESKTOP names them
}

// terminalApps are in order of preference. The first two stand for whichever terminal the user chose.
var terminalApps = []terminalApp{
	{args: []string{"xdg-terminal-exec"}},
	{args: []string{"x-terminal-emulator", "-e"}},
	{[]string{"ptyxis", "--"}, []string{"GNOME"}},
	{[]string{"gnome-terminal", "--"}, []string{"GNOME", "X-Cinnamon", "Unity", "Budgie"}},
	{[]string{"kgx", "--"}, []string{"GNOME"}},
	{[]string{"konsole", "-e"}, []string{"KDE"}},
	{[]string{"xfce4-terminal", "-x"}, []string{"XFCE"}},
	{[]string{"mate-terminal", "-x"}, []string{"MATE"}},
	{args: []string{"ghostty", "-e"}},
	{args: []string{"kitty"}},
	{args: []string{"alacritty", "-e"}},
	{args: []string{"wezterm", "start", "--"}},
	{args: []string{"foot"}},
	{args: []string{"xterm", "-e"}},
}

// terminalCommand returns the words that open a window on a system, before those of the script that it is to run.
func terminalCommand(system string, env []string, lookPath func(string) (string, error)) ([]string, error) {
	if system == "darwin" {
		// Unlike a script, open needs no Automation permission. With -g the user's keys go on reaching their own app.
		return []string{"/usr/bin/open", "-g", "-a", "Terminal"}, nil
	}
	if Get(env, "DISPLAY") == "" && Get(env, "WAYLAND_DISPLAY") == "" {
		return nil, errors.New("neither DISPLAY nor WAYLAND_DISPLAY is set")
	}
	current := strings.Split(Get(env, "XDG_CURRENT_DESKTOP"), ":")
	native := slices.DeleteFunc(slices.Clone(terminalApps), func(app terminalApp) bool {
		return !slices.ContainsFunc(app.desktops, func(name string) bool { return slices.Contains(current, name) })
	})
	// The desktop's own terminal comes after xdg-terminal-exec, but before x-terminal-emulator.
	for _, app := range slices.Concat(chosenApp(Get(env, "TERMINAL")), terminalApps[:1], native, terminalApps) {
		if path, err := lookPath(app.args[0]); err == nil {
			return slices.Concat([]string{path}, app.args[1:], []string{"/bin/sh"}), nil
		}
	}
	return nil, errors.New("no terminal app was found; name one in TERMINAL")
}

// chosenApp returns the one that TERMINAL names, if any. Most that we do not know take -e.
func chosenApp(program string) []terminalApp {
	if program == "" {
		return nil
	}
	for _, app := range terminalApps {
		if program == app.args[0] || strings.HasSuffix(program, "/"+app.args[0]) {
			return []terminalApp{{args: append([]string{program}, app.args[1:]...)}}
		}
	}
	return []terminalApp{{args: []string{program, "-e"}}}
}
