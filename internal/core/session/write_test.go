package session

import (
	"strings"
	"testing"
)

func TestLinesAdded(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          int
	}{
		"an answer":              {"a b >", "a b >1+1 2 >", 3},
		"old lines left the top": {"a b c d >", "c d >1+1 2 >", 3},
		"lines that repeat":      {"y y y >", "y y >go y y >", 4},
		"a flood":                {"a b >", "x y z >", 4},
		"a redraw":               {"a b one two :", "a b one TWO :", 2},
		"a full screen ends":     {"a b c ~ ~ ~ :", "b c $vi $", 2},
		"an empty terminal":      {"", "a >", 2},
		"a cleared terminal":     {"a >", "", 0},
	} {
		if got := linesAdded(strings.Fields(c.before), strings.Fields(c.after)); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
