package decide

import (
	"strings"
	"testing"

	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

func TestWorksByLines(t *testing.T) {
	at := func(row, column int) *terminal.Cursor { return &terminal.Cursor{Row: row, Column: column} }
	repl, menu := []string{"2", ">>>"}, []string{"> one", "  two"}
	for _, c := range []struct {
		name   string
		raw    bool
		screen terminal.Screen
		want   bool
	}{
		{"a REPL", true, terminal.Screen{Rows: repl, Cursor: at(1, 4)}, true},
		{"a REPL whose cursor cannot be seen", true, terminal.Screen{Rows: repl, LastLine: ">>> "}, true},
		{"a REPL under a coloured prompt", true, terminal.Screen{Rows: repl, Cursor: at(1, 4), Highlighted: []int{0}}, true},
		{"cat", false, terminal.Screen{Rows: repl, Cursor: at(2, 0)}, true},
		{"vim", true, terminal.Screen{Rows: repl, Cursor: at(1, 4), Alternate: true}, false},
		{"top", true, terminal.Screen{Rows: repl, Cursor: at(1, 4), Repainted: true}, false},
		{"a menu above the cursor", true, terminal.Screen{Rows: menu, Cursor: at(2, 0)}, false},
		{"a menu below the cursor", true, terminal.Screen{Rows: menu, Cursor: at(0, 3)}, false},
		{"a choice in one row", true, terminal.Screen{Rows: menu, Cursor: at(1, 5), Highlighted: []int{1}}, false},
		{"a menu whose cursor cannot be seen", true, terminal.Screen{Rows: menu, LastLine: "  two"}, false},
	} {
		var o Observation
		o.Front.Modes = &tty.Modes{Canonical: !c.raw}
		if got := WorksByLines(o, c.screen); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestFirstNewRow(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		enter               bool
		want                int // -1 for none
	}{
		{"an answer", "hi|>", "hi|> x|1|>", true, 1},
		{"only a prompt before", ">", "> x|1|>", true, 0},
		{"scrolled", "a|b|c|>", "c|> x|1|>", true, 1},
		{"the same step again on a full screen", "> x|1|> x|1|>", "> x|1|> x|1|>", true, 2},
		{"typed text", "hi|>", "hi|> x", false, 1},
		{"nothing changed", "hi|>", "hi|>", false, -1},
		{"an answer longer than the screen", "a|>", ">8|9", true, -1},
		{"redrawn", "> one|  two|?", "  one|> two|?", false, -1},
	} {
		got, ok := FirstNewRow(strings.Split(c.before, "|"), strings.Split(c.after, "|"), c.enter)
		if ok != (c.want >= 0) || ok && got != c.want {
			t.Errorf("%s: got %d, %v", c.name, got, ok)
		}
	}
}
