package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// Kept is how many commands can be asked about by id.
const Kept = 1000

// A shelf keeps a line of JSON for each of the agent's recent commands. Every line starts with the id.
// It alternates between two files, so that trimming is emptying the older one.
type shelf string

const (
	archiveShelf shelf = "commands" // the Records before the last
	textShelf    shelf = "texts"    // kept apart, since the ledger must stay within one disk block
)

func (b *Book) shelfPath(s shelf, id int) string {
	return filepath.Join(b.session.Dir, fmt.Sprintf("%s.%d", s, id/Kept%2))
}

// shelve stores an entry. On a full disk it is lost, and asking for it says so.
func (b *Book) shelve(s shelf, id int, entry any) {
	f, err := os.OpenFile(b.shelfPath(s, id), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	// The user's commands take ids too, so any id may be the first of its thousand here.
	var head [24]byte
	n, _ := f.ReadAt(head[:], 0) // a new file has none
	if first := leadingID(head[:n]); first != 0 && first/Kept != id/Kept {
		_ = os.Truncate(f.Name(), 0) // Windows cannot truncate through a handle that appends
	}
	_ = errors.Join(json.NewEncoder(f).Encode(entry), f.Close())
}

// leadingID returns the id that an entry starts with, or 0. That spares decoding the entries that are not wanted.
func leadingID(entry []byte) int {
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(entry, []byte(`{"id":`)), []byte(","))
	id, _ := strconv.Atoi(string(digits))
	return id
}

// shelved returns the entries that lie between two ids, which are at most Kept apart.
func shelved[Entry any](b *Book, s shelf, from, to int) (entries []Entry) {
	for thousand := from / Kept; thousand <= to/Kept; thousand++ {
		data, _ := os.ReadFile(b.shelfPath(s, thousand*Kept)) // no file, no entries
		for line := range bytes.Lines(data) {
			var entry Entry
			if id := leadingID(line); from <= id && id <= to && json.Unmarshal(line, &entry) == nil {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// archive stores a command that is no longer the last.
func (b *Book) archive(r Record) {
	r.Returned = Position{}
	b.shelve(archiveShelf, r.ID, r)
}

// LookUp finds a command of the agent's by its id.
func (b *Book) LookUp(l Ledger, id int) (Record, bool) {
	switch {
	case id <= 0 || id <= l.Last.ID-Kept:
		return Record{}, false
	case id == l.Last.ID:
		return l.Last, true
	}
	stored := shelved[Record](b, archiveShelf, id, id)
	if len(stored) == 0 {
		return Record{}, false
	}
	return stored[len(stored)-1], true // a Connection is stored again when it ends
}
