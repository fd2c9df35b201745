package excerpt

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"termbridge/internal/text/transcript"
)

// Unstopped, each of these takes minutes, so the test's own limit is the check that they stop.
func TestACostlyRegexStopsWithItsContext(t *testing.T) {
	costly := regexp.MustCompile(`(?m)(.*){1000}[yz]`)
	for _, text := range []string{strings.Repeat(strings.Repeat("a", 60)+"\n", 200_000), strings.Repeat("a", 12<<20)} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		e := Cutter{Room: 100}.Page(ctx, transcript.Of(text), 0, Query{Search: costly})
		cancel()
		if !e.Stopped || e.Next == 0 || e.Text != "" {
			t.Errorf("the search gave %+v", e)
		}
		ctx, cancel = context.WithTimeout(t.Context(), 20*time.Millisecond)
		// To the regex a stopped text seems to end, which must not count as a match.
		matched, next := NewMatcher(regexp.MustCompile(`(.*){1000}\z`)).Find(ctx, transcript.Of(text), 0, int64(len(text)))
		cancel()
		if matched || next != 0 {
			t.Errorf("Find gave %v, %d", matched, next)
		}
	}
}

func TestACostlyRegexIsAnsweredWhereItsLiteralIsRare(t *testing.T) {
	text := transcript.Of(strings.Repeat("12345\n", 200_000) + "xyz\n")
	e := Cutter{Room: 100}.Page(t.Context(), text, 0, Query{Search: regexp.MustCompile(`(?m)(.*){1000}z`)})
	if want := (Excerpt{Text: "200001: xyz"}); e != want {
		t.Fatalf("got %+v", e)
	}
}

func TestMatcherAgreesWithRegexp(t *testing.T) {
	for _, pattern := range []string{`ab`, `(?i)AB`, `a|x`, `(ab)?c`, `(ab){0,2}c`, `(ab)+`, `(?m)^c$`, `x*`, `a(?i:B)`, `\x{FFFD}`, `\bab\b`} {
		re := regexp.MustCompile(pattern)
		quick, slow := NewMatcher(re), NewMatcher(re)
		slow.steps = quickSteps
		for _, text := range []string{"", "ab", "c", "a\nc\n", "x ab", "\xff"} {
			for _, m := range []*Matcher{quick, slow} {
				if got, err := m.Match(t.Context(), []byte(text)); got != re.MatchString(text) || err != nil {
					t.Errorf("%s in %q: got %v, %v", pattern, text, got, err)
				}
			}
		}
	}
}

func TestFindGoesOnFromWhereItGot(t *testing.T) {
	m := NewMatcher(regexp.MustCompile(`(?m)^ready\non`))
	before := strings.Repeat("not ready\non\n", 50_000)
	matched, next := m.Find(t.Context(), transcript.Of(before+"ready\n"), 0, int64(len(before)))
	if matched || next < int64(len(before))-8<<10 {
		t.Fatalf("got %v, %d of %d", matched, next, len(before))
	}
	if matched, _ = m.Find(t.Context(), transcript.Of(before+"ready\non\n"+before), next, 0); !matched {
		t.Fatal("no match")
	}
}
