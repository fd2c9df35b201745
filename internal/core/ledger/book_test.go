package ledger

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/audit"
	"termbridge/internal/shell"
)

func openBook(t *testing.T) (*Book, string) {
	dirs := home.Under(t.TempDir())
	dir := t.TempDir()
	return Open(terminal.Info{ID: "s", Dir: dir}, Options{Dirs: dirs, Log: audit.Open(dirs.Log())}), filepath.Join(dir, "ledger")
}

func TestNewerLedgerIsLeftAsItIs(t *testing.T) {
	b, path := openBook(t)
	for _, stored := range []string{`{"version":2,"marks":1,"future":true}` + "\n", `{"marks":"another type","version":2}` + "\n"} {
		if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := b.Update(shell.State{}, func(l *Ledger) { l.EverTyped = true })
		if now, _ := os.ReadFile(path); !errors.Is(err, ErrNewer) || string(now) != stored {
			t.Errorf("error %v, and the file holds %s", err, now)
		}
	}
}

func TestOnlyATakenOfferCostsAnID(t *testing.T) {
	b, _ := openBook(t)
	var l Ledger
	for _, c := range []struct {
		phase shell.Phase
		last  int
	}{{shell.Refused, 0}, {shell.Ended, 1}, {shell.Sent, 1}, {shell.Loaded, 2}} {
		var offer shell.Command
		_, err := b.Update(shell.State{}, func(l *Ledger) {
			offer = shell.Command{ID: l.Last.ID + 1, Token: l.NewToken()}
			l.Next = Record{Progress: shell.Progress{Command: offer, Phase: shell.Sent}}
		})
		if err == nil {
			l, err = b.Update(shell.State{Command: shell.Progress{Command: offer, Phase: c.phase}}, nil)
		}
		if err != nil || l.Last.ID != c.last {
			t.Fatalf("after an offer that is %s, the last is %d (%v)", c.phase, l.Last.ID, err)
		}
	}
	if first, ok := b.LookUp(l, 1); !ok || first.State() != Finished {
		t.Errorf("the first is %+v", first)
	}
}
