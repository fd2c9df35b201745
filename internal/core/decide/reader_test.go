package decide

import (
	"strings"
	"testing"

	"termbridge/internal/core/terminal"
)

func TestReaderBehindSSH(t *testing.T) {
	for line, want := range map[string]Reader{
		"me@web:~$ ": ShellPrompt, "web# ": ShellPrompt, `PS C:\src> `: ShellPrompt, "me@web ~/app> ": ShellPrompt, "➜  app git:(main) ": ShellPrompt,
		"me@web:~$ git pu": UsedPrompt, `C:\src>del`: UsedPrompt,
		">>> ": MaybeShell, "Continue? [y/N] ": MaybeShell, "": MaybeShell,
		"[sudo] password for me: ": NoShell,
	} {
		screen := terminal.Screen{Rows: []string{strings.TrimRight(line, " ")}, LastLine: line}
		if got := ReaderOf(Observation{Occupant: Remote}, screen); got != want {
			t.Errorf("%q: got %d, want %d", line, got, want)
		}
	}
}
