package home

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// SessionFolders returns the folder of every session, of any back end.
func (d Dirs) SessionFolders() (folders []string) {
	for _, parent := range []string{d.Sessions(), d.Panes()} {
		entries, _ := os.ReadDir(parent) // there may be none yet
		for _, e := range entries {
			if e.IsDir() {
				folders = append(folders, filepath.Join(parent, e.Name()))
			}
		}
	}
	return folders
}

// LoadState reads one of termbridge's own JSON files into v. If the file is missing
// or damaged, v stays as it is, and the caller starts afresh.
func LoadState(path string, v any) {
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, v)
	}
}
