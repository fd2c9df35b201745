package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
)

// Read returns what was typed, oldest first, each command joined with its end.
// It passes over lines that it cannot read, and counts them.
func (l *Log) Read() (records []Record, damaged int, err error) {
	release := l.lockOnWindows()
	defer release()
	h := history{unended: map[string]map[int]int{}}
	for _, path := range []string{l.olderPath(), l.path} {
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, fmt.Errorf("reading the log: %w", err)
		}
		for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
			var r Record
			if json.Unmarshal(line, &r) == nil && r.Version > 0 {
				h.add(r)
			} else if len(bytes.TrimSpace(line)) > 0 {
				damaged++
			}
		}
	}
	return h.records, damaged, nil
}

type history struct {
	records []Record
	unended map[string]map[int]int // by session and command id, a place in records
}

func (h *history) add(r Record) {
	unended := h.unended[r.Session]
	if r.CommandID != 0 && r.Text == "" && r.State != running {
		// An end with no start is dropped: two servers both logged it, or its start was rotated away.
		if i, ok := unended[r.CommandID]; ok {
			start := &h.records[i]
			start.State, start.Exit, start.Seconds = r.State, r.Exit, r.Seconds
			delete(unended, r.CommandID)
		}
		return
	}
	if r.CommandID != 0 && r.State == running {
		if unended == nil {
			unended = map[int]int{}
			h.unended[r.Session] = unended
		}
		// Ids only fall when the session has started afresh, and then the old commands will never end.
		maps.DeleteFunc(unended, func(id, _ int) bool { return id > r.CommandID })
		unended[r.CommandID] = len(h.records)
	}
	h.records = append(h.records, r)
}
