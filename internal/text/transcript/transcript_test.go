package transcript

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func open(t *testing.T, dir string, id int) *Text {
	t.Helper()
	text, err := Open(dir, id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(text.Close)
	return text
}

func write(t *testing.T, dir string, id int, chunk string, times int) {
	t.Helper()
	w := Create(dir, id)
	for i := range times {
		_, _ = fmt.Fprintf(w, "%d%s", i, chunk)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestLiveTextFollowsOnlyWhatHadSettled(t *testing.T) {
	dir := t.TempDir()
	w := Create(dir, 1)
	_, _ = w.Write([]byte("one\ntw"))
	settled := w.Flush()
	_, _ = w.Write([]byte("o\nthree\n"))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	text, err := OpenLive(dir, 1, settled, "o\nthr")
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	if got := text.Slice(0, text.Size()); got != "one\ntwo\nthr" || text.Count() != 3 {
		t.Fatalf("got %q in %d lines", got, text.Count())
	}
}

func TestFloodKeepsItsEndsAndItsLineNumbers(t *testing.T) {
	dir := t.TempDir()
	const lines = 50_000
	write(t, dir, 1, " "+strings.Repeat("x", 1000)+"\n", lines)
	text := open(t, dir, 1)
	first, last, dropped := text.Dropped()
	if text.Count() != lines || !dropped {
		t.Fatalf("%d lines, dropped %v", text.Count(), dropped)
	}
	kept := 0
	for p := range text.Pieces {
		kept += len(p.Bytes) + 1
		if (p.Line < first || p.Line > last) && !strings.HasPrefix(string(p.Bytes), fmt.Sprint(p.Line, " ")) {
			t.Fatalf("line %d is %.20q", p.Line, p.Bytes)
		}
	}
	if kept < headLimit+segmentLimit || kept > headLimit+2*segmentLimit {
		t.Fatalf("kept %d bytes", kept)
	}
	inBlocks := 0
	for b := range text.Blocks(0, text.Size()) {
		inBlocks += len(b.Bytes)
		if (b.Line < first || b.Line > last) && !strings.HasPrefix(string(b.Bytes), fmt.Sprint(b.Line, " ")) {
			t.Fatalf("the block at line %d is %.20q", b.Line, b.Bytes)
		}
	}
	if inBlocks < kept-1 || inBlocks > kept {
		t.Fatalf("%d of %d bytes came in blocks", inBlocks, kept)
	}
	if line := text.LineAt(text.LastLines(3000)); line != lines-3000 {
		t.Fatalf("the last 3000 lines start at line %d", line)
	}
}

func TestOldestCommandsGoFirst(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, 100, "\n", 1)
	write(t, dir, 101, "\n", 1)
	write(t, dir, 100+sessionCommands, "\n", 1)
	kept := open(t, dir, 101)
	if open(t, dir, 100).Size() != 0 || kept.Size() == 0 {
		t.Fatal("the limit on commands is off")
	}
	kept.Close() // Windows does not delete an open file
	if err := os.Truncate(headPath(dir, 101), sessionBytes); err != nil {
		t.Fatal(err)
	}
	write(t, dir, 1100, strings.Repeat("x", bufferSize), 1)
	if open(t, dir, 101).Size() != 0 || open(t, dir, 1100).Size() == 0 {
		t.Fatal("the limit on bytes is off")
	}
}

func TestFailedWriteIsRecordedAsLoss(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(headPath(dir, 1), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, dir, 1, "\n", 1)
	if err := os.Remove(headPath(dir, 1)); err != nil {
		t.Fatal(err)
	}
	if !open(t, dir, 1).Lost {
		t.Fatal("not marked as lost")
	}
}
