//go:build unix

package upgrade

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

func (r release) fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(r.path(name))
	check(t, err)
	return string(text)
}

// upgradedHome has the release's config and state folders.
func (r release) upgradedHome(t *testing.T) *testenv.Home {
	h := newHome(t)
	copyFolder(t, r.path("home"), h.Dirs.Config, strings.NewReplacer(homeWord, h.Dir))
	return h
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func cli(t *testing.T, h *testenv.Home, args ...string) string {
	t.Helper()
	out, err := h.Command(args...).CombinedOutput()
	if err != nil {
		t.Fatalf("termbridge %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// keepsOutput checks the results of work.
func keepsOutput(t *testing.T, c *testenv.Client) {
	t.Helper()
	c.Call("read_command_output", testenv.Args{"command_id": 1}).WantText(t, "line 1\nline 2\nline é 三")
	c.Call("read_command_output", testenv.Args{"command_id": 2}).WantText(t, "broken")
}

func keepsUsersLine(t *testing.T, c *testenv.Client, id int) {
	t.Helper()
	has(t, c.Call("list_commands", nil).Text, fmt.Sprint("command_id=", id, " by=user exit=1"), usersLine)
	c.Call("read_command_output", testenv.Args{"command_id": id}).WantText(t, "theirs")
}

func TestLogAndProjectCommands(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		h := r.upgradedHome(t)
		c := h.Serve("--backend", "pty", "--shell", testenv.Need(t, "bash"))
		c.Call("setProjectCommand", testenv.Args{"projectName": "shop", "key": "new", "value": "true"})
		has(t, c.Call("getProjectCommands", testenv.Args{"projectName": "shop"}).Raw, `"two lines":"echo a\necho b"`, `"new":"true"`)
		has(t, c.Call("executeCommand", testenv.Args{"projectName": "shop", "commandKey": "test"}).Raw, `"stdout":"tested é"`, `"exitCode":0`)

		// Each field of each old entry is as the release showed it, and the new entry follows them.
		shown := strings.Split(strings.TrimSpace(cli(t, h, "log", "--json")), "\n")
		old := strings.Split(strings.TrimSpace(strings.ReplaceAll(r.fixture(t, "log.jsonl"), homeWord, h.Dir)), "\n")
		if len(shown) != len(old)+1 {
			t.Fatalf("want %d entries, got:\n%s", len(old)+1, strings.Join(shown, "\n"))
		}
		for i := range old {
			var want, got map[string]json.RawMessage
			check(t, json.Unmarshal([]byte(old[i]), &want))
			check(t, json.Unmarshal([]byte(shown[i]), &got))
			for key := range want {
				if !reflect.DeepEqual(got[key], want[key]) {
					t.Errorf("%s differs:\n got %s\nwant %s", key, shown[i], old[i])
				}
			}
		}
		has(t, shown[len(old)], "tested é")
		has(t, cli(t, h, "log"), "echo broken")
		if _, err := os.Stat(r.path("home/rules.json")); err == nil {
			c.Run("make deploy").Want(t, "state=rejected")
		}
	})
}

func TestSessionOfAnOldHolder(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		h := r.upgradedHome(t)
		holder := r.startOldHolder(t, h)
		c := h.Serve("--backend", "pty")
		has(t, cli(t, h, "list"), "main", "idle", "/usr")
		has(t, c.Call("list_sessions", nil).Raw, "main", "/usr")

		// The ledger knows that "before" was returned already, and which id is next.
		c.Call("wait_for_terminal", nil).Want(t, "state=finished exit=5 session=main command_id=3").WantText(t, "after")
		keepsOutput(t, c)
		c.Run("kept=yes; echo new; sh -c 'exit 4'").Want(t, "state=finished exit=4 session=main "+r.id(4)).WantText(t, "new")
		c.Run("cd /; echo $kept").Want(t, "state=finished exit=0 cwd=/ "+r.id(5)).WantText(t, "yes")
		has(t, c.Call("read_screen", nil).Text, "new\n")

		_, err := holder.master.WriteString("echo mine")
		check(t, err)
		testenv.WaitFor(t, holder.text, "echo mine")
		c.Run("echo no").Want(t, "state=busy reason=typing")
	})
}

func TestPaneWithTheOldHook(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		h := newHome(t)
		pane := standin.Start(t, h, testenv.Need(t, "zsh")).NewWindow()
		pidLine := regexp.MustCompile(`pid (\d+)\n`)
		pane.Type("echo pid $$\r")
		testenv.Eventually(t, "the shell's pid", func() (string, bool) { return pane.Text(), pidLine.MatchString(pane.Text()) })

		dir := filepath.Join(h.Dirs.Panes(), pane.ID)
		oldPID := regexp.MustCompile(`"pid":\d+`).FindString(r.fixture(t, "pane/pane.json"))
		newPID := `"pid":` + pidLine.FindStringSubmatch(pane.Text())[1]
		copyFolder(t, r.path("pane"), dir, strings.NewReplacer(homeWord, h.Dir, paneWord, pane.ID, oldPID, newPID))
		pane.Type("source '" + dir + "/hook.zsh'; echo loaded $((6*7))\r")
		testenv.WaitFor(t, pane.Text, "loaded 42\n%")

		c := h.Serve("--backend", "iterm")
		keepsOutput(t, c)
		c.Run("kept=yes; echo new; sh -c 'exit 4'").Want(t, "state=finished exit=4 "+r.id(3)).WantText(t, "new")
		c.Run("echo $kept").Want(t, "state=finished exit=0 "+r.id(4)).WantText(t, "yes")
		if r.usersLines > 0 {
			keepsUsersLine(t, c, 3)
			has(t, c.Run("seq 3000").Text, "1\n2\n3\n") // which only the tap gives
		}
		keepsOutput(t, c)
	})
}
