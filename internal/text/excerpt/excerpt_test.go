package excerpt

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"termbridge/internal/text/transcript"
)

// eachText runs a check on seeded texts, whose lines run from empty to several times the room.
func eachText(t *testing.T, check func(c Cutter, lines []string, text *transcript.Text) error) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		lines := make([]string, 1+random.IntN(60))
		for i := range lines {
			for range random.IntN([]int{3, 20, 20, 700}[random.IntN(4)]) {
				lines[i] += []string{"a", "b", "é", "日", "🙂"}[random.IntN(5)]
			}
		}
		lines[len(lines)-1] += "z"
		if err := check(Cutter{Room: 200 + random.IntN(800)}, lines, transcript.Of(strings.Join(lines, "\n")+"\n")); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func (c Cutter) check(e Excerpt) error {
	if n := len(utf16.Encode([]rune(e.Text))); n > c.Room || !utf8.ValidString(e.Text) {
		return fmt.Errorf("%d characters in a room of %d: %q", n, c.Room, e.Text)
	}
	return nil
}

func TestEndsAreTheTextsOwnAndCountTheGap(t *testing.T) {
	eachText(t, func(c Cutter, lines []string, text *transcript.Text) error {
		e, whole := c.Ends(text, 0), strings.Join(lines, "\n")
		head, tail, cut := strings.Cut(e.Text, fmt.Sprintf("\n[... %d lines omitted: %d-%d ...]\n", e.Omitted, e.Next, e.Next+e.Omitted-1))
		if !cut && e.Text != whole || !strings.HasPrefix(whole, head) || !strings.HasSuffix(whole, tail) {
			return fmt.Errorf("%q is not the ends of %q", e.Text, whole)
		}
		if cut {
			before, after := strings.Join(lines[:e.Next-1], "\n"), strings.Join(lines[e.Next-1+e.Omitted:], "\n")
			if !strings.HasPrefix(head, before) || !strings.HasSuffix(tail, after) {
				return fmt.Errorf("more than %d lines from line %d are missing from %q", e.Omitted, e.Next, e.Text)
			}
		}
		return c.check(e)
	})
}

func TestPagesAddUpToTheText(t *testing.T) {
	eachText(t, func(c Cutter, lines []string, text *transcript.Text) error {
		var got string
		for q := (Query{Offset: 1}); q.Offset > 0; {
			e := c.Page(t.Context(), text, text.Count(), q)
			if err := c.check(e); err != nil {
				return err
			}
			if got += e.Text; e.Column == 0 {
				got += "\n"
			}
			q = Query{Offset: e.Next, Column: e.Column}
		}
		if want := strings.Join(lines, "\n") + "\n"; got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

func TestSearchNumbersItsMatchesAndCountsTheRest(t *testing.T) {
	text := transcript.Of("ok\nfail a\nok\nfail b\nfail c\n")
	e := Cutter{Room: 100}.Page(t.Context(), text, text.Count(), Query{Search: regexp.MustCompile("^fail"), Offset: 3, Limit: 1})
	if want := (Excerpt{Text: "4: fail b", Omitted: 1, Next: 5}); e != want {
		t.Fatalf("got %+v", e)
	}
}

func TestSearchStopsCountingAFlood(t *testing.T) {
	text := transcript.Of(strings.Repeat("y\n", CountLimit+10))
	e := Cutter{Room: 100}.Page(t.Context(), text, text.Count(), Query{Search: regexp.MustCompile("y"), Limit: 1})
	if want := (Excerpt{Text: "1: y", Omitted: CountLimit, Next: 2}); e != want {
		t.Fatalf("got %+v", e)
	}
}

func TestACutNeverShowsHalfASecret(t *testing.T) {
	secret := "AKIA" + "Q7RZ3M5XW2LK9TPB"
	for pad := range 120 {
		edge := strings.Repeat("x", pad) + " " + secret + " "
		text := transcript.Of(edge + strings.Repeat("y", 500) + " " + secret + " " + strings.Repeat("x", pad))
		if e := (Cutter{Room: 200}).Ends(text, 0); strings.Contains(e.Text, "AKIAQ") || strings.Contains(e.Text, "TPB") {
			t.Fatalf("%q", e.Text)
		}
	}
}

func TestALongLineHasNoSeams(t *testing.T) {
	const seam, middle = 64 << 10, `"note":"日本 needle, in hay","password":"hunter2, again",`
	c := Cutter{Room: 2000}
	for shift := range len(middle) {
		for _, filler := range []string{"x", `"k":"v",`} {
			before := strings.Repeat(filler, seam)[:seam-shift-2] + `",`
			text := transcript.Of(before + middle + strings.Repeat(filler, 1000) + "\nlast")
			found := c.Page(t.Context(), text, 2, Query{Search: regexp.MustCompile(`日本 needle, in hay","pass`)})
			paged := c.Page(t.Context(), text, 2, Query{Column: len(before) + 1, Limit: 1})
			for _, e := range []Excerpt{found, paged} {
				if want := `日本 needle, in hay","password":"[masked]",`; !strings.Contains(e.Text, want) || strings.Contains(e.Text, "\n") {
					t.Fatalf("%d bytes before the seam: %.400q", shift, e.Text)
				}
			}
		}
	}
}
