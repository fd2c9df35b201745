package pane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"termbridge/internal/files/home"
	"termbridge/internal/shell"
)

// The back end's files in a pane's folder, which it shares with the holder, the hook and the ledger.
const (
	recordFile = "pane.json"
	lockFile   = "pane.lock"

	// formatVersion is in each of them. Later versions only add fields.
	formatVersion = 1
)

const (
	lockPoll = 3 * time.Millisecond
	// lockTimeout outlasts a call that is waiting for the terminal program, but not an MCP client's patience.
	lockTimeout = 44 * time.Second
)

// A folder holds what all servers know of one pane. Files are read without the lock, and written with it.
type folder string

func (b *backend) folder(id string) folder { return folder(filepath.Join(b.Root, id)) }

// isPaneID admits nothing that could name another folder.
func isPaneID(id string) bool {
	return id != "" && len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

func (f folder) file(name string) string { return filepath.Join(string(f), name) }

func (f folder) hook() shell.Hook { return shell.Hook{Dir: string(f)} }

// lock makes the folder if need be, and keeps out other goroutines and other servers.
func (f folder) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, storageError(err)
	}
	limited, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(f.file(lockFile))
	if _, err := lock.TryLockContext(limited, lockPoll); err != nil {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case limited.Err() != nil:
			return nil, errors.New("another call is still waiting for the terminal; answer any dialog that it is showing, and try again")
		}
		return nil, storageError(err)
	}
	return func() { _ = lock.Unlock() }, nil // closing the file unlocks it in any case
}

// store replaces a file at once. It does not sync, which takes a Mac as long as an
// Apple Event does: no pane survives a power cut.
func (f folder) store(name string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	path := f.file(name)
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return storageError(err)
	}
	return storageError(os.Rename(path+".new", path))
}

func storageError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the pane's state: %w; free some space there, or set TERMBRIDGE_HOME to another folder", err)
}

// A record is what is known of a pane apart from its commands.
type record struct {
	Version int `json:"version"`
	// PID is the pane's first process.
	PID int `json:"pid,omitempty"`
	// Born and Name are set for a pane that termbridge opened.
	Born time.Time `json:"born,omitzero"`
	Name string    `json:"name,omitempty"`
	// Shared is set if it was opened to be a shared shell.
	Shared bool `json:"shared,omitempty"`
	// Beside is set if an MCP client runs in this pane. It names the pane where work goes instead.
	Beside string `json:"beside,omitempty"`
	// Wake is wakeWorks or wakeFails, once that has been tried.
	Wake string `json:"wake,omitempty"`
	// WokeSlowly is when the terminal last answered late, and PausedAt the number of the prompt at which it was found paused.
	WokeSlowly time.Time `json:"wokeSlowly,omitzero"`
	PausedAt   uint64    `json:"pausedAt,omitempty"`
}

func (f folder) record() (r record) {
	home.LoadState(f.file(recordFile), &r)
	return r
}

func (f folder) amend(ctx context.Context, change func(*record)) error {
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	r := f.record()
	change(&r)
	r.Version = formatVersion
	return f.store(recordFile, r)
}
