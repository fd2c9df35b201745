package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"termbridge/internal/files/home"
)

// Paused reports whether the user has taken the keyboard from the agent in this session.
func (b *Book) Paused() bool { return b.opts.Dirs.Paused(b.session.Dir) }

// Folders returns the folder of every session, of any back end.
func Folders(dirs home.Dirs) (folders []string) {
	for _, parent := range []string{dirs.Sessions(), dirs.Panes()} {
		entries, _ := os.ReadDir(parent) // there may be none yet
		for _, e := range entries {
			if e.IsDir() {
				folders = append(folders, filepath.Join(parent, e.Name()))
			}
		}
	}
	return folders
}

// SetPause pauses or resumes the session whose folder is dir, or every session when dir is empty.
func SetPause(dirs home.Dirs, dir string, paused bool) error {
	set, unset := home.PausedFile, home.ResumedFile
	if !paused {
		set, unset = unset, set
	}
	var stale []string
	if dir == "" {
		dir = dirs.State
		for _, folder := range Folders(dirs) {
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
