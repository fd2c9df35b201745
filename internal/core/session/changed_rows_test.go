package session

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A reader is the agent's idea of a screen, made from nothing but the results that reach it.
type reader struct{ rows []string }

func (a *reader) read(t *testing.T, r Result) {
	t.Helper()
	if r.Changed == "" {
		a.rows = strings.Split(r.Text, "\n")
		return
	}
	if a.rows == nil {
		t.Fatalf("part of a screen, with none before it: %s", r)
	}
	var numbers []string
	for line := range strings.Lines(r.Text) {
		number, row, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		n, _ := strconv.Atoi(number)
		for len(a.rows) < n {
			a.rows = append(a.rows, "")
		}
		a.rows[n-1], numbers = strings.TrimPrefix(row, " "), append(numbers, number)
	}
	if listed := strings.Join(numbers, ","); listed != r.Changed && (listed != "" || r.Changed != "none") {
		t.Fatalf("the rows are not those named: %s", r)
	}
}

// TestPartsAddUpToTheScreen edits and scrolls a screen at random, amid results that are lost, cut or about something else.
func TestPartsAddUpToTheScreen(t *testing.T) {
	t.Parallel()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	parts := 0
	for seed := range uint64(60) {
		dice, serial := rand.New(rand.NewPCG(seed, 1)), 0
		newRow := func() string {
			serial++
			return fmt.Sprintf("%s%d: %s", strings.Repeat(" ", dice.IntN(3)), serial, strings.Repeat("word ", dice.IntN(16))+"end")
		}
		rows := make([]string, 20+dice.IntN(20))
		for i := range rows {
			rows[i] = newRow()
		}
		s, agent, shownLast := &session{}, reader{}, false
		for range 60 {
			scrolls := dice.IntN(6) == 0
			if n := 1 + dice.IntN(3); scrolls && dice.IntN(2) == 0 {
				rows = append(rows[n:], rows[:n]...)
			} else if scrolls {
				rows = slices.Concat(rows[len(rows)-n:], rows[:len(rows)-n])
			}
			for range dice.IntN(3) {
				rows[len(rows)-1-dice.IntN(len(rows))*dice.IntN(2)] = []string{newRow(), newRow(), newRow(), ""}[dice.IntN(4)]
			}
			screen := strings.TrimRight(strings.Join(rows, "\n"), "\n")
			followsOn := shownLast // or else a scroll may only have undone an unseen one
			shownLast = false
			r, ctx := Result{Text: screen, wholeScreen: screenText(screen)}, t.Context()
			switch dice.IntN(12) {
			case 0: // the server is restarted
				s = &session{}
				continue
			case 1: // another result comes, or only the screen's last row
				r.keepRows(strings.Count(screen, "\n"))
				s.noteKnownScreen(ctx, r)
				agent.rows = nil
				continue
			case 2: // write_to_terminal gives no text
				s.noteKnownScreen(ctx, Result{wholeScreen: r.wholeScreen})
				continue
			case 3:
				ctx = cancelled
			}
			wasCurrent := agent.rows != nil && s.agentKnows().screen != ""
			r.showChanges(s.takeKnownScreen())
			if s.noteKnownScreen(ctx, r); ctx.Err() != nil {
				continue
			}
			if shownLast = true; r.Changed != "" {
				parts++
			}
			if r.Changed != "" && (!wasCurrent || scrolls && followsOn) {
				t.Fatalf("seed %d: this should be whole: %s", seed, r)
			}
			if agent.read(t, r); strings.TrimRight(strings.Join(agent.rows, "\n"), "\n") != screen {
				t.Fatalf("seed %d: after %s\nthe agent has %q\nof %q", seed, r, agent.rows, rows)
			}
		}
	}
	if parts < 1000 {
		t.Errorf("only %d results were parts", parts)
	}
}

func TestScrolled(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          bool
	}{
		{"a b c d status", "b c d e status", true},
		{"a b c d status", "z a b c status", true},
		{"a b c ~ ~ ~ ~ ~", "b c ~ ~ ~ ~ ~ ~", true},
		{"a b c d status", "a x c d other", false},
		{"a b c d e f", "a b c d f", false},
		{"a ~ ~ ~", "a b ~ ~", false},
	} {
		if scrolled(strings.Fields(c.before), strings.Fields(c.after)) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestEchoIsNoMatch(t *testing.T) {
	for _, c := range []struct{ typed, output, want string }{
		{"print('done')\r", "print('done')\n", ""},
		{"print('done')\r", "print('done", ""},
		{"print('done')\r", "print('done')\ndone\n>>> ", "done\n>>> "},
		{"if a:\n  done()\n", "if a:\n...     done()\nx\n", "x\n"},
		{"1\r", "1\n1\n", "1\n"},
		{"y", "ready", "ready"},
	} {
		var s step
		if s.Text = c.typed; s.withoutEcho(c.output) != c.want {
			t.Errorf("%+v: got %q", c, s.withoutEcho(c.output))
		}
	}
}
