package install

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// waitMargin is left between the server's longest wait and the time at which the client gives up.
	waitMargin = 10 * time.Second
	// longestWait is for a client that would wait for ever: the agent should still get a turn now and then.
	longestWait = 10 * time.Minute
)

// A timeLimit is how long a client lets a tool call take.
type timeLimit struct {
	usual   time.Duration // zero if it is not known to be more than the server's default allows for
	setting string        // the key of an entry that changes it
	own     func(Entry) time.Duration
}

var (
	codexLimit  = timeLimit{5 * time.Minute, "tool_timeout_sec", func(e Entry) time.Duration { return durationIn(time.Second, e.ToolTimeoutSec) }}
	geminiLimit = timeLimit{10 * time.Minute, "timeout", func(e Entry) time.Duration { return durationIn(time.Millisecond, e.Timeout) }}
	noLimit     = timeLimit{usual: longestWait + waitMargin}
)

// durationIn reads a number of units, quoted or not. Anything else gives 0.
func durationIn(unit time.Duration, number any) time.Duration {
	n, _ := strconv.ParseFloat(fmt.Sprint(number), 64)
	return time.Duration(n * float64(unit))
}

// of returns the limit for the server that an entry starts, or 0 if it is not known.
func (l timeLimit) of(e Entry) time.Duration {
	if l.own != nil && l.own(e) > 0 {
		return l.own(e)
	}
	return l.usual
}

// withWait adds the --max-wait that fits the client, unless the user has chosen one. old is the entry that e replaces.
func (c Client) withWait(e, old Entry) Entry {
	limit := c.limit.of(old)
	chosen := Entry{Args: e.Args, Env: old.Env}.Setting("max-wait") != ""
	if limit == 0 || chosen {
		return e
	}
	wait := min(max(limit-waitMargin, limit/2), longestWait)
	e.Args = slices.Concat([]string{"--max-wait", ShortDuration(wait.String())}, e.Args)
	return e
}

// WaitsTooLong returns the key to raise if the client gives up on a call before the entry's --max-wait is over, or "".
func (c Client) WaitsTooLong(e Entry) (setting string) {
	wait, err := time.ParseDuration(e.Setting("max-wait"))
	if err != nil || wait < c.limit.of(e) {
		return ""
	}
	return c.limit.setting
}

// ShortDuration rewrites a duration as a person would: 5m, not 5m0s.
func ShortDuration(text string) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
}
