//go:build linux || darwin

package tty

import (
	"reflect"
	"slices"
	"testing"
)

func TestDecodeProcArgs(t *testing.T) {
	for name, c := range map[string]struct {
		raw, path string
		args      []string
		entry     string // one that the environment must hold
	}{
		"login shell":        {"\x01\x00\x00\x00/bin/zsh\x00\x00\x00\x00\x00\x00\x00\x00-zsh\x00", "/bin/zsh", []string{"-zsh"}, ""},
		"no padding":         {"\x02\x00\x00\x00/bin/ls\x00ls\x00-l\x00A=b c\x00", "/bin/ls", []string{"ls", "-l"}, "A=b c"},
		"spaces":             {"\x02\x00\x00\x00./a b\x00\x00\x00./a b\x00c d\x00", "./a b", []string{"./a b", "c d"}, ""},
		"empty argument":     {"\x03\x00\x00\x00/bin/sh\x00sh\x00\x00x\x00A=1\x00", "/bin/sh", []string{"sh", "", "x"}, "A=1"},
		"like a variable":    {"\x02\x00\x00\x00/bin/dd\x00dd\x00if=x\x00A=1\x00", "/bin/dd", []string{"dd", "if=x"}, "A=1"},
		"title":              {"\x03\x00\x00\x00/b/node\x00npm test\x00\x00\x00\x00\x00A=1\x00", "/b/node", []string{"npm test"}, "A=1"},
		"cut short":          {"\x05\x00\x00\x00/bin/ls\x00ls\x00-", "/bin/ls", []string{"ls", "-"}, ""},
		"impossible count":   {"\xff\xff\xff\xff/bin/ls\x00ls\x00", "/bin/ls", []string{"ls"}, ""},
		"nothing but a path": {"\x01\x00\x00\x00/bin/ls", "/bin/ls", nil, ""},
		"refused":            {"", "", nil, ""},
	} {
		got := decodeProcArgs([]byte(c.raw))
		if got.path != c.path || !slices.Equal(got.args, c.args) || c.entry != "" && !slices.Contains(got.env, c.entry) {
			t.Errorf("%s: got %q", name, got)
		}
		if got.restricted() != (c.args != nil && c.entry == "") {
			t.Errorf("%s: restricted is %v", name, got.restricted())
		}
		if slices.Contains(got.env, "if=x") {
			t.Errorf("%s: an argument counts as a variable", name)
		}
	}
}

func TestJobIsTheLivingForegroundGroup(t *testing.T) {
	onTerminal := []kinfo{
		{pid: 700, group: 700, front: 990, name: "login"},
		{pid: 701, group: 701, front: 990, name: "zsh"},
		{pid: 12, group: 990, front: 990, name: "less"},
		{pid: 990, group: 990, front: 990, name: "sudo"},
		{pid: 991, group: 990, front: 990, name: "git", zombie: true},
	}
	raw := map[int][]byte{12: []byte("\x02\x00\x00\x00/b/less\x00less\x00-R\x00")}
	want := []Process{{990, []string{"sudo"}}, {12, []string{"less", "-R"}}}
	if got := jobOf(onTerminal, func(pid int) []byte { return raw[pid] }); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
