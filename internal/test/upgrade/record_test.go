//go:build unix

package upgrade

import (
	"encoding/json"
	"flag"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

var record = flag.Bool("record", false, "remake the fixtures with TERMBRIDGE_TEST_BINARY, which must be the release's")

// fixtures holds what release 0.1.0 stored. In them, these words stand for what differs on each machine.
const (
	fixtures = "testdata/0.1.0"
	homeWord = "@HOME@"
	paneWord = "@PANE@"
)

// newHome has shells that start in /usr. The home's path then stays out of a pane's reports, which are known by offset.
func newHome(t *testing.T) *testenv.Home {
	h := testenv.NewHome(t)
	h.Write(".bashrc", "PS1='$ '; cd /usr\n")
	h.Write(".zshrc", "PS1='%% '; cd /usr\n")
	return h
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copyFolder copies the files that hold data, with words replaced.
func copyFolder(t *testing.T, from, to string, words *strings.Replacer) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".pid") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(from, name))
		check(t, err)
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o700))
		return os.WriteFile(filepath.Join(to, name), []byte(words.Replace(string(text))), 0o600)
	}))
}

// work runs the commands whose results the tests look for afterwards.
func work(t *testing.T, c *testenv.Client) {
	c.Run("printf 'line %s\\n' 1 2 'é 三'").Want(t, "state=finished exit=0 command_id=1")
	c.Run("echo broken; sh -c 'exit 3'").Want(t, "state=finished exit=3 command_id=2")
}

func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("it runs only with -record")
	}
	h := newHome(t)
	pane := standin.Start(t, h, testenv.Need(t, "zsh")).NewWindow()
	testenv.WaitFor(t, pane.Text, "%")
	c := h.Serve("--backend", "iterm")
	work(t, c)
	c.Stop()

	c = h.Serve("--backend", "pty", "--shell", "/bin/bash")
	work(t, c)
	for key, value := range map[string]string{"test": `echo "tested é"`, "two lines": "echo a\necho b"} {
		c.Call("setProjectCommand", testenv.Args{"projectName": "shop", "key": key, "value": value})
	}
	// This one ends after its server has gone, so the rest of its output is still to be returned.
	c.Call("run_command", testenv.Args{
		"command": "echo before; until [ -e ~/go ]; do sleep 0.05; done; echo after; sh -c 'exit 5'", "until": "^before",
	}).Want(t, "state=running command_id=3")
	c.Stop()
	h.Write("go", "")
	var replies recording
	testenv.Eventually(t, "the command to end", func() (string, bool) {
		replies = recordReplies(t, filepath.Join(h.Dirs.Sessions(), "main", "sock"))
		return string(replies.Status), strings.Contains(string(replies.Status), `"ended"`) && strings.Contains(string(replies.Status), `"editing"`)
	})

	text, err := json.MarshalIndent(replies, "", " ")
	check(t, err)
	h.Write("expected/holder.json", string(text)+"\n")
	text, err = h.Command("log", "--json").Output()
	check(t, err)
	h.Write("expected/log.jsonl", string(text))

	words := strings.NewReplacer(h.Dir, homeWord, pane.ID, paneWord)
	check(t, os.RemoveAll(fixtures))
	check(t, os.Rename(filepath.Join(h.Dirs.Panes(), pane.ID), filepath.Join(h.Dir, "pane")))
	copyFolder(t, filepath.Join(h.Dir, "pane"), fixtures+"/pane", words)
	copyFolder(t, filepath.Join(h.Dir, "expected"), fixtures, words)
	copyFolder(t, h.Dirs.Config, fixtures+"/home", words)
}

// A recording is what the release's holder said.
type recording struct {
	Hello, Status, Front, Output, Screen, Tail, Summary json.RawMessage
	Unknown                                             string // its answer to a request from a later release
}

func recordReplies(t *testing.T, socket string) recording {
	conn, err := net.Dial("unix", socket)
	check(t, err)
	defer func() { _ = conn.Close() }()
	ask := func(kind byte, request string) []byte {
		check(t, writeFrame(conn, kind, []byte(request)))
		_, body, err := readFrame(conn)
		check(t, err)
		return body
	}
	return recording{
		Hello: ask(kindHello, `{"version":1}`), Status: ask(kindStatus, `{}`), Front: ask(kindFront, `null`), Output: ask(kindOutput, `null`),
		Screen: ask(kindScreen, `null`), Tail: ask(kindTail, `40`), Summary: ask(kindSummary, `null`), Unknown: string(ask(99, `null`)),
	}
}
