package tmux

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/shell"
)

func TestSocketOf(t *testing.T) {
	user := fmt.Sprintf("tmux-%d", os.Getuid())
	for _, c := range []struct{ args, env, want string }{
		{"attach -L not-global", "TMUX_TMPDIR=/none", "/none/" + user + "/default"},
		{"-2uL work new -A", "TMUX_TMPDIR=/none TMUX=/none/inside,1,0", "/none/" + user + "/work"},
		{"-f -L -Lwork", "TMUX_TMPDIR=/none", "/none/" + user + "/work"},
		{"-S /none/s -L work", "", "/none/s"},
		{"-Ssock", "", "/none/cwd/sock"},
		{"", "TMUX=/none/inside,1,0", "/none/inside"},
	} {
		got := filepath.ToSlash(socketOf(strings.Fields(c.args), strings.Fields(c.env), "/none/cwd"))
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("tmux %s with %q: got %s", c.args, c.env, got)
		}
	}
}

func TestReadBlockTakesAPanesTextAsText(t *testing.T) {
	r := bufio.NewReader(strings.NewReader("%window-add @1\n%begin 9 7 1\n%end 9 6 1\n%exit\n\n%end 9 7 1\n%begin 9 8 0\nno\n%error 9 8 0\n%exit\n"))
	var got string
	for range 3 {
		lines, asked, err := readBlock(r)
		got += fmt.Sprintf("%q %v %v;", lines, asked, err)
	}
	if want := `["%end 9 6 1" "%exit" ""] true <nil>;[] false tmux: no;[] false ` + errDetached.Error() + ";"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestPersonsClient(t *testing.T) {
	var (
		early      = client{activity: "100", device: "early", focused: true}
		late       = client{activity: "200", device: "late", focused: true}
		behind     = client{activity: "300", device: "behind"}
		integrated = client{activity: "400", focused: true, control: true}
	)
	for _, c := range []struct {
		clients  []client
		followed string
		want     client
	}{
		{[]client{late, early}, "", late},
		{[]client{early, behind, integrated}, "", early},
		{[]client{integrated}, "", integrated},
		{[]client{behind, late}, "behind", behind},
		{[]client{early, late}, "detached", late},
	} {
		if got := personsClient(c.clients, c.followed); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestOnlyKeysGoIntoTheMessageLog(t *testing.T) {
	state := shell.State{Kind: shell.Bash, Hook: "1.2.e"}
	for keys, want := range map[string]bool{
		state.LoadKeys(): true, "\x03": true, "\x1bOA\r": true,
		"y": false, "\x00": false, "\x15secret\r": false, "\x1b[200~secret\x1b[201~": false,
	} {
		if onlyKeys.MatchString(keys) != want {
			t.Errorf("%q: want %v", keys, want)
		}
	}
}

func TestOlderThan(t *testing.T) {
	for version, want := range map[string]bool{"2.9a": true, "3.1c": true, "3.2": false, "3.10": false, "4.0": false, "next-3.8": false} {
		if olderThan(version, 3, 2) != want {
			t.Errorf("%s: want %v", version, want)
		}
	}
}
