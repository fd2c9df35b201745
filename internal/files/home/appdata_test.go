package home

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

const private = "Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/"

// A profile is a Windows user's folder.
type profile struct {
	t   *testing.T
	dir string
}

func (p profile) write(name, text string, day int) string {
	p.t.Helper()
	path := filepath.Join(p.dir, name)
	modified := time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)
	for _, err := range []error{os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, modified, modified)} {
		if err != nil {
			p.t.Fatal(err)
		}
	}
	return path
}

func (p profile) adopt() Dirs {
	p.t.Helper()
	old := appData{filepath.Join(p.dir, "Roaming"), filepath.Join(p.dir, "Local")}
	dirs, err := old.adopt(Under(filepath.Join(p.dir, "new")))
	if err != nil {
		p.t.Error(err)
	}
	return dirs
}

func (p profile) holds(want map[string]string) {
	p.t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".moving" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(p.dir, name))
		got[name] = string(text)
		return err
	})
	if err != nil || !maps.Equal(got, want) {
		p.t.Errorf("%v\n got %q\nwant %q", err, got, want)
	}
}

func TestFilesMoveOutOfAppData(t *testing.T) {
	const first, second, third = `{"time":"2026-01-01T12:00:00+02:00"}` + "\n", `{"time":"2026-01-01T11:00:00Z"}` + "\n", `{"time":"2026-01-02T00:00:00Z"}` + "\n"
	p := profile{t, t.TempDir()}
	p.write("Roaming/termbridge/command-map.json", "map", 1)
	p.write("Roaming/termbridge/project-commands.json", "the user's", 1)
	p.write(private+"Roaming/termbridge/project-commands.json", "the server's", 2)
	p.write("Local/termbridge/log.jsonl", first+third, 1)
	p.write(private+"Local/termbridge/log.jsonl", first+second+"cut sh", 1)
	p.write(private+"Local/termbridge/log.jsonl.1", first, 1)
	p.write("Local/termbridge/paused", "", 1)
	p.write("Local/termbridge/sessions/main/holder.lock", "", 1)
	p.write("Local/termbridge/sessions/main/ledger.json", "ledger", 1)
	p.write("Local/termbridge/bin/termbridge.exe", "program", 1)

	var servers sync.WaitGroup
	for range 3 {
		servers.Go(func() {
			if got := p.adopt(); got != Under(filepath.Join(p.dir, "new")) {
				t.Errorf("got %v", got)
			}
		})
	}
	servers.Wait()
	p.holds(map[string]string{
		"new/command-map.json": "map", "new/project-commands.json": "the server's", "new/project-commands.json.20260101-000000.bak": "the user's",
		"new/state/log.jsonl": "cut sh\n" + first + second + third, "new/state/log.jsonl.1": first, "new/state/paused": "",
		"new/state/sessions/main/ledger.json": "ledger", "Local/termbridge/bin/termbridge.exe": "program",
	})
}

func TestTheMoveWaitsForARunningSession(t *testing.T) {
	for _, state := range []string{"Local/termbridge", private + "Local/termbridge"} {
		p := profile{t, t.TempDir()}
		p.write(state+"/log.jsonl", "log", 1)
		holder := flock.New(p.write(state+"/sessions/main/holder.lock", "", 1))
		if err := holder.Lock(); err != nil {
			t.Fatal(err)
		}
		if got := p.adopt().State; got != filepath.Join(p.dir, state) {
			t.Errorf("while the session runs, the state is in %s", got)
		}
		if err := holder.Close(); err != nil {
			t.Fatal(err)
		}
		p.adopt()
		p.holds(map[string]string{"new/state/log.jsonl": "log"})
	}
}

func TestALinkedFolderIsCopiedAndLeftWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making a link needs a privilege")
	}
	p := profile{t, t.TempDir()}
	dotfiles := filepath.Dir(p.write("dotfiles/command-map.json", "map", 1))
	if err := os.Symlink(dotfiles, filepath.Join(filepath.Dir(p.write("Roaming/other", "", 1)), "termbridge")); err != nil {
		t.Fatal(err)
	}
	p.adopt()
	p.holds(map[string]string{"new/command-map.json": "map", "dotfiles/command-map.json": "map", "Roaming/other": ""})
}

func TestANewUserGetsNoFolderYet(t *testing.T) {
	p := profile{t, t.TempDir()}
	if _, err := os.Stat(p.adopt().Config); err == nil {
		t.Error("the folder was made")
	}
}
