//go:build linux || darwin

package tap

import (
	"strings"
	"testing"
)

func TestTakeQueries(t *testing.T) {
	queries := []string{
		"\x1b[6n", "\x1b[?6n", "\x1b[c", "\x1b[>0c", "\x1b[>q", "\x1b[?2026$p", "\x1b[18t", "\x1b[?u",
		"\x1b]11;?\a", "\x1b]4;1;?\x1b\\", "\x1bP+q544e\x1b\\",
	}
	const others = "a\x1b[31m\x1b[K\x1b[u\x1b[22;0t\x1b]0;what?\a\x1b[2 q\x1b[?25h"
	rest, taken := takeQueries([]byte(others + strings.Join(queries, others) + "\x1b["))
	if string(rest) != strings.Repeat(others, len(queries))+"\x1b[" || string(taken) != strings.Join(queries, "") {
		t.Fatalf("took %q, and left %q", taken, rest)
	}
}
