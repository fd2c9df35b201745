package rules

import "testing"

func TestDraft(t *testing.T) {
	for _, c := range []struct {
		calls   []string
		entered string // by the last call; "-" for nothing
		at      int
		unknown bool
	}{
		{[]string{"rm -", "rf x"}, "-", 0, false},
		{[]string{"rm -", "rf x", "\r"}, "rm -rf x\n", 0, false},
		{[]string{"ls\x7f\x7fr", "m\n"}, "rm\n", 1, false},
		{[]string{"ls\x15\x0crm\r"}, "rm\n", 6, false},
		{[]string{"ls\r", "a\rb\rc"}, "a\nb\n", 1, false},
		{[]string{"rm \\\r", "ls\x15\x7f-rf x\r"}, "rm \\\n-rf x\n", 9, false},
		{[]string{"\x1b[A", "\r"}, "\n", 0, true},
		{[]string{"\x1b[A\x03", "ls\r"}, "ls\n", 2, false},
		{[]string{"\x1b[D\x15", "ls\r"}, "ls\n", 2, true},
		{[]string{"git pu\t", "\r"}, "git pu\n", 0, true},
		{[]string{"\x12push\x0f"}, "push\n", 5, true},
		{[]string{"ls\x1b\r"}, "ls\n", 3, true},
		{[]string{"ls\x1b[\r"}, "ls\n", 4, true},
		{[]string{"ls\x1ba"}, "ls\n", 2, true},
		{[]string{"\x04"}, "-", 0, false},
	} {
		var d Draft
		var entry *Entry
		for _, keys := range c.calls {
			d, entry = d.Type(keys)
		}
		if entry == nil {
			entry = &Entry{Draft: Draft{Text: "-"}}
		}
		if entry.Text != c.entered || entry.At != c.at || (entry.Unknown != "") != c.unknown {
			t.Errorf("%q enters %+v", c.calls, *entry)
		}
	}
}
