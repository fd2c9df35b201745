//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestUsersCommandsAreFoundHoweverTheyShow(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("long words ", 20) + "end"
	type line struct{ keys, output string }
	for _, place := range []string{"iterm/bash", "iterm/zsh", "tmux/fish", "tmux/zsh"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			backend, shell, _ := strings.Cut(place, "/")
			r := newRig(t, backend, shell).start()
			r.home.Write("fail", "echo x >>runs; echo boom $(cat runs); exit 3")
			lines := []line{{"sh fail", "boom x"}, {"!!", "boom x x"}, {"for i in 1 2\rdo echo n$i\rdone", "n1\nn2"}}
			if shell == "fish" {
				lines = []line{lines[0], {"for i in 1 2\recho n$i\rend", "n1\nn2"}}
			}
			lines = append(lines, line{"echo " + long, long}, line{"printf abc", "abc"}, line{"printf 9%%", "9%"}, line{"echo 5%", "5%"}, line{"printf xyz", "xyz"})
			r.ok("true", "")
			for i, l := range lines {
				r.userEnters(l.keys, fmt.Sprintf("command_id=%d by=user exit=", i+2))
			}
			r.atPrompt()
			for i, l := range lines {
				r.outputOf(i+2).WantText(t, l.output)
			}
		})
	}
}

func TestUsersUnfinishedRowOutlivesTheFirstCommand(t *testing.T) {
	each(t, hookedShells, func(t *testing.T, r *rig) {
		r.start().atPrompt()
		r.userTypes("printf %d 4{2,3}\r")
		r.shows("4243")
		testenv.Eventually(t, "the prompt", func() (string, bool) {
			text := strings.TrimSpace(r.text())
			return text, strings.ContainsAny(text[len(text)-1:], "$%>") && !strings.HasSuffix(text, "4243%")
		})
		r.ok("echo hi", "hi")
		if text := r.text(); strings.Count(text, "4243") != 1 {
			t.Errorf("the row is not there once:\n%s", text)
		}
	})
}
