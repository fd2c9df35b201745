package keyboard

import "testing"

func TestTypingIsToldFromProgress(t *testing.T) {
	for _, c := range []struct {
		before, after string
		typed         bool
	}{
		{"git s", "git st", true},
		{"Name:", "Name: b", true},
		{"", "g", true},
		{"git add", "git add .", true},
		{"41%", "42%", false},
		{"9/10", "done", false},
		{"|", "/", false},
		{"Working..", "Working....", false},
		{"same", "same", false},
		{"Working", "Working on the next", false},
	} {
		if got := looksTyped(c.before, c.after); got != c.typed {
			t.Errorf("%q to %q: got %v", c.before, c.after, got)
		}
	}
}
