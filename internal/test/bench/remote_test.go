//go:build unix

package bench

import (
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/farhost"
)

func BenchmarkRemote(b *testing.B) {
	const roundTrip = 150 * time.Millisecond
	for _, shell := range []string{"bash", "zsh"} {
		t := onPty(b)
		local := takeTurns(1, 21, t.echo)[0]
		host := farhost.Start(b, "web", t.home.Dir)
		far := func(command string) { t.finish(t.call("run_command", args{"command": command, "remote": true}), "0") }
		var firsts, laters []span
		for range 5 {
			host.Delay(0)
			if result := t.call("run_command", args{"command": host.Login(testenv.Need(b, shell))}); !strings.HasPrefix(result, "state=waiting") {
				b.Fatal(result)
			}
			host.Delay(roundTrip)
			firsts = append(firsts, timed(func() { far("echo hi") }))
			for range 5 {
				laters = append(laters, timed(func() { far("echo hi") }))
			}
			far("exit 0")
		}
		// The sum has a tenth to spare, for ssh's own work and the relay's timers.
		holdAgainst("`echo hi` in a far "+shell+", 150 ms away", median(laters), "local and one round trip", local+span(roundTrip), 1.1)
		holdTo("The first in a far "+shell+", which loads the hook", median(firsts), span(time.Second))
	}
}
