package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// These empty files switch the agent's typing off and on: in the State folder for
// every session, and in a session's folder, which wins, for that one.
const (
	pausedFile  = "paused"
	resumedFile = "resumed"
)

// Paused reports whether the user has taken the keyboard in the session whose folder is dir.
func (d Dirs) Paused(dir string) bool {
	has := func(dir, name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return has(dir, pausedFile) || has(d.State, pausedFile) && !has(dir, resumedFile)
}

// SetPause pauses or resumes the session whose folder is dir, or every session when dir is empty.
func (d Dirs) SetPause(dir string, paused bool) error {
	set, unset := pausedFile, resumedFile
	if !paused {
		set, unset = unset, set
	}
	var stale []string
	if dir == "" {
		dir = d.State
		for _, folder := range d.SessionFolders() {
			stale = append(stale, filepath.Join(folder, set), filepath.Join(folder, unset))
		}
	}
	err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, set), nil, 0o600))
	for _, path := range append(stale, filepath.Join(dir, unset)) {
		if removeErr := os.Remove(path); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return err
}
