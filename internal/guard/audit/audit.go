// Package audit keeps the record of what the agent typed, as JSON lines in two files of bounded size.
package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	formatVersion = 1
	maxFileBytes  = 2 << 20 // past this the file replaces the older one
	maxTextBytes  = 8 << 10
	ownerOnly     = 0o600
	running       = "running"
)

// An Entry is something typed, or the end of a command that was.
//
// A command is appended as it is typed, with State "running", and again without Text when its end is known.
// Input that starts no command, such as keys, has no CommandID.
type Entry struct {
	Time      time.Time `json:"time"`
	Session   string    `json:"session,omitempty"`
	Host      string    `json:"host,omitempty"` // the other machine, behind ssh or the like
	Cwd       string    `json:"cwd,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Text      string    `json:"text,omitempty"` // already masked
	CommandID int       `json:"command_id,omitempty"`
	State     string    `json:"state,omitempty"`
	Exit      *int      `json:"exit,omitempty"`
	Seconds   float64   `json:"seconds,omitempty"`
	// Verdict is allow, ask or deny. It is set where Rule, or --confirm, decided.
	Verdict string `json:"verdict,omitempty"`
	Rule    string `json:"rule,omitempty"`
}

// A Record is an entry as it is stored. Later versions may only add fields.
type Record struct {
	Version int `json:"v"`
	Entry
	Cut int `json:"cut,omitempty"` // bytes left off the end of Text
}

// A Log may be used by several goroutines and processes at once.
type Log struct{ path string }

// Open returns the log at path, which is created by the first Append.
func Open(path string) *Log { return &Log{path} }

func (l *Log) olderPath() string { return l.path + ".1" }

// Append adds an entry; a zero Time means now. It does not wait for the disk.
func (l *Log) Append(e Entry) error {
	r := Record{Version: formatVersion, Entry: e}
	if r.Time.IsZero() {
		r.Time = time.Now()
	}
	if len(e.Text) > maxTextBytes {
		r.Text = strings.ToValidUTF8(e.Text[:maxTextBytes], "")
		r.Cut = len(e.Text) - len(r.Text)
	}
	line, err := json.Marshal(r)
	if err != nil {
		return fmt.Errorf("writing the log: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil { // first, since the lock is in it
		return fmt.Errorf("writing the log: %w", err)
	}
	release := l.lockOnWindows()
	defer release()
	size, err := l.write(append(line, '\n'))
	if err == nil && size >= maxFileBytes {
		err = l.rotate()
	}
	if err != nil {
		return fmt.Errorf("writing the log: %w", err)
	}
	return nil
}

// lockOnWindows keeps other processes away from the log, since Windows neither renames an open file
// nor opens one that is being renamed. Elsewhere it does nothing.
func (l *Log) lockOnWindows() (release func()) {
	if runtime.GOOS != "windows" {
		return func() {}
	}
	lock := flock.New(l.path + ".turn")
	_ = lock.Lock() // this fails before the folder exists, when there is nothing to read
	return func() { _ = lock.Unlock() }
}

// write opens the file each time, because another server may have rotated it.
// One write in append mode does not interleave with others.
func (l *Log) write(line []byte) (size int64, err error) {
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, ownerOnly)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	if runtime.GOOS != "windows" && info.Mode().Perm() != ownerOnly {
		if err := file.Chmod(ownerOnly); err != nil {
			return 0, err
		}
	}
	// A full disk leaves half a line, which must not spoil this one too.
	var last [1]byte
	if n, _ := file.ReadAt(last[:], info.Size()-1); n == 1 && last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	n, err := file.Write(line)
	return info.Size() + int64(n), err
}

// rotate looks at the size again under a lock, or two servers would both rename and lose the full file.
func (l *Log) rotate() (err error) {
	lock := flock.New(l.path+".lock", flock.SetPermissions(ownerOnly))
	if locked, err := lock.TryLock(); !locked {
		return err // nil if another server holds the lock, and so is rotating
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if info, err := os.Stat(l.path); err == nil && info.Size() >= maxFileBytes {
		return os.Rename(l.path, l.olderPath())
	}
	return nil
}
