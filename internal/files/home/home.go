// Package home says where termbridge keeps its files.
package home

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Dirs are termbridge's two folders. Neither need exist yet.
type Dirs struct {
	Config string // what users edit
	State  string // sessions, sockets and the log; owner-only
}

// Find returns the folders under TERMBRIDGE_HOME, or else where the system expects them.
func Find() (Dirs, error) {
	if root := os.Getenv("TERMBRIDGE_HOME"); root != "" {
		root, err := filepath.Abs(root)
		return Under(root), err
	}
	if runtime.GOOS == "windows" {
		return findOnWindows()
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("%w; set TERMBRIDGE_HOME to a folder of your own", err)
	}
	state, err := userStateDir(config)
	if err != nil {
		return Dirs{}, fmt.Errorf("%w; set TERMBRIDGE_HOME to a folder of your own", err)
	}
	return Dirs{Config: filepath.Join(config, "termbridge"), State: filepath.Join(state, "termbridge")}, nil
}

// findOnWindows keeps out of AppData, for the reason that appData gives.
func findOnWindows() (Dirs, error) {
	profile, err := os.UserHomeDir()
	if err != nil {
		return Dirs{}, fmt.Errorf("%w; set TERMBRIDGE_HOME to a folder of your own", err)
	}
	old := appData{
		roaming: cmp.Or(os.Getenv("APPDATA"), filepath.Join(profile, "AppData", "Roaming")),
		local:   cmp.Or(os.Getenv("LOCALAPPDATA"), filepath.Join(profile, "AppData", "Local")),
	}
	dirs, err := old.adopt(Under(filepath.Join(profile, ".termbridge")))
	if err != nil {
		return Dirs{}, fmt.Errorf("%w; nothing is lost: quit your MCP clients and try again", err)
	}
	return dirs, nil
}

// Under returns the folders that TERMBRIDGE_HOME=root stands for.
func Under(root string) Dirs {
	return Dirs{Config: root, State: filepath.Join(root, "state")}
}

// userStateDir avoids XDG_RUNTIME_DIR and TMPDIR: clients do not pass them on, so a
// server and the user's own terminal would look in different places.
func userStateDir(config string) (string, error) {
	if runtime.GOOS == "darwin" {
		return config, nil
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// Sessions holds one folder for each pty session, under its name.
func (d Dirs) Sessions() string { return filepath.Join(d.State, "sessions") }

// Panes holds one folder for each pane of iTerm2 or tmux, under its id.
func (d Dirs) Panes() string { return filepath.Join(d.State, "panes") }

// Rules is the user's allow, ask and deny rules.
func (d Dirs) Rules() string { return filepath.Join(d.Config, "rules.json") }

// Log is the record of what the agent typed.
func (d Dirs) Log() string { return filepath.Join(d.State, "log.jsonl") }
