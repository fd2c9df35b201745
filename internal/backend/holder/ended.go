package holder

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
)

// maxRetired bounds the disk that is used by an agent whose sessions keep ending.
const maxRetired = 16

// retiredRoot holds the folders of ended sessions whose name has been taken again, each as NAME.PID of its holder.
func retiredRoot(dirs home.Dirs) string { return filepath.Join(dirs.State, "ended") }

// retire moves an ended session's folder out of the way of the next one, so that its output can still be read.
// If it cannot, the folder is emptied as it is claimed. It needs lockSessions.
func (f folder) retire(dirs home.Dirs) {
	if pid := f.recordedPID(); pid != 0 && os.MkdirAll(retiredRoot(dirs), 0o700) == nil {
		_ = os.Rename(string(f), string(retiredFolder(dirs, f.name(), pid)))
	}
	all := retired(dirs)
	slices.SortFunc(all, func(a, b folder) int { return b.endTime().Compare(a.endTime()) })
	for i, old := range all {
		if i >= maxRetired || time.Since(old.endTime()) > keepEnded {
			_ = os.RemoveAll(string(old)) // the next start tries again
		}
	}
}

func retiredFolder(dirs home.Dirs, name string, pid int) folder {
	return folder(filepath.Join(retiredRoot(dirs), name+"."+strconv.Itoa(pid)))
}

func retired(dirs home.Dirs) (all []folder) {
	entries, _ := os.ReadDir(retiredRoot(dirs)) // missing until a name is used twice
	for _, e := range entries {
		all = append(all, folder(filepath.Join(retiredRoot(dirs), e.Name())))
	}
	return all
}

// endTime is the folder's last change, if its holder was killed.
func (f folder) endTime() time.Time {
	for _, path := range []string{f.file(endedFile), string(f)} {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// Remains are what a session has left in its folder.
type Remains struct {
	Name   string
	Holder int // the pid that tells it from other sessions of that name
	Dir    string
	// At is when it ended, and Status how. Little of that is known if its holder was killed.
	At     time.Time
	Status terminal.Status
}

// RemainsOf returns those of the ended session that had this name and this holder.
func RemainsOf(dirs home.Dirs, name string, holder int) Remains {
	f := folder(FolderOf(dirs, name, holder))
	e := ending{Status: status{Closed: true}}
	home.LoadState(f.file(endedFile), &e)
	return Remains{Name: name, Holder: holder, Dir: string(f), At: f.endTime(), Status: e.Status.public()}
}

// AllEnded returns the remains of the sessions that have ended lately, oldest first, but for those that are known.
func AllEnded(dirs home.Dirs, known func(name string, holder int) bool) (all []Remains) {
	for _, f := range append(retired(dirs), folders(dirs)...) {
		name, pid := f.name(), f.recordedPID()
		if filepath.Dir(string(f)) == retiredRoot(dirs) {
			name = strings.TrimSuffix(name, filepath.Ext(name))
		}
		// A folder without its lock file is one whose holder is only starting.
		if !known(name, pid) && exists(f.file(lockFile)) && !f.held() {
			all = append(all, RemainsOf(dirs, name, pid))
		}
	}
	slices.SortFunc(all, func(a, b Remains) int { return a.At.Compare(b.At) })
	return all
}

// FolderOf returns where the files are now of the session that had this name and this holder.
func FolderOf(dirs home.Dirs, name string, holder int) string {
	if f := folderOf(dirs, name); f.recordedPID() == holder {
		return string(f)
	}
	return string(retiredFolder(dirs, name, holder))
}

// HolderOf returns the pid of a live session's holder, or 0, without asking it.
func HolderOf(dirs home.Dirs, name string) int { return folderOf(dirs, name).holderPID() }
