package recorder

import (
	"regexp"
	"testing"
	"time"

	"termbridge/internal/shell"
)

func TestFarReportsBetweenCommands(t *testing.T) {
	hook := shell.Hook{Dir: "/panes/one"}
	signed := regexp.MustCompile(`\]133;T;[0-9a-f]{16};`).FindString(hook.Introduction(shell.POSIX, "a3f1", 0, ""))
	const rest = "a3f1/me@web/-;prompt;9.9.e;bash;1;0;;"
	stream := "text\x1b]0;title\x1b\\\x1b" + signed + rest + "/srv\a$ \x1b]133;T;0123456789abcdef;" + rest + "/forged\a"
	for cut := range len(stream) {
		r := New(80, 10, Options{Store: &memory{}, Hook: hook})
		r.Feed(Pipe, []byte(stream[:cut]), time.Time{})
		r.Feed(Pipe, []byte(stream[cut:]), time.Time{})
		if far := r.State().Far; far.Host != "web" || far.Cwd != "/srv" || !far.AtPrompt {
			t.Fatalf("cut at %d: %+v", cut, far)
		}
		if r.StreamLost(Pipe, time.Time{}); r.State().Far.AtPrompt {
			t.Fatal("without the stream, the far shell still counts as being at its prompt")
		}
	}
}
