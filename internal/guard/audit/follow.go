package audit

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
)

// After returns the entries that were appended past an offset, and the offset to ask with next.
// It starts again from the top of a file that has been rotated. A log that cannot be read has no entries.
func (l *Log) After(offset int64) (entries []Entry, next int64) {
	info, err := os.Stat(l.path)
	if err != nil || info.Size() == offset {
		return nil, offset
	}
	if info.Size() < offset {
		offset = 0
	}
	release := l.lockOnWindows()
	defer release()
	file, err := os.Open(l.path)
	if err != nil {
		return nil, offset
	}
	defer func() { _ = file.Close() }()                                   // only read
	data, _ := io.ReadAll(io.NewSectionReader(file, offset, info.Size())) // the rest is read next time
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	for line := range bytes.Lines(data) {
		var r Record
		if json.Unmarshal(line, &r) == nil {
			entries = append(entries, r.Entry)
		}
	}
	return entries, offset + int64(len(data))
}
