package decide

import (
	"testing"

	"termbridge/internal/core/terminal"
)

func TestUnreadAnswer(t *testing.T) {
	for line, want := range map[string]string{
		"^[[1;1R$ R": "R", "~/app % ;1R": ";1R", "~> [12;1R": "[12;1R", "$ 1;2c1R": "1;2c1R", "$ 11;rgb:0000/0000/0000": "11;rgb:0000/0000/0000",
		"$ ": "", "$ c": "", "$ Rscript": "", "$ ls -R": "", "$ echo R": "", "$ ls ;1R": "", "$ 1R ls": "",
	} {
		if got := (Observation{}).UnreadAnswer(terminal.Screen{Rows: []string{line}, LastLine: line}); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
