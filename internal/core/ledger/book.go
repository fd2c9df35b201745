package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/audit"
	"termbridge/internal/guard/mask"
	"termbridge/internal/shell"
)

// version is raised when a ledger gains a field that an older server must not drop. That server then refuses to write.
const version = 1

// ErrNewer means that the ledger was written by a later release.
var ErrNewer = errors.New("a newer termbridge is using this session; restart this MCP client so that it runs the same one, or use open_session")

// stuckLimit bounds the wait for the ledger's lock. It is held for microseconds, but a stopped server would hold it for ever.
const stuckLimit = 5 * time.Second

// Options are the settings that all of a server's Books share.
type Options struct {
	Dirs    home.Dirs
	Log     *audit.Log
	Secrets *mask.Store
}

// A Book is one server's way to a session's files.
type Book struct {
	session terminal.Info
	opts    Options
	turn    chan struct{}
}

// Open returns the Book of a session. It touches no file.
func Open(session terminal.Info, opts Options) *Book {
	return &Book{session: session, opts: opts, turn: make(chan struct{}, 1)}
}

// Path returns the ledger's file in a session's folder.
func Path(dir string) string { return filepath.Join(dir, "ledger") }

// Update brings the ledger up to the shell's state, applies change (which may be nil), and returns the
// result. It takes no context, so that a cancelled call still gets to note what it did.
func (b *Book) Update(state shell.State, change func(*Ledger)) (Ledger, error) {
	ctx, cancel := context.WithTimeout(context.Background(), stuckLimit)
	defer cancel()
	unlock, err := b.lock(ctx, "ledger")
	if errors.Is(err, context.DeadlineExceeded) {
		return Ledger{}, errors.New("another termbridge has stopped while it held this session; end that process, or use open_session")
	} else if err != nil {
		return Ledger{}, err
	}
	defer unlock()
	f, err := os.OpenFile(Path(b.session.Dir), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return Ledger{}, b.DiskError(err)
	}
	defer func() { _ = f.Close() }() // the write's error is the one that counts

	stored, _ := io.ReadAll(f) // an unreadable ledger starts again
	old, _, _ := bytes.Cut(stored, []byte("\n"))
	l, err := decode(old)
	if err != nil {
		return Ledger{}, err
	}
	b.advance(&l, state, change)
	fresh, err := json.Marshal(l)
	if err == nil && !bytes.Equal(fresh, old) {
		// One write in place is whole even if we are killed, and is possible on a full disk.
		_, err = f.WriteAt(append(fresh, '\n'), 0)
	}
	return l, b.DiskError(err)
}

// UpdateOpen is Update for a change to the command with this token. It changes nothing if that has ended, or another has followed.
func (b *Book) UpdateOpen(state shell.State, token string, change func(*Record)) (Ledger, error) {
	return b.Update(state, func(l *Ledger) {
		if l.Last.Token == token && l.Last.Open() {
			change(&l.Last)
		}
	})
}

func decode(text []byte) (l Ledger, err error) {
	err = json.Unmarshal(text, &l) // it goes on past a field of another type, so Version is set even then
	switch {
	case l.Version > version:
		return Ledger{}, ErrNewer
	case err != nil:
		return Ledger{Version: version, Marks: uint16(rand.Uint32())}, nil
	}
	return l, nil
}

// advance applies the state and the change, and logs and archives the commands that they end.
func (b *Book) advance(l *Ledger, state shell.State, change func(*Ledger)) {
	before := l.Last
	if replaced := l.follow(state); replaced.ID != 0 {
		if before.Open() {
			b.logEnd(replaced)
		}
		b.archiveRecord(replaced)
	}
	b.endConnection(l, state)
	if change != nil {
		change(l)
	}
	wasOpen := before.Open() || before.ID != l.Last.ID
	if wasOpen && !l.Last.Open() {
		b.logEnd(l.Last)
	}
}

// DiskError adds what to do about a failure to write in the session's folder. It returns nil for nil.
func (b *Book) DiskError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; free some space or mend the permissions of %s, then try again", err, b.opts.Dirs.State)
}

// Paused reports whether the user has taken the keyboard from the agent in this session.
func (b *Book) Paused() bool { return b.opts.Dirs.Paused(b.session.Dir) }
