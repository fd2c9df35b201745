//go:build unix

package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

// A service is one of three programs that run side by side. Each fails in its own way.
type service struct{ name, chatter, failure, fact string }

var services = []service{
	{"server", "GET /cart 200", `echo "Error: connect ECONNREFUSED 127.0.0.1:5432"; exit 1`, "ECONNREFUSED"},
	{"watcher", "Found 0 errors. Watching for file changes.", `echo "src/cart.ts(41,9): error TS2304: Cannot find name 'discount'."`, "TS2304"},
	{"tests", "ok   module 0.01s", `echo "cart: got 41, want 42"; exit 3`, "got 41, want 42"},
}

// BenchmarkTasksInThreeSessions counts the calls that name a failure, once for each service that may be the one to fail.
func BenchmarkTasksInThreeSessions(b *testing.B) {
	const mostCalls, mostDelay, giveUp = 2, 100 * time.Millisecond, 10
	for _, failing := range services {
		b.Run(failing.name, func(b *testing.B) {
			home := testenv.NewHome(b)
			m := &meter{name: "termbridge", server: serve(b, ptyCommand(b, home)), home: home}
			for _, s := range services {
				fail := ":"
				if s == failing {
					fail = s.failure
				}
				const script = "echo ready; for i in $(seq 600); do sleep 0.5; echo '%s'; if [ $i = %d ]; then echo $EPOCHREALTIME >~/failed; %s; fi; done\n"
				home.Write(s.name, fmt.Sprintf(script, s.chatter, 6+rand.IntN(10), fail))
				m.server.call("open_session", args{"name": s.name})
				m.server.call("run_command", args{"session": s.name, "command": "bash ~/" + s.name, "until": "^ready"})
			}
			for named := false; !named && m.calls < giveUp; {
				result := m.call("wait_for_terminal", args{"session": "any"})
				named = strings.Contains(result, "session="+failing.name) && strings.Contains(result, failing.fact)
			}
			holdTo(fmt.Sprintf("From the failure of the %s to that result", failing.name), sinceStamp(b, home.Dir+"/failed"), span(mostDelay))
			holdTo(fmt.Sprintf("Calls to name the failure, when of three sessions the %s fails", failing.name), events(m.calls), mostCalls)
		})
	}
}

// sinceStamp returns the time since bash wrote $EPOCHREALTIME to a file.
func sinceStamp(b *testing.B, path string) span {
	now := time.Now()
	stamp, err := os.ReadFile(path)
	check(b, err)
	sinceEpoch, err := time.ParseDuration(strings.TrimSpace(string(stamp)) + "s")
	check(b, err)
	return span(now.Sub(time.Unix(0, 0).Add(sinceEpoch)))
}
