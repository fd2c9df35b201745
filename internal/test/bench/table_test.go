//go:build unix

package bench

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// A table collects rows while the benchmarks run.
type table struct {
	heads []string
	rows  [][]string
}

var (
	targets = table{heads: []string{"Work", "termbridge", "Baseline", "Ratio", "Target", "Result"}}
	peers   = table{heads: []string{"Server", "`echo hi`", "Start", "`tools/list`", "Peak memory"}}
	calls   = table{heads: []string{"Call, in ms beyond (Apple Events): usual / ten times"}}
	costs   = table{heads: []string{"Task, in calls / characters"}}
)

func TestMain(m *testing.M) {
	status := m.Run()
	fmt.Print(targets.markdown(), calls.markdown(), peers.markdown(), costs.markdown())
	os.Exit(status)
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) markdown() string {
	if len(t.rows) == 0 {
		return ""
	}
	text := "\n| " + strings.Join(t.heads, " | ") + " |\n" + strings.Repeat("|---", len(t.heads)) + "|\n"
	for _, row := range t.rows {
		text += "| " + strings.Join(row, " | ") + " |\n"
	}
	return text
}

// A figure is a measurement that prints with its unit.
type figure interface {
	~int64
	fmt.Stringer
}

// holdTo adds the row of a figure that has a limit of its own.
func holdTo[F figure](work string, got, limit F) {
	targets.add(work, got.String(), "", "", limit.String(), verdict(got <= limit))
}

// holdAgainst adds the row of a figure that may be some multiple of a baseline.
func holdAgainst[F figure](work string, got F, name string, baseline F, limit float64) {
	ratio := float64(got) / float64(baseline)
	targets.add(work, got.String(), fmt.Sprintf("%s: %s", name, baseline),
		fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("%g×", limit), verdict(ratio <= limit))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

type (
	span   time.Duration
	size   int64 // bytes
	events int64
)

const (
	kB  size = 1000
	mib size = 1 << 20
)

func (s span) String() string {
	if ms := time.Duration(s).Seconds() * 1000; ms < 1000 {
		return fmt.Sprintf("%.3g ms", ms)
	}
	return fmt.Sprintf("%.3g s", time.Duration(s).Seconds())
}

func (s size) String() string {
	if s < mib {
		return fmt.Sprintf("%.3g KB", float64(s)/float64(kB))
	}
	return fmt.Sprintf("%.3g MiB", float64(s)/float64(mib))
}

func (e events) String() string { return fmt.Sprint(int64(e)) }

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func timed(work func()) span {
	start := time.Now()
	work()
	return span(time.Since(start))
}

// takeTurns returns the median time of each kind of work. They take turns, so that all meet the same
// load, and in runs, so that a quick one is not slowed by the caches that another has left cold.
func takeTurns(turns, run int, works ...func()) []span {
	samples := make([][]span, len(works))
	for range turns {
		for i, work := range works {
			for range run {
				samples[i] = append(samples[i], timed(work))
			}
		}
	}
	medians := make([]span, len(works))
	for i := range works {
		medians[i] = median(samples[i])
	}
	return medians
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
