package home

import (
	"os"
	"path/filepath"
)

// These empty files switch the agent's typing off and on: in the State folder for
// every session, and in a session's folder, which wins, for that one.
const (
	PausedFile  = "paused"
	ResumedFile = "resumed"
)

// Paused reports whether the user has taken the keyboard in the session whose folder is dir.
func (d Dirs) Paused(dir string) bool {
	has := func(dir, name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return has(dir, PausedFile) || has(d.State, PausedFile) && !has(dir, ResumedFile)
}
