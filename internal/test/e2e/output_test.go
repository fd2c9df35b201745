package e2e

import (
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestOutputIsExact(t *testing.T) {
	both(t, checkExactOutput)
}

func checkExactOutput(t *testing.T, r *rig) {
	// Tabs at each side of the right margin, and spaces that only a diff keeps.
	patch := "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n-\told \n+\tnew\t\n " + strings.Repeat("x", 115) + "\t\t\ty\tz\n \n"
	r.home.Write("fix.patch", patch)
	r.ok("cat fix.patch", strings.TrimSuffix(patch, "\n"))
	r.Call("read_command_output", nil).WantText(t, strings.TrimSuffix(patch, "\n"))
	if got := r.cli("run", "--backend", r.backend, "cat fix.patch"); got != patch {
		t.Errorf("termbridge run gave %q", got)
	}

	r.ok(`printf '\033]0;'; echo swallowed`, "swallowed")
	r.Run(`echo before; printf '\033[?1049h\033[H'; echo panic; false`).Want(t, "exit=1").WantText(t, "before\npanic")
	r.ok(`printf '\033[2Aa\n\nb\n'`, "a\n\nb")
	for range 2 {
		r.ok("clear; echo FAIL one; echo FAIL two", "FAIL one\nFAIL two")
	}

	testenv.Need(t, "npm")
	r.home.Write("package.json", `{"scripts": {"last": "sleep 0.3; printf RESULT"}}`)
	if got := r.Run("CI= npm run last --no-update-notifier").Want(t, "exit=0").Text; !strings.HasSuffix(got, "\n\nRESULT") {
		t.Errorf("npm gave %q", got)
	}

	testenv.Need(t, "python3")
	if got := r.Run("clear; python3 -q"); got.Status["reason"] == "fullscreen" {
		t.Errorf("a REPL after clear gave %s", got.Raw)
	}
}
