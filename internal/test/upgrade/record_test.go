//go:build unix

package upgrade

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

var record = flag.String("record", "", "make the fixtures of this release with TERMBRIDGE_TEST_BINARY, which must be its own")

// A release names the folder of testdata that holds what it stored.
type release struct {
	name string
	// usersLines is how many commands of the user's it recorded in each session, after the agent's.
	usersLines int
}

var releases = []release{{"0.1.0", 0}, {"fd64b8a", 1}}

func (r release) path(name string) string { return filepath.Join("testdata", r.name, name) }

// id returns the command_id of the agent's nth command, if that follows the upgrade.
func (r release) id(n int) string { return fmt.Sprint("command_id=", n+r.usersLines) }

func eachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Parallel()
	for _, r := range releases {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// In the fixtures, these words stand for what differs on each machine.
const (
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

const usersLine = "echo the''irs; false"

func awaitUsersLine(t *testing.T, c *testenv.Client) {
	testenv.WaitFor(t, func() string { return c.Call("list_commands", nil).Raw }, "by=user exit=1")
}

func TestRecord(t *testing.T) {
	fixtures := release{name: *record}.path("")
	if *record == "" {
		t.Skip("it runs only with -record")
	}
	h := newHome(t)
	pane := standin.Start(t, h, testenv.Need(t, "zsh")).NewWindow()
	testenv.WaitFor(t, pane.Text, "%")
	c := h.Serve("--backend", "iterm")
	work(t, c)
	pane.Type(usersLine + "\r")
	awaitUsersLine(t, c)
	c.Call("read_command_output", testenv.Args{"command_id": 3}).WantText(t, "theirs") // which keeps it
	c.Stop()
	h.Write(".termbridge/rules.json", "{\n  // never\n  \"deny\": [\"make deploy\"],\n}\n")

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
	socket := filepath.Join(h.Dirs.Sessions(), "main", "sock")
	testenv.Eventually(t, "the command to end", func() (string, bool) {
		status := string(recordReplies(t, socket, "").Status)
		return status, strings.Contains(status, `"ended"`) && strings.Contains(status, `"editing"`)
	})
	recordReplies(t, socket, usersLine+"\r")
	c = h.Serve("--backend", "pty")
	awaitUsersLine(t, c)
	c.Stop()
	replies := recordReplies(t, socket, "")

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

// recordReplies also types keys, as the user would.
func recordReplies(t *testing.T, socket, keys string) recording {
	conn, err := net.Dial("unix", socket)
	check(t, err)
	defer func() { _ = conn.Close() }()
	ask := func(kind byte, request string) []byte {
		check(t, writeFrame(conn, kind, []byte(request)))
		_, body, err := readFrame(conn)
		check(t, err)
		return body
	}
	hello := ask(kindHello, `{"version":1}`)
	ask(kindType, `{"expires":"2999-01-01T00:00:00Z"}`+"\n"+keys)
	return recording{
		Hello: hello, Status: ask(kindStatus, `{}`), Front: ask(kindFront, `null`), Output: ask(kindOutput, `null`),
		Screen: ask(kindScreen, `null`), Tail: ask(kindTail, `40`), Summary: ask(kindSummary, `null`), Unknown: string(ask(99, `null`)),
	}
}
