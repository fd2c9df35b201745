package home

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"termbridge/internal/files/textfile"
	"termbridge/internal/sys/daemon"
)

// An appData is a Windows user's two AppData folders, where version 0.1 kept its files. A server that an MSIX
// app starts, such as Claude Desktop, has its writes there diverted to a private copy that the user's own
// terminal does not see. So the files now live in the profile folder, and are moved there when found.
type appData struct{ roaming, local string }

// adopt moves termbridge's files from AppData to dirs, and returns the folders to use. Those are dirs,
// unless a session that started before the move is still running: its shell knows the old paths.
func (a appData) adopt(dirs Dirs) (Dirs, error) {
	if len(a.configs()) == 0 && len(a.states()) == 0 {
		return dirs, nil
	}
	if err := os.MkdirAll(dirs.Config, 0o700); err != nil {
		return dirs, err
	}
	lock := flock.New(filepath.Join(dirs.Config, ".moving")) // Claude Desktop starts two servers at once
	if err := lock.Lock(); err != nil {
		return dirs, err
	}
	defer func() { _ = lock.Close() }() // nothing was written

	for _, old := range a.configs() {
		if err := moveFolder(old, dirs.Config); err != nil {
			return dirs, err
		}
	}
	states := a.states()
	_, notMoved := os.Stat(dirs.State)
	if i := slices.IndexFunc(states, hasLiveSession); i >= 0 && notMoved != nil {
		return Dirs{Config: dirs.Config, State: states[i]}, nil
	}
	for _, old := range slices.DeleteFunc(states, hasLiveSession) {
		if err := moveFolder(old, dirs.State); err != nil {
			return dirs, err
		}
	}
	return dirs, nil
}

func (a appData) configs() []string { return a.folders(a.roaming, "Roaming") }
func (a appData) states() []string  { return a.folders(a.local, "Local") }

// folders returns those of termbridge's folders that have something to move: in usual, and in Claude Desktop's copy of that.
func (a appData) folders(usual, privateName string) []string {
	all := []string{filepath.Join(usual, "termbridge")}
	packages := filepath.Join(a.local, "Packages")
	installed, _ := os.ReadDir(packages) // absent where there are no MSIX apps
	for _, app := range installed {
		if strings.HasPrefix(app.Name(), "Claude_") {
			all = append(all, filepath.Join(packages, app.Name(), "LocalCache", privateName, "termbridge"))
		}
	}
	return slices.DeleteFunc(all, func(dir string) bool {
		entries, _ := os.ReadDir(dir) // a missing folder has none
		return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != programFolder })
	})
}

// programFolder stays where it is, since clients' configs name the program in it.
const programFolder = "bin"

// hasLiveSession looks for the lock that a session's holder keeps for as long as it lives.
func hasLiveSession(state string) bool {
	sessions := Dirs{State: state}.Sessions()
	entries, _ := os.ReadDir(sessions) // missing if no session ever started
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return daemon.Locked(filepath.Join(sessions, e.Name(), "holder.lock"))
	})
}

// moveFolder removes nothing until all is copied, and may be repeated after any failure.
func moveFolder(from, to string) error {
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == programFolder && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		case strings.HasSuffix(name, ".lock"), strings.HasSuffix(name, ".turn"), entry.Type() == fs.ModeSocket:
			return nil // these hold no data, and a locked file cannot be read
		}
		return mergeFile(filepath.Join(from, name), filepath.Join(to, name))
	})
	if err != nil {
		return fmt.Errorf("moving %s to %s: %w", from, to, err)
	}

	// What cannot be removed is merged again next time, to no effect. Of a link or a junction, only that goes.
	if info, err := os.Lstat(from); err == nil && info.Mode().Type() == fs.ModeDir {
		entries, _ := os.ReadDir(from)
		for _, entry := range entries {
			if entry.Name() != programFolder {
				_ = os.RemoveAll(filepath.Join(from, entry.Name()))
			}
		}
	}
	_ = os.Remove(from)
	return nil
}

// mergeFile copies a file. If another is there already, two logs are joined. Of any other two, the newer
// gets the name, and the older stays beside it with its time in its name.
func mergeFile(from, to string) error {
	incoming, err := readDated(from)
	if err != nil {
		return err
	}
	present, err := readDated(to)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return incoming.write(to)
	case err != nil, bytes.Equal(present.data, incoming.data):
		return err
	case strings.HasPrefix(filepath.Base(to), filepath.Base(Dirs{}.Log())):
		return textfile.Replace(to, joinLogs(present.data, incoming.data))
	}
	older, newer := incoming, present
	if older.modified.After(newer.modified) {
		older, newer = newer, older
	}
	if err := older.write(to + older.modified.UTC().Format(".20060102-150405.bak")); err != nil {
		return err
	}
	return newer.write(to)
}

// A datedFile is a file's content, and when that last changed.
type datedFile struct {
	data     []byte
	modified time.Time
}

func readDated(path string) (datedFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return datedFile{}, err
	}
	data, err := os.ReadFile(path)
	return datedFile{data, info.ModTime()}, err
}

func (f datedFile) write(path string) error {
	if err := textfile.Replace(path, f.data); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, f.modified)
}

// joinLogs returns each line of two logs once, in order of time.
func joinLogs(a, b []byte) []byte {
	type record struct {
		Time time.Time `json:"time"`
		line string
	}
	var records []record
	seen := map[string]bool{"": true}
	for line := range strings.SplitSeq(string(a)+"\n"+string(b), "\n") {
		if !seen[line] {
			seen[line] = true
			r := record{line: line}
			_ = json.Unmarshal([]byte(line), &r) // a damaged line is kept, and comes first
			records = append(records, r)
		}
	}
	slices.SortStableFunc(records, func(x, y record) int { return x.Time.Compare(y.Time) })
	var joined []byte
	for _, r := range records {
		joined = append(joined, r.line+"\n"...)
	}
	return joined
}
