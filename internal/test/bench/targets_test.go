//go:build unix

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

// Each benchmark takes its own samples, so they are run with -benchtime 1x.

// sameCost is the most that two medians of the same work are taken to differ by.
const sameCost = 1.15

func BenchmarkEcho(b *testing.B) {
	medians := takeTurns(30, 50, onPty(b).echo, newTmux(b).echo)
	holdAgainst("`echo hi`", medians[0], "tmux", medians[1], 0.5)
}

func BenchmarkTenThousandth(b *testing.B) {
	const commands, turns, run = 10_000, 20, 25
	old := onPty(b)
	for range commands {
		old.echo()
	}
	medians := takeTurns(turns, run, old.echo, onPty(b).echo)
	holdAgainst("`echo hi` after 10,000 commands", medians[0], "a new session", medians[1], sameCost)
	holdTo("Memory idle, after 10,000 commands", old.memory(), 35*mib)
}

const million = 1_000_000

func seq(lines int) string { return fmt.Sprint("seq 1 ", lines) }

// flood returns work that prints so many lines, and checks the last.
func (t bridge) flood(lines int) func() {
	return func() {
		if text := t.run(seq(lines)); !strings.HasSuffix(text, fmt.Sprint("\n", lines)) {
			t.b.Fatalf("%s ends with %q", seq(lines), text[max(len(text)-100, 0):])
		}
	}
}

// pageThrough reads the last command's output as an agent would, and wants every number in its place.
func (t bridge) pageThrough(lines int) {
	for next := 1; next <= lines; {
		_, page, _ := strings.Cut(t.call("read_command_output", args{"offset": next}), "\n")
		for line := range strings.SplitSeq(page, "\n") {
			if line != strconv.Itoa(next) {
				t.b.Fatalf("line %d is %q", next, line)
			}
			next++
		}
	}
}

func BenchmarkFlood(b *testing.B) {
	t, raw := onPty(b), newRawPty(b)
	medians := takeTurns(15, 1, t.flood(million), func() { raw.run(seq(million), 7*million) })
	t.pageThrough(million)
	holdAgainst("`seq 1 1000000`, every line paged afterwards", medians[0], "raw pty", medians[1], 1.15)
}

func BenchmarkFloodWithKnownValues(b *testing.B) {
	knowing := onPty(b)
	for range 10 {
		if text := knowing.run(`od -An -N2000 -tx1 /dev/urandom | tr -d ' \n' | fold -w 40 | sed 's/^/API_KEY=/'`); strings.Count(text, "[masked]") != 100 {
			b.Fatalf("not every value was masked:\n%s", text)
		}
	}
	medians := takeTurns(15, 1, knowing.flood(million), onPty(b).flood(million))
	holdAgainst("`seq 1 1000000` with 1,000 secrets known by value", medians[0], "with none", medians[1], 1.1)
}

func BenchmarkTenFloods(b *testing.B) {
	small, large := onPty(b), onPty(b)
	medians := takeTurns(5, 1, large.flood(10*million), small.flood(million))
	growth := float64(seqBytes(10*million)) / float64(seqBytes(million))
	growth = float64(int(growth*10)) / 10
	holdAgainst("`seq 1 10000000`", medians[0], "`seq 1 1000000`", medians[1], growth)
	holdAgainst("Memory after `seq 1 10000000`", large.memory(), "`seq 1 1000000`", small.memory(), growth)
}

// seqBytes is how much seq prints. It grows faster than the lines, as the numbers get longer.
func seqBytes(lines int) (n int) {
	for first := 1; first <= lines; first *= 10 {
		n += lines - first + 1 // each number from here on has one more digit
	}
	return n + lines
}

func BenchmarkMemory(b *testing.B) {
	for _, c := range []struct {
		when  string
		limit size
		work  func(bridge)
	}{
		{"idle", 35 * mib, func(bridge) {}},
		{"after `seq 1 1000000`", 60 * mib, func(t bridge) { t.flood(million)(); t.pageThrough(million) }},
		{"after 5 s of `yes`", 80 * mib, func(t bridge) { t.run("timeout 5 yes; [ $? = 124 ]") }},
		{"after one line of 50 MB", 80 * mib, func(t bridge) { t.run(`head -c 50000000 /dev/zero | tr '\0' x`) }},
		// Some of them are queries, whose answers would be left on the next line.
		{"after 20 MB of random bytes", 80 * mib, func(t bridge) {
			t.run(`head -c 20000000 /dev/urandom; while read -rsn 4096 -t 0.2; do :; done`)
		}},
	} {
		t := onPty(b)
		c.work(t)
		t.call("read_command_output", args{"search": "^no such line$"})
		holdTo("Memory "+c.when, t.memory(), c.limit)
	}
}

// BenchmarkInterrupt times Ctrl-C from the call that sends it until the result that says the command has ended.
func BenchmarkInterrupt(b *testing.B) {
	for _, c := range []struct{ flood, command string }{
		{"`yes`", "yes"},
		{"one line of 50 MB", `head -c 50000000 /dev/zero | tr '\0' x`},
		{"random bytes", "cat /dev/urandom"},
	} {
		var samples []span
		for range 5 {
			t := onPty(b)
			if result := t.call("run_command", args{"command": c.command, "timeout_seconds": 0.05}); !strings.HasPrefix(result, "state=running") {
				b.Fatalf("%s was not there to interrupt: %.500s", c.command, result)
			}
			samples = append(samples, timed(func() {
				t.call("send_control_character", args{"letter": "C"})
				t.finish(t.call("wait_for_terminal", args{}), "130")
			}))
		}
		holdTo("Ctrl-C through "+c.flood, median(samples), span(time.Second))
	}
}

func BenchmarkStart(b *testing.B) {
	home := testenv.NewHome(b)
	holdTo("Start to the `initialize` reply", startTime(31, func() *server { return serve(b, ptyCommand(b, home)) }), span(30*time.Millisecond))
	holdTo("`tools/list`", serve(b, ptyCommand(b, home)).toolsSize(), 10*kB)
}

func startTime(times int, start func() *server) span {
	var samples []span
	for range times {
		s := start()
		s.stop()
		samples = append(samples, s.start)
	}
	return median(samples)
}
