//go:build linux || darwin

package tap

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"termbridge/internal/shell"
	"termbridge/internal/text/transcript"
)

func newRecording(t *testing.T) *recording {
	return &recording{Command: shell.Command{ID: 1, Token: "a3f1"}, dir: t.TempDir(), cols: 80, rows: 10, marks: markFinder{started: true, toEnd: true}}
}

func (r *recording) text(t *testing.T) (text string, lost bool) {
	t.Helper()
	o := r.output()
	all, err := transcript.OpenLive(r.dir, r.ID, o.Settled, o.Live)
	if err != nil {
		t.Fatal(err)
	}
	defer all.Close()
	return all.Slice(0, all.Size()), all.Lost
}

func onTerminal(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }

func numbers(first, last int) string {
	var text strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func TestOutputIsFoundBetweenMarksHoweverTheStreamIsSplit(t *testing.T) {
	const hookStart, hookEnd = "\x1b[0;2m▸ a3f1\x1b[0m\n", "\n\x1b[0;2m✓ 0 · 0.1s · a3f1\x1b[0m\n$ later\n"
	for stream, want := range map[string]string{
		"$ make\n" + hookStart + numbers(1, 30) + hookEnd:                              numbers(1, 30),
		"$ make\n" + hookStart + "open" + hookEnd:                                      "open",
		"$ printf '[%s]\\n' a3f1\n[a3f1]\n[c001 exit 1 in /]\n\n[a3f1 exit 0 in /]\n$": "[c001 exit 1 in /]\n",
		"$ exit\n[a3f1]\nbye\n\n[0b0b exit 7 in /]\n$ ":                                "bye\n",
	} {
		for seed := range uint64(20) {
			r, random := newRecording(t), rand.New(rand.NewPCG(seed, 0))
			r.marks = markFinder{token: r.Token, outer: []string{"0b0b"}}
			for p := onTerminal(stream); len(p) > 0; {
				n := 1 + random.IntN(len(p))
				r.feed(p[:n:n])
				p = p[n:]
			}
			if got, _ := r.text(t); got != want || !r.complete {
				t.Fatalf("seed %d: %q gave %q, complete %v", seed, stream, got, r.complete)
			}
		}
	}
}

func TestAmend(t *testing.T) {
	for name, c := range map[string]struct {
		tapped, shown string
		whole         bool
		want          string // the tapped text, if empty
		lost          bool
	}{
		"nothing missed":        {tapped: "a\tb\n", shown: "a       b\n", whole: true},
		"a question":            {tapped: "a\tb\n", shown: "a   b\nPassword: ", whole: true, want: "a\tb\nPassword: "},
		"an echoed answer":      {tapped: "Name: hi Ada\n", shown: "Name: Ada\nhi Ada\n", whole: true, want: "Name: Ada\nhi Ada\n"},
		"a line that overtook":  {tapped: "a\tb\nc\n", shown: "direct\na   b\nc\n", whole: true, want: "direct\na\tb\nc\n"},
		"the pane lacks a line": {tapped: "a\nb\n", shown: "a\nother\n", whole: true},
		"after a flood":         {tapped: numbers(1, 9000), shown: numbers(8970, 9000) + "killed\n", want: numbers(1, 9000) + "killed\n"},
		"older text, no mark":   {tapped: "x\ny\n", shown: "mine\nmine too\nx\ny\n"},
		"a flood that repeats":  {tapped: strings.Repeat("y\n", 90), shown: strings.Repeat("y\n", 20)},
		"a flood, then ours":    {tapped: "a\n", shown: numbers(70, 90) + "a\n", want: numbers(70, 90) + "a\n", lost: true},
		"a flood went round":    {tapped: "a\n", shown: numbers(70, 90), want: "a\n" + numbers(70, 90), lost: true},
	} {
		for _, complete := range []bool{true, false} {
			r := newRecording(t)
			r.begin()
			r.feed(onTerminal(c.tapped))
			r.wandered = name == "older text, no mark"
			r.noteBypass()
			want := c.want
			if complete {
				r.finish(nil)
			} else if c.lost {
				continue
			}
			if want == "" {
				want = c.tapped
			}
			if err := r.amend(Sighting{Text: c.shown, Whole: c.whole, Bytes: r.bytes}); err != nil {
				t.Fatal(err)
			}
			if got, lost := r.text(t); got != want || lost != c.lost {
				t.Errorf("%s, complete %v: got %q, lost %v", name, complete, got, lost)
			}
		}
	}
}

func TestAWriteRoundTheTapIsAccountedForOrMissed(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		seen          *Sighting
		unsure        bool
		missed        bool
	}{
		"found":                 {before: "a\n", after: "b\n", seen: &Sighting{Text: "a\ndirect\nb\n", Whole: true}},
		"invisible":             {before: "a\n", seen: &Sighting{Text: "a\n", Whole: true}},
		"found after a flood":   {before: numbers(1, 9000), seen: &Sighting{Text: numbers(8970, 9000) + "direct\n"}},
		"on the other screen":   {before: "\x1b[?1049h", after: "\x1b[?1049l"},
		"perhaps another pane":  {before: "a\n", unsure: true},
		"Ctrl-C among repeats":  {before: strings.Repeat("y\n", 90), seen: &Sighting{Text: "y\ny\n^C\n"}},
		"before repeats":        {after: strings.Repeat("y\n", 90), seen: &Sighting{Text: "y\ny\n"}, missed: true},
		"the pane was not read": {before: "a\n", missed: true},
		"scrolled away":         {before: "a\n", after: numbers(1, 9000), seen: &Sighting{Text: numbers(8970, 9000)}, missed: true},
		"among repeats":         {before: strings.Repeat("y\n", 90), seen: &Sighting{Text: "y\ny\ndirect\n"}, missed: true},
		"drawn over":            {before: "a\nb\n", seen: &Sighting{Text: "a\ndirect\n", Whole: true}, missed: true},
	} {
		r := newRecording(t)
		r.begin()
		r.feed(onTerminal(c.before))
		r.noteWrite(!c.unsure)
		r.feed(onTerminal(c.after))
		if r.output().Missed {
			t.Errorf("%s: given up while the command ran", name)
		}
		r.finish(nil)
		if c.seen != nil {
			c.seen.Bytes = r.bytes
			if err := r.amend(*c.seen); err != nil {
				t.Fatal(err)
			}
		}
		if got := r.output().Missed; got != c.missed {
			t.Errorf("%s: missed is %v", name, got)
		}
	}
}

func TestAMenuOnDevTTYIsNotMissed(t *testing.T) {
	r := newRecording(t)
	r.begin()
	r.noteWrite(true)
	if err := r.amend(Sighting{}); err != nil { // the alternate screen is in the way
		t.Fatal(err)
	}
	r.feed(onTerminal("chosen\n"))
	r.finish(nil)
	if err := r.amend(Sighting{Text: "chosen\n", Whole: true, Bytes: r.bytes}); err != nil || r.output().Missed {
		t.Fatalf("%+v, %v", r.output(), err)
	}
}

func TestDoubtfulTextIsNotKept(t *testing.T) {
	r := newRecording(t)
	r.begin()
	r.feed([]byte("working "))
	expect := func(seen Sighting, want string) {
		t.Helper()
		r.noteBypass()
		err := r.amend(seen)
		if got, _ := r.text(t); got != want || err != nil {
			t.Fatalf("%+v gave %q, %v", seen, got, err)
		}
	}
	expect(Sighting{Text: "working stale", Whole: true, Bytes: 1}, "working ")
	expect(Sighting{Text: "working ls", Whole: true, Bytes: r.bytes, Tentative: true}, "working ls")
	r.feed(onTerminal("done\n"))
	r.finish(nil)
	r.typedAhead = true
	expect(Sighting{Text: "working lsdone\n", Whole: true, Bytes: r.bytes}, "working done\n")
}

func TestTakeQueries(t *testing.T) {
	queries := []string{
		"\x1b[6n", "\x1b[?6n", "\x1b[c", "\x1b[>0c", "\x1b[>q", "\x1b[?2026$p", "\x1b[18t", "\x1b[?u",
		"\x1b]11;?\a", "\x1b]4;1;?\x1b\\", "\x1bP+q544e\x1b\\",
	}
	const others = "a\x1b[31m\x1b[K\x1b[u\x1b[22;0t\x1b]0;what?\a\x1b[2 q\x1b[?25h"
	rest, taken := takeQueries([]byte(others + strings.Join(queries, others) + "\x1b["))
	if string(rest) != strings.Repeat(others, len(queries))+"\x1b[" || string(taken) != strings.Join(queries, "") {
		t.Fatalf("took %q, and left %q", taken, rest)
	}
}
