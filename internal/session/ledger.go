package session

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

	"termbridge/internal/shell"
	"termbridge/internal/terminal"
)

const ledgerVersion = 1

// A ledger is what all servers know of a session. It is one line of JSON in the session's folder.
type ledger struct {
	Version int    `json:"version"`
	Marks   uint16 `json:"marks"` // the last token
	Last    record `json:"last,omitzero"`
	// Next was offered to the shell. It becomes Last only when it is taken, so a refusal costs no id.
	Next record `json:"next,omitzero"`
	// Touched is set once anything was typed, after which no program is part of the start-up.
	Touched bool `json:"touched,omitempty"`
	// Deaf is a hook that did not answer its key, and Unhookable a shell that would not load one.
	Deaf       string `json:"deaf,omitempty"`
	Unhookable int    `json:"unhookable,omitempty"`
	// Bare is the last shell without a hook that was typed in.
	Bare bareShell `json:"bare,omitzero"`
	// Keyed is the line that holds text which the agent typed key by key.
	Keyed line `json:"keyed,omitzero"`
}

type bareShell struct {
	PID    int        `json:"pid"` // of the shell, or of the ssh in front of it
	Kind   shell.Kind `json:"kind"`
	Prompt string     `json:"prompt"` // its row when the line is empty
	// Plain is set when it has no line editor.
	Plain bool `json:"plain,omitempty"`
}

// A record is one command of the agent's.
type record struct {
	shell.Progress
	Group   string     `json:"group,omitempty"` // of the tool that ran it
	Mode    shell.Mode `json:"mode,omitempty"`
	Digest  uint32     `json:"digest,omitempty"` // of its text, to notice the user's edits
	Shell   int        `json:"shell,omitempty"`  // the pid that was in front
	Cwd     string     `json:"cwd,omitempty"`
	Typed   uint64     `json:"typed,omitempty"` // Status.Typed when it was offered
	Offered time.Time  `json:"offered,omitzero"`

	Interrupted bool `json:"interrupted,omitempty"`
	// Asked is set once its status was asked for afterwards; that line is no part of its output.
	Asked bool `json:"asked,omitempty"`

	Seen     position `json:"seen,omitzero"`      // how far its output was returned
	Noticed  string   `json:"noticed,omitempty"`  // the last prompt that was reported
	Reported bool     `json:"reported,omitempty"` // its end was returned
}

// open reports whether the command may still print.
func (r record) open() bool { return r.ID != 0 && !r.Phase.Done() }

// newToken never repeats within 65,536 commands: an odd step visits every value.
func (l *ledger) newToken() string {
	l.Marks += 0x9e37
	return fmt.Sprintf("%04x", l.Marks)
}

// update brings the ledger up to st, applies change (which may be nil), and returns the result.
// It holds its lock for microseconds, so a cancelled call still gets to note what it did.
func (s *session) update(st terminal.Status, change func(*ledger)) (ledger, error) {
	path := filepath.Join(s.Dir, "ledger")
	if last := s.written.Load(); change == nil && last != nil && !last.Last.open() && last.Next.ID == 0 {
		// It has no command to follow, so unless another server has written, there is nothing to lock for.
		if stored, _ := os.ReadFile(path); bytes.HasPrefix(stored, last.text) {
			return last.ledger, nil
		}
	}
	const stuck = 5 * time.Second // a stopped server could hold the lock for ever
	ctx, cancel := context.WithTimeout(context.Background(), stuck)
	defer cancel()
	unlock, err := s.lock(ctx, "ledger")
	if err != nil {
		return ledger{}, err
	}
	defer unlock()
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return ledger{}, s.diskError(err)
	}
	defer func() { _ = f.Close() }() // the write's error is the one that counts

	stored, _ := io.ReadAll(f) // an unreadable ledger starts again
	old, _, _ := bytes.Cut(stored, []byte("\n"))
	l := s.decode(old)
	s.follow(&l, st.Shell)
	if change != nil {
		change(&l)
	}
	fresh, err := json.Marshal(l)
	if err == nil && !bytes.Equal(fresh, old) {
		// One write in place: whole even if we are killed, and possible on a full disk.
		_, err = f.WriteAt(append(fresh, '\n'), 0)
	}
	if err != nil {
		return l, s.diskError(err)
	}
	s.written.Store(&ledgerLine{fresh, l})
	return l, nil
}

// A ledgerLine is a ledger and its text.
type ledgerLine struct {
	text []byte
	ledger
}

// decode is mostly given what this server wrote last.
func (s *session) decode(text []byte) (l ledger) {
	if last := s.written.Load(); last != nil && bytes.Equal(last.text, text) {
		return last.ledger
	}
	if json.Unmarshal(text, &l) != nil {
		return ledger{Version: ledgerVersion, Marks: uint16(rand.Uint32())}
	}
	return l
}

// follow copies what the shell has said about our commands.
func (s *session) follow(l *ledger, state shell.State) {
	p := state.Command
	if p.Token == "" {
		return
	}
	if l.Next.Token == p.Token && l.Next.takenAt(p) {
		s.abandon(l)
		s.archive(l.Last)
		l.Last, l.Next = l.Next, record{}
	}
	// st may be older than what another call has stored, so a command never goes back.
	if last := &l.Last; last.Token == p.Token && last.open() && (last.Started.IsZero() || !p.Started.IsZero()) {
		last.Progress = p
		if p.Phase.Done() {
			last.Cwd = state.Cwd
			s.logEnd(*last)
		}
	}
}

// takenAt reports whether an offer has become a command. A line that is typed key by key counts once it runs.
func (r record) takenAt(p shell.Progress) bool {
	if r.Mode == shell.ModeKeys {
		return !p.Started.IsZero()
	}
	return r.Marked || p.Phase != shell.Sent && p.Phase != shell.Refused
}

// abandon closes the last command when a shell inside it, or after it, is about to take another.
func (s *session) abandon(l *ledger) {
	if last := &l.Last; last.open() {
		last.Phase = shell.Nested
		if last.Started.IsZero() {
			last.Phase = shell.Dropped
		}
		s.logEnd(*last)
	}
}

// keptCommands is how many commands can be asked about by id.
const keptCommands = 1000

// archivePath alternates between two files, so that trimming is emptying the older one.
func (s *session) archivePath(id int) string {
	return filepath.Join(s.Dir, fmt.Sprintf("commands.%d", id/keptCommands%2))
}

func (s *session) archive(r record) {
	if r.ID == 0 {
		return
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if r.ID%keptCommands == 0 {
		flags |= os.O_TRUNC
	}
	r.Seen = position{}
	// On a full disk the record is lost, and asking for it says so.
	if f, err := os.OpenFile(s.archivePath(r.ID), flags, 0o600); err == nil {
		_ = errors.Join(json.NewEncoder(f).Encode(r), f.Close())
	}
}

// lookUp finds a command by its id.
func (s *session) lookUp(l ledger, id int) (record, bool) {
	if id == l.Last.ID || id <= 0 || id <= l.Last.ID-keptCommands {
		return l.Last, id == l.Last.ID && id != 0
	}
	data, _ := os.ReadFile(s.archivePath(id)) // no file, no record
	for entry := range bytes.Lines(data) {
		var r record
		if bytes.HasPrefix(entry, fmt.Appendf(nil, `{"id":%d,`, id)) && json.Unmarshal(entry, &r) == nil {
			return r, true
		}
	}
	return record{}, false
}
