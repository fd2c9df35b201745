package tty

import (
	"strings"
	"testing"
)

func TestProgram(t *testing.T) {
	for _, c := range []struct {
		want string
		job  [][]string
	}{
		{"", nil},
		{"", [][]string{{""}}},
		{"zsh", [][]string{{"-zsh"}}},
		{"bash", [][]string{{"-/bin/bash"}}},
		{"vim", [][]string{{"/usr/bin/vim", "/etc/hosts"}}},
		{"tool", [][]string{{"/Applications/My App/tool"}}},
		{"npm", [][]string{{"npm exec @scope/tool"}, {"sh", "-c", "tool"}}},
		{"tmux", [][]string{{"tmux: client"}}},
		{"git", [][]string{{"git", "log"}, {"less"}}},
		{"sleep", [][]string{{"-bash"}, {"sleep", "5"}}},
		{"sleep", [][]string{{"sh", "-c", "/bin/sleep 5; true"}, {"/bin/sleep", "5"}}},
		{"deploy.sh", [][]string{{"/bin/sh", "./deploy.sh"}, {"rsync"}}},
		{"yarn", [][]string{{"node", "/usr/bin/yarn", "dev"}}},
		{"pytest", [][]string{{"/venv/bin/python3.12", "/venv/bin/pytest"}}},
		{"python3", [][]string{{"python3", "src/server.py"}}},
		{"node", [][]string{{"node", "--require=./setup"}}},
	} {
		var front Front
		for _, args := range c.job {
			front.Job = append(front.Job, Process{Args: args})
		}
		if got := front.Program(); got != c.want {
			t.Errorf("%q is called %q, want %q", c.job, got, c.want)
		}
	}
}

func TestArgsAreBounded(t *testing.T) {
	p := newProcess(1, strings.Fields(strings.Repeat("x"+strings.Repeat("é", 200)+" ", 50)))
	if want := "x" + strings.Repeat("é", 127); len(p.Args) != maxArgs || p.Args[0] != want {
		t.Errorf("got %d arguments, the first %q", len(p.Args), p.Args[0])
	}
}
