//go:build linux || darwin

package tap

import "testing"

func TestPlainTail(t *testing.T) {
	for printed, want := range map[string]string{
		"one\ntwo\n":                       "one\ntwo\n",
		"\x1b[0;2m▸ be88\x1b[0m\none\ntwo": "one\ntwo",
		"one\n\x1b[?1049h":                 "",
		"\x1b[1mone\ntwo\x1b[0m\n":         "",
	} {
		if got := string(plainTail([]byte(printed))); got != want {
			t.Errorf("plainTail(%q) = %q, want %q", printed, got, want)
		}
	}
}
