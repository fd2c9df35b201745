package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/audit"
	"termbridge/internal/shell"
)

// A sharedSession plays a user and an agent who take turns.
type sharedSession struct {
	t      *testing.T
	book   *Book
	ledger Ledger
	lines  int
}

func newSharedSession(t *testing.T) *sharedSession {
	dirs, dir := home.Under(t.TempDir()), t.TempDir()
	return &sharedSession{t: t, book: Open(terminal.Info{Dir: dir, Hook: shell.Hook{Dir: dir}}, Options{Dirs: dirs, Log: audit.Open(dirs.Log())})}
}

func (s *sharedSession) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *sharedSession) user(text string, times int) {
	var entries strings.Builder
	for range times {
		s.lines++
		fmt.Fprintf(&entries, "start|1.2|%d||1|/src|%s|\n|end|1.2|%[1]d|0|2||\n|", s.lines, text)
	}
	f, err := os.OpenFile(filepath.Join(s.book.session.Dir, "history"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	s.must(err)
	_, err = f.WriteString(strings.ReplaceAll(entries.String(), "|", "\x00"))
	s.must(err)
	s.must(f.Close())
}

// agent offers a command, which comes to this phase. An empty text stands for a server of the first release.
func (s *sharedSession) agent(text string, phase shell.Phase) {
	var r Record
	_, err := s.book.Update(shell.State{}, func(l *Ledger) {
		r.ID, r.Token = l.Last.ID+1, l.NewToken()
		if text != "" {
			s.book.Number(*l, &r)
			s.book.KeepText(r, text)
		}
		l.Next = r
	})
	s.must(err)
	s.ledger, err = s.book.Update(shell.State{Command: shell.Progress{Command: r.Command, Phase: phase}}, nil)
	s.must(err)
}

func (s *sharedSession) listed() []string { return s.listedLast(Kept) }

func (s *sharedSession) listedLast(n int) (commands []string) {
	entries, _ := s.book.Sequence(s.ledger, n)
	for _, e := range entries {
		if e.ID != 0 {
			commands = append(commands, fmt.Sprintf("%d:%s", e.ID, e.Text))
		}
	}
	return commands
}

func TestIDsAreOneSequenceAndNeverChange(t *testing.T) {
	s := newSharedSession(t)
	for _, step := range []struct {
		act  func()
		adds string
	}{
		{func() { s.agent("", shell.Ended) }, "1:"},
		{func() { s.user("ls", 2) }, "2:ls 3:ls"},
		{func() { s.agent("make", shell.Ended) }, "4:make"},
		{func() { s.user("", 1) }, ""},
		{func() { s.agent("refused", shell.Refused) }, ""},
		{func() { s.user("pwd", 1) }, "5:pwd"},
		{func() { s.agent("one", shell.Ended) }, "6:one"},
		{func() { s.agent("two", shell.Running) }, "7:two"},
	} {
		want := strings.TrimSpace(strings.Join(s.listed(), " ") + " " + step.adds)
		step.act()
		if got := strings.Join(s.listed(), " "); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		all := s.listed()
		for n := 1; n <= len(all); n++ {
			if last := s.listedLast(n); !slices.Equal(last, all[len(all)-n:]) {
				t.Fatalf("the last %d of %q are %q", n, all, last)
			}
		}
	}
}

func TestOnlyTheLastThousandAreKept(t *testing.T) {
	s := newSharedSession(t)
	for range 5 {
		s.agent("make", shell.Ended)
		s.user("ls", 700)
	}
	s.agent("last", shell.Ended)
	listed := s.listed()
	if len(listed) != Kept || listed[0] != "2507:ls" || listed[298] != "2805:make" || listed[Kept-1] != "3506:last" {
		t.Fatalf("%d commands, from %s to %s", len(listed), listed[0], listed[len(listed)-1])
	}
	older := slices.Concat(archived[Record](s.book, recordArchive, 0, Kept-1), archived[Record](s.book, recordArchive, 2*Kept, 3*Kept-1))
	if len(older) != 2 || older[0].ID != 2104 {
		t.Fatalf("the file of the first thousand holds %v", older)
	}
}
