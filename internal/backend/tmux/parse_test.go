package tmux

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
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

func TestSplitFenced(t *testing.T) {
	const folder = "/a $HOME ${b} \\$c $1\nd"
	for release, printed := range map[string]string{
		"3.3": fenced(folder),
		"3.4": fence + `\$_/a \$HOME \${b} \\$c $1` + "\nd" + fence,
	} {
		got, around := splitFenced(printed + "\na hook's line\n" + printed + "\n")
		if !slices.Equal(got, []string{folder, folder}) || around[1] != "\na hook's line\n" {
			t.Errorf("tmux %s: got %q amid %q", release, got, around)
		}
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

func TestAWindowWillDoWhereAPaneCannotBeSplit(t *testing.T) {
	for message, want := range map[refusal]bool{
		"no space for new pane": true, "can't split a floating pane": true, "can't find pane: %9": false,
	} {
		if cannotSplit(message) != want {
			t.Errorf("%s: want %v", message, want)
		}
	}
}
