package holder

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/sys/daemon"
)

const (
	// MaxSessions bounds what a runaway agent can start.
	MaxSessions = 64
	maxName     = 64

	// keepEnded is how long an ended session's folder stays, for calls that still read its output.
	keepEnded = time.Hour
	// lockPoll is how often a lock is tried; holders keep the shared one for a few milliseconds.
	lockPoll = 2 * time.Millisecond
)

// CheckName refuses a name that would not be a plain folder name on every system.
func CheckName(name string) error {
	if strings.EqualFold(name, "active") {
		return fmt.Errorf("%q always means the active session; choose another name", name)
	}
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if name == "" || len(name) > maxName || name[0] == '.' || name[0] == '-' || strings.ContainsFunc(name, foreign) {
		return fmt.Errorf("%.80q is not a session name; use up to %d letters, digits, '_', '-' and '.', and start with neither of the last two", name, maxName)
	}
	return nil
}

// A folder is where one session keeps its files. Its base name is the session's.
type folder string

func folderOf(dirs home.Dirs, name string) folder {
	return folder(filepath.Join(dirs.Sessions(), name))
}

// folders returns every session's folder, in order of name, whether it has ended or not.
func folders(dirs home.Dirs) (all []folder) {
	entries, _ := os.ReadDir(dirs.Sessions()) // missing until the first session starts
	for _, entry := range entries {
		if entry.IsDir() && CheckName(entry.Name()) == nil {
			all = append(all, folderOf(dirs, entry.Name()))
		}
	}
	return all
}

func (f folder) name() string            { return filepath.Base(string(f)) }
func (f folder) file(name string) string { return filepath.Join(string(f), name) }

// isPane reports whether the folder is a pane's, and not among the pty sessions.
func (f folder) isPane() bool {
	return filepath.Base(filepath.Dir(string(f))) == filepath.Base(home.Dirs{}.Panes())
}

// socket returns where the holder listens. A pane's id is long, and on a Mac the path
// of a socket in its folder would not fit in an address.
func (f folder) socket() string {
	if !f.isPane() {
		return f.file(socketFile)
	}
	digest := sha256.Sum256([]byte(f.name()))
	return filepath.Join(filepath.Dir(string(f)), fmt.Sprintf(".%x", digest[:6]))
}

// The holder's files.
const (
	socketFile   = "sock"
	lockFile     = "holder.lock" // locked for as long as the holder lives
	pidFile      = "holder.pid"  // for ending a holder that does not answer
	attendedFile = "attended"    // present while a person has a keyboard, so that only such sessions need be asked
	endedFile    = "ended.json"  // an ending
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// held reports whether the folder's holder is alive. The system drops its lock however it dies.
func (f folder) held() bool { return daemon.Locked(f.file(lockFile)) }

// An ending tells a client that was not connected at the time how a session ended.
type ending struct {
	Version int       `json:"version"`
	Born    time.Time `json:"born"`
	Status  status    `json:"status"`
}

func (f folder) recordEnding(e ending) {
	text, _ := json.Marshal(e)
	_ = os.WriteFile(f.file(endedFile), text, 0o600) // without it, a latecomer learns of the end but not the status
}

// ending returns the last status of the session that was born then, as far as it is known.
func (f folder) ending(born time.Time) status {
	var e ending
	if home.LoadState(f.file(endedFile), &e); e.Born.Equal(born) {
		return e.Status
	}
	return status{Closed: true}
}

// lockSessions makes holders start one at a time.
func lockSessions(ctx context.Context, dirs home.Dirs) (*flock.Flock, error) {
	if err := os.MkdirAll(dirs.Sessions(), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set TERMBRIDGE_HOME to a folder that you can write to", err)
	}
	if err := os.Chmod(dirs.Sessions(), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set TERMBRIDGE_HOME to a folder of your own", err)
	}
	lock := flock.New(filepath.Join(dirs.Sessions(), ".lock"))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("waiting for another session to start: %w; try again", err)
	}
	return lock, nil
}

// chooseFolder returns where the session is to live. It needs lockSessions.
func chooseFolder(spec Spec) (folder, error) {
	f := folderOf(spec.Dirs, spec.Name)
	for n := 2; f.held(); n++ {
		if !spec.Numbered {
			return "", ErrTaken
		}
		f = folderOf(spec.Dirs, spec.Name+"-"+strconv.Itoa(n))
	}
	if pruneEnded(spec.Dirs) >= MaxSessions {
		return "", fmt.Errorf("%d sessions are open, which is the limit; close one first (termbridge list, termbridge kill NAME)", MaxSessions)
	}
	return f, nil
}

// pruneEnded removes the folders of sessions that ended a while ago, and counts the live ones.
func pruneEnded(dirs home.Dirs) (live int) {
	for _, f := range folders(dirs) {
		if f.held() {
			live++
			continue
		}
		shell.Hook{Dir: string(f)}.ForgetHistory() // a holder that was killed has left it
		if info, err := os.Stat(string(f)); err == nil && time.Since(info.ModTime()) > keepEnded {
			_ = os.RemoveAll(string(f)) // the next start tries again
		}
	}
	return live
}
