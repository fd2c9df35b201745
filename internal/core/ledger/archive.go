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

// An archive keeps a line of JSON for each of the agent's recent commands. Every line starts with the id.
// It alternates between two files, so that trimming is emptying the older one.
type archive string

const (
	recordArchive archive = "commands" // the Records before the last
	textArchive   archive = "texts"    // kept apart, since the ledger must stay within one disk block
)

func (b *Book) archivePath(s archive, id int) string {
	return filepath.Join(b.session.Dir, fmt.Sprintf("%s.%d", s, id/Kept%2))
}

// appendTo stores an entry. On a full disk it is lost, and asking for it says so.
func (b *Book) appendTo(s archive, id int, entry any) {
	f, err := os.OpenFile(b.archivePath(s, id), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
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

// archived returns the entries that lie between two ids, which are at most Kept apart.
func archived[Entry any](b *Book, s archive, from, to int) (entries []Entry) {
	for thousand := from / Kept; thousand <= to/Kept; thousand++ {
		data, _ := os.ReadFile(b.archivePath(s, thousand*Kept)) // no file, no entries
		for line := range bytes.Lines(data) {
			var entry Entry
			if id := leadingID(line); from <= id && id <= to && json.Unmarshal(line, &entry) == nil {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// archiveRecord stores a command that is no longer the last.
func (b *Book) archiveRecord(r Record) {
	r.Returned = Position{}
	b.appendTo(recordArchive, r.ID, r)
}

// LookUp finds a command of the agent's by its id.
func (b *Book) LookUp(l Ledger, id int) (Record, bool) {
	switch {
	case id <= 0 || id <= l.Last.ID-Kept:
		return Record{}, false
	case id == l.Last.ID:
		return l.Last, true
	}
	stored := archived[Record](b, recordArchive, id, id)
	if len(stored) == 0 {
		return Record{}, false
	}
	return stored[len(stored)-1], true // a Connection is stored again when it ends
}
