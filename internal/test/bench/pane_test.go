//go:build unix

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	panes "termbridge/internal/backend/pane"
	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

// A paneBridge works in a pane of the stand-in for iTerm2.
type paneBridge struct {
	bridge
	app  *standin.App
	pane *standin.Pane
}

// inPane starts termbridge in a pane that was already there, and loads the hook.
func inPane(b *testing.B, shell string) paneBridge {
	home := testenv.NewHome(b)
	app := standin.Start(b, home, testenv.Need(b, shell))
	pane := app.NewWindow()
	testenv.Eventually(b, "a prompt", func() (string, bool) { return "", pane.Text() != "" })
	t := paneBridge{bridge{serve(b, home.Command()), home}, app, pane}
	t.echo()
	return t
}

// count returns the median of the Apple Events that some work takes.
func (t paneBridge) count(times int, work func()) events {
	var samples []events
	for range times {
		before := t.app.Events()
		work()
		samples = append(samples, events(t.app.Events()-before))
	}
	return median(samples)
}

func BenchmarkAppleEvents(b *testing.B) {
	for _, c := range []struct {
		shell  string
		budget events
	}{{"zsh", 1}, {"bash", 2}, {"fish", 2}} {
		t := inPane(b, c.shell)
		holdTo("Apple Events for `echo hi` in "+c.shell, t.count(21, t.echo), 1)
		holdTo("Apple Events for `sleep 5` in "+c.shell, t.count(1, func() { t.run("sleep 5") }), c.budget)
		if c.shell == "zsh" {
			holdTo("Apple Events in 3 s of idling", t.count(1, func() { time.Sleep(3 * time.Second) }), 0)
		}
		// The limit is that of the events, and of one more for all else.
		holdTo("`echo hi` in "+c.shell+", at 50 ms an Apple Event", takeTurns(1, 21, t.echo)[0], span(standin.Latency)*span(c.budget+1))
	}
}

func BenchmarkPaneFlood(b *testing.B) {
	t := inPane(b, "zsh")
	byHand := func() {
		t.pane.Type(seq(million) + "; echo over''flowed\r")
		for !strings.HasSuffix(t.pane.Screen(), "overflowed\n%") {
			time.Sleep(5 * time.Millisecond)
		}
	}
	medians := takeTurns(5, 1, byHand, t.flood(million))
	t.pageThrough(million)
	holdAgainst("`seq 1 1000000` in a pane, every line paged afterwards", medians[1], "typed there", medians[0], 1.5)
	holder := panes.Learned(b.Context(), filepath.Join(t.home.Dirs.Panes(), t.pane.ID)).Holder
	holdTo("Memory of the pane's holder after that", peakMemory(b, holder), 25*mib)
}

// BenchmarkIdlePanes counts each pane's holder and understudy, after one command there.
func BenchmarkIdlePanes(b *testing.B) {
	const count, spell = 30, 10 * time.Second
	t := inPane(b, "zsh")
	t.app.SetLatency(0)
	var pids []int
	for i := range count {
		if i > 0 {
			t.pane = t.app.NewTab()
			testenv.Eventually(b, "a prompt", func() (string, bool) { return "", t.pane.Text() != "" })
		}
		t.finish(t.call("run_command", args{"session": t.pane.ID, "command": "echo hi"}), "0")
		facts := panes.Learned(b.Context(), filepath.Join(t.home.Dirs.Panes(), t.pane.ID))
		pids = append(pids, facts.Holder, facts.StandbyPID)
	}
	// sum adds up the number that follows a label in a file of each process.
	sum := func(file, label string) (total int64) {
		for _, pid := range pids {
			paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, file))
			if len(paths) == 0 {
				b.Fatalf("process %d has no %s", pid, file)
			}
			for _, path := range paths {
				text, err := os.ReadFile(path)
				check(b, err)
				_, rest, _ := strings.Cut(string(text), label)
				var n int64
				_, err = fmt.Sscan(rest, &n)
				check(b, err)
				total += n
			}
		}
		return total
	}
	time.Sleep(2 * time.Second) // the tap is watched for a second after its last output
	before := sum("task/*/schedstat", "")
	time.Sleep(spell)
	holdTo("CPU time of 30 idle panes in 10 s", span(sum("task/*/schedstat", "")-before), span(spell/100))
	holdTo("Memory of 30 idle panes, shared pages counted once", size(sum("smaps_rollup", "\nPss:")<<10), 120*mib)
}
