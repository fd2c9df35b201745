package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

func newLog(t testing.TB) *Log { return Open(filepath.Join(t.TempDir(), "state", "log.jsonl")) }

func add(t testing.TB, l *Log, entries ...Entry) {
	t.Helper()
	for _, e := range entries {
		if err := l.Append(e); err != nil {
			t.Error(err)
		}
	}
}

func start(session string, id int, text string) Entry {
	return Entry{Session: session, CommandID: id, Text: text, State: running}
}

func end(session string, id, exit int) Entry {
	return Entry{Session: session, CommandID: id, State: "finished", Exit: &exit}
}

func wantLog(t *testing.T, l *Log, wantDamaged int, want ...string) {
	t.Helper()
	records, damaged, err := l.Read()
	var got []string
	for _, r := range records {
		got = append(got, r.Text+": "+r.result())
	}
	if err != nil || damaged != wantDamaged || !slices.Equal(got, want) {
		t.Errorf("got %q, %d damaged, %v; want %q", got, damaged, err, want)
	}
}

func TestEndsAreJoinedToTheirCommands(t *testing.T) {
	l := newLog(t)
	wantLog(t, l, 0)
	add(t, l,
		end("a", 9, 9),
		start("a", 1, "first"), start("b", 1, "other"), Entry{Session: "a", Text: "^C"}, end("a", 1, 130), end("a", 1, 130),
		start("a", 2, "lost"), start("a", 1, "afresh"), end("a", 1, 0), end("a", 2, 5),
		start("b", 1, ""), Entry{Session: "b", CommandID: 1, State: "rejected"},
	)
	wantLog(t, l, 0, "first: exit=130", "other: running", "^C: ", "lost: running", "afresh: exit=0", ": rejected")
}

func TestTornAndLaterLines(t *testing.T) {
	l := Open(filepath.Join(t.TempDir(), "log.jsonl"))
	stored := "\ufeff" + `{"v":1,"time":"2026-01-02T03:04:05Z","session":"a","text":"make","command_id":1,"state":"running"}` + "\r\n" +
		`{"v":2,"time":"2026-01-02T03:04:06Z","text":"later","unknown":[1]}` + "\n" + `{"v":1,"time":"2026-01`
	if err := os.WriteFile(l.path, []byte(stored), 0o644); err != nil {
		t.Fatal(err)
	}
	add(t, l, end("a", 1, 2))
	wantLog(t, l, 1, "make: exit=2", "later: ")
	if info, err := os.Stat(l.path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != ownerOnly {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestLongTextIsCut(t *testing.T) {
	l := newLog(t)
	text := "x" + strings.Repeat("é", 500_000)
	add(t, l, start("a", 1, text))
	records, _, _ := l.Read()
	if r := records[0]; r.Text != text[:maxTextBytes-1] || len(r.Text)+r.Cut != len(text) {
		t.Errorf("kept %d bytes and cut %d", len(r.Text), r.Cut)
	}
}

func TestServersShareABoundedLog(t *testing.T) {
	l := newLog(t)
	const servers, each = 4, 200 // about one and a half files
	text := strings.Repeat("x", 4000)
	var group sync.WaitGroup
	for s := range servers {
		group.Go(func() {
			for id := range each {
				add(t, Open(l.path), start(fmt.Sprint(s), id+1, text))
			}
		})
	}
	group.Wait()
	if records, damaged, err := l.Read(); len(records) != servers*each || damaged != 0 || err != nil {
		t.Fatalf("got %d records, %d damaged, %v", len(records), damaged, err)
	}

	for range 2000 {
		add(t, l, Entry{Text: text})
	}
	files, _ := filepath.Glob(l.path + "*")
	var total int64
	for _, path := range append(files, filepath.Dir(l.path)) {
		info, err := os.Stat(path)
		if err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Fatalf("%s is %v, %v", path, info, err)
		}
		total += info.Size()
	}
	if total < maxFileBytes || total > 2*(maxFileBytes+maxTextBytes) {
		t.Errorf("the log takes %d bytes", total)
	}
}

func TestServersThatMakeTheLogTogetherLoseNothing(t *testing.T) {
	const servers = 8
	for range 100 {
		l := newLog(t)
		var group sync.WaitGroup
		for s := range servers {
			group.Go(func() { add(t, Open(l.path), start(fmt.Sprint(s), 1, "true")) })
		}
		group.Wait()
		if records, damaged, err := l.Read(); len(records) != servers || damaged != 0 || err != nil {
			t.Fatalf("got %d records, %d damaged, %v", len(records), damaged, err)
		}
	}
}

func TestAppendReportsFailure(t *testing.T) {
	if err := Open(t.TempDir()).Append(Entry{Text: "ls"}); err == nil {
		t.Error("a folder took an entry")
	}
}

func TestLogCommand(t *testing.T) {
	h := testenv.NewHome(t)
	run := func(args ...string) string {
		cmd := h.Command(append([]string{"log"}, args...)...)
		cmd.Env = append(slices.Clone(cmd.Env), "TZ=UTC")
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	if out := run(); out != "" {
		t.Errorf("an empty log shows %q", out)
	}
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	add(t, Open(h.Dirs.Log()),
		Entry{Time: at, Session: "main", Cwd: "/src", Tool: "run_command", Text: "a && b\n\x1b[2K\u202eé", CommandID: 1, State: running},
		Entry{Session: "main", CommandID: 1, State: "finished", Exit: new(3), Seconds: 1.5},
		Entry{Time: at, Session: "main", Tool: "send_keys", Text: "<q>"},
	)
	want := `TIME                 SESSION  FOLDER  TOOL         RESULT        TYPED
2026-01-02 03:04:05  main     /src    run_command  exit=3 1.50s  a && b\n\x1b[2K\u202eé
2026-01-02 03:04:05  main     -       send_keys    -             <q>
`
	if out := run("-n", "5"); out != want {
		t.Errorf("got:\n%s", out)
	}
	want = `{"v":1,"time":"2026-01-02T03:04:05Z","session":"main","tool":"send_keys","text":"<q>"}` + "\n"
	if out := run("-n", "1", "--json"); out != want {
		t.Errorf("got %s", out)
	}
}

func BenchmarkAppend(b *testing.B) {
	l := newLog(b)
	for b.Loop() {
		add(b, l, start("main", 1, "go test ./..."))
	}
}
