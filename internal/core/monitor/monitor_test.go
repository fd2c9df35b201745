package monitor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/core/terminal"
	"termbridge/internal/files/home"
	"termbridge/internal/guard/mask"
	"termbridge/internal/shell"
)

type folderView struct {
	terminal.View
	dir string
}

func (v folderView) Info() terminal.Info {
	return terminal.Info{ID: "s", Dir: v.dir, Hook: shell.Hook{Dir: v.dir}}
}

// The watch page or termbridge list may be the first to see a command end, and then writes the log.
func TestAnEditedCommandIsLoggedWithoutKnownSecrets(t *testing.T) {
	const secret = "q7Zr2LmX9vKd4TpW8sYb"
	dirs := home.Under(t.TempDir())
	dir := filepath.Join(dirs.Sessions(), "s")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "ran"), []byte("deploy "+secret), 0o600); err != nil {
		t.Fatal(err)
	}
	mask.Open(dirs, false).Learn(dir, []string{"API_TOKEN=" + secret})

	ended := shell.Progress{Command: shell.Command{ID: 1, Token: "t"}, Phase: shell.Ended, Started: time.Now()}
	_, err := Open(folderView{dir: dir}, dirs).Book.Update(shell.State{}, func(l *ledger.Ledger) {
		l.Last = ledger.Record{Progress: ended, Mode: shell.ModeConfirm, Digest: ledger.Digest("deploy")}
	})
	if log, _ := os.ReadFile(dirs.Log()); err != nil || !strings.Contains(string(log), "deploy "+mask.Placeholder) {
		t.Errorf("the log holds %s (%v)", log, err)
	}
}
