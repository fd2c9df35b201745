package share

import (
	"strings"
	"testing"

	"termbridge/internal/sys/desktop"
)

func TestWanted(t *testing.T) {
	for _, c := range []struct {
		args, env string
		want      bool
	}{
		{"-zsh", "", true},
		{"bash --login -i", "", true},
		{"bash --rcfile start_test.go", "", true},
		{"zsh", "TERMBRIDGE_SESSION=shell", true}, // in an editor that was started from a shared shell
		{"zsh -ilc env", "", false},
		{"bash -i script.sh", "", false},
		{"fish -i --command=env", "", false},
		{"bash --rcfile /no/longer/there", "", false},
		{"zsh -il", "VSCODE_RESOLVING_ENVIRONMENT=1", false},
		{"zsh -il", "INTELLIJ_ENVIRONMENT_READER=true", false},
		{"bash", "TERM=dumb", false},
		{"bash", "TERMBRIDGE_NO_SHARE=1", false},
		{"-bash", "TMUX=/tmp/s,1,0", false},
	} {
		getenv := func(name string) string { return desktop.Get(strings.Fields(c.env), name) }
		if got := wanted(strings.Fields(c.args), getenv); got != c.want {
			t.Errorf("%s with %q: got %v", c.args, c.env, got)
		}
	}
}
