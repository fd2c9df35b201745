package textfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestACappedFileKeepsItsEnds(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file that is open cannot be removed")
	}
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "stderr")
		f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = f.Close() }()
		go Capped(path).Watch(nil) // the test would not end if this outlived the file
		defer func() { _ = os.Remove(path); time.Sleep(time.Second) }()
		line := strings.Repeat("x", 999) + "\n"
		for _, step := range []struct {
			text string
			gaps int
		}{{"first\n" + strings.Repeat(line, 33_000), 0}, {strings.Repeat(line, 1000) + "error\n", 1}, {strings.Repeat(line, 9000), 1}, {"last\n", 1}} {
			synctest.Wait()
			if _, err := f.WriteString(step.text); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second)
			data, _ := os.ReadFile(path)
			text := string(data)
			cut, err := Capped(path).Trim()
			if err != nil || cut != (step.gaps > 0) || strings.Count(text, line+gapLine+line) != step.gaps || len(text) > Cap ||
				!strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, step.text[len(step.text)-5:]) {
				t.Fatalf("%d bytes with %d gaps, cut %v, %v", len(text), strings.Count(text, gapLine), cut, err)
			}
		}
	})
}
