package standin

import (
	"strings"
	"testing"
)

func TestContentsHasITerm2sQuirks(t *testing.T) {
	full := strings.Repeat("x", Columns)
	for printed, want := range map[string]string{
		"abc\r\n\r\n$ ":                      "abc \n \n$  \n",
		full + "\r\n" + full + "y":           full + "\n" + full + "y \n",
		"a\tb\x1b[3Cc日\x1b]0;本 x\a":          "a\tb   c日 \n",
		"abcdef\r\x1b[2C\x1b[K":              "ab \n",
		"old\x1b[H\x1b[2J\x1b[3Jnew":         "old \nnew \n",
		"\x1b[?1049hframe\x1b[2J\x1b[?1049l": "frame \n",
		"main\x1b[?1049h\x1b[Halt":           "alt \n",
		"main\x1b[?1049halt\x1b[?1049l":      "main \n",
	} {
		g := newGrid(func(string) {})
		_, _ = g.Write([]byte(printed))
		if rest, ok := strings.CutPrefix(g.contents(), want); !ok || strings.ReplaceAll(rest, " \n", "") != "" {
			t.Errorf("%q gave %q", printed, g.contents())
		}
	}
}

func TestOldRowsDropSilently(t *testing.T) {
	g := newGrid(func(string) {})
	_, _ = g.Write([]byte("first\r\n" + strings.Repeat("row\r\n", Scrollback+Rows-1)))
	if got, want := g.contents(), strings.Repeat("row \n", Scrollback+Rows-1)+" \n"; got != want {
		t.Errorf("%d lines, starting %.20q", strings.Count(got, "\n"), got)
	}
}
