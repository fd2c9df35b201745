package audit

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAfterGivesEachEntryOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	log := Open(path)
	var offset int64
	want := func(err error, texts string) {
		t.Helper()
		var entries []Entry
		entries, offset = log.After(offset)
		var got string
		for _, e := range entries {
			got += e.Text
		}
		if err != nil || got != texts {
			t.Fatalf("got %q (%v), want %q", got, err, texts)
		}
	}
	want(nil, "")
	want(errors.Join(log.Append(Entry{Text: "a"}), log.Append(Entry{Text: "b"})), "ab")
	want(nil, "")
	want(log.Append(Entry{Text: "c"}), "c")
	want(errors.Join(os.Rename(path, log.olderPath()), log.Append(Entry{Text: "d"})), "d")
}
