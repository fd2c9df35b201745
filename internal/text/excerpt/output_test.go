package excerpt

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"termbridge/internal/text/screen"
	"termbridge/internal/text/transcript"
)

func TestClassify(t *testing.T) {
	for want, lines := range map[severity][]string{
		failure: {
			"main.c:3:5: error: expected ';'", "error[E0308]: mismatched types", "./a.go:3:2: declared and not used: x",
			"a.ts(1,14): error TS2322: Type", "npm ERR! code 1", "npm error missing script", "make: *** [all] Error 2", "  12:3  error  Unexpected var",
			"2031-01-01 10:00:00 ERROR db down", `{"level":"error","msg":"x"}`, "t=1 level=error msg=x", "[12:00] [error] x",
			"Traceback (most recent call last):", "ValueError: no", "java.lang.NullPointerException", "panic: oh", "not ok 3 - adds",
			"a.o: undefined reference to `f'", "Segmentation fault (core dumped)", "sh: 1: tsc: command not found", "Killed",
			"cat: x: No such file or directory", "The build failed.", "fatal: not a git repository", "  ✖ adds", "E   assert 1 == 2",
			"0 passed, 10 failed", "error: 0 is not a size",
			"SEVERE: no servlet", "E0102 11:00:00.1 12 a.go:1] x", `{"level":50,"msg":"x"}`, "t=1 lvl=eror", "11:00Z\terror\tapi\tx", "ERRO[0000] x",
			"11:00 [emerg] 1#1: x", "a.rb:3:in '/': divided by 0 (ZeroDivisionError)", "ActiveRecord::RecordNotFound (no id):", "** (Mix) no app",
			"Completed 500 Internal Server Error", `::1 - - "GET /a HTTP/1.1" 500 -`, "POST /login 502 12 ms", `[GIN] 11:00 | 500 | 1ms | GET "/a"`,
			"11:00 http: panic serving ::1", "bind: address already in use", "[nodemon] app crashed", "[11:00] Found 2 errors.", "web-1 exited with code 1",
		},
		warning: {
			"warning: unused variable", "a.c:1:1: warning: x", "npm warn deprecated a@1", "[WARN] slow", "WARNING in ./a.js",
			"a.py:1: DeprecationWarning: x", "⚠ slow", "a.cs(1,1): warning CS0168: unused",
		},
		mention: {"    a_test.go:7: got 1", "there was an error in it", "Cannot find module 'x'", "WHERE status = 'failed'"},
		ordinary: {
			"", "12345", "   Compiling thiserror v1.0.0", "ok  \tpkg/errors\t0.1s", "CC src/error.c", "gcc -Werror -Wno-error a.c",
			"=== RUN   TestError", "--- PASS: TestFail (0s)", "t.py::test_error PASSED", "test a::error ... ok", "  ✓ throws an error: x",
			"0 errors, 0 warnings", "9 passed; 0 failed;", "no errors", "errors: 0", "ok=3 failed=0 skipped=1", `{"error":null}`,
			"if err != nil {", "console.error(x)", "a.go:12:\treturn", "10:00:01: started", "a.c:1:1: note: here", "ab+FAIL/cd",
			"ℹ fail 0", "● nginx.service - A web server", "GET /a 200 500 ms", `"GET /a HTTP/1.1" 404 500`, "web-1 exited with code 0", `{"level":30,"a":1}`,
		},
	} {
		for _, line := range lines {
			if got, _ := classify([]byte(line)); got != want {
				t.Errorf("%q: got %d, want %d", line, got, want)
			}
		}
	}
}

func progress(from, to int) string {
	var b strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&b, "   Compiling module %d of the shop\n", i)
	}
	return b.String()
}

var (
	gapMark  = regexp.MustCompile(`^\[\.\.\. (\d+) lines omitted: (\d+)-(\d+) \.\.\.\]$`)
	numbered = regexp.MustCompile(`^(\d+):( |$)`)
)

// audit checks that an excerpt accounts for every line of a text, in order and unchanged, and returns its numbered lines.
func audit(t *testing.T, c Cutter, text string) (e Excerpt, kept []string) {
	t.Helper()
	e = c.Output(t.Context(), transcript.Of(text), 0)
	return e, auditExcerpt(t, c, e, text)
}

func auditExcerpt(t *testing.T, c Cutter, e Excerpt, text string) (kept []string) {
	t.Helper()
	if err := c.check(e); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(Trim(text), "\n")
	next, omitted := 1, 0
	for row := range strings.SplitSeq(e.Text, "\n") {
		if mark := gapMark.FindStringSubmatch(row); mark != nil {
			n, _ := strconv.Atoi(mark[1])
			if want := fmt.Sprint(next, next+n-1); mark[2]+" "+mark[3] != want {
				t.Fatalf("%s should name %s", row, want)
			}
			next, omitted = next+n, omitted+n
			continue
		}
		if want := lines[next-1]; row != want {
			if !numbered.MatchString(row) || row != strings.TrimRight(fmt.Sprintf("%d: %s", next, want), " ") {
				t.Fatalf("got %q for line %d, %q", row, next, want)
			}
			kept = append(kept, want)
		}
		next++
	}
	if next-1 != len(lines) || omitted != e.Omitted {
		t.Fatalf("%d of %d lines, %d marked, omitted=%d:\n%s", next-1, len(lines), omitted, e.Omitted, e.Text)
	}
	return kept
}

func TestEndsThatAreOnlyProgressAreShort(t *testing.T) {
	buried := progress(1, 5000) + "error: no price\n" + progress(5001, 9000)
	for text, short := range map[string]bool{buried: true, buried + "1 of 9000 failed\n": false, progress(1, 9000): false} {
		if e, _ := audit(t, Cutter{Room: 19_000}, text); len(e.Text) < 3300 != short {
			t.Errorf("%d characters, ending in %q", len(e.Text), text[len(text)-30:])
		}
	}
}

func TestAroundAMatch(t *testing.T) {
	c, trace := Cutter{Room: 19_000}, "request 7\nthe error is here\n"+strings.Repeat("    at frame (/src/shop/node_modules/a/index.js:1:1)\n", 200)
	for name, text := range map[string]string{
		"at the start":  trace,
		"in the middle": progress(1, 50) + "warning: no price\n" + progress(51, 9000) + trace,
		"at the end":    progress(1, 300) + "request 7\nthe error is here",
	} {
		e := c.Around(t.Context(), transcript.Of(text), 0, NewMatcher(regexp.MustCompile("error")))
		auditExcerpt(t, c, e, text)
		for _, fact := range []string{"request 7", "the error is here", "at frame", "warning: no price"} {
			if len(e.Text) > 3000 || strings.Contains(e.Text, fact) != strings.Contains(text, fact) {
				t.Errorf("%s: want %q in a short text, got %s", name, fact, e.Text)
			}
		}
	}
	line := progress(1, 50) + strings.Repeat("x ", 9000) + "ready" + strings.Repeat(" x", 9000) + "\n" + progress(1, 50)
	if e := c.Around(t.Context(), transcript.Of(line), 0, NewMatcher(regexp.MustCompile("ready"))); !strings.Contains(e.Text, "x ready x") {
		t.Errorf("in a long line: %s", e.Text)
	}
}

// The recordings are of the real programs on a 120x40 pty, each with one fault among some 200 tests
// or files, many of which have "error", "failure" or "warning" in their names.
func TestRecordedFaultsAreKeptFromTheGap(t *testing.T) {
	passing := regexp.MustCompile(`PASS|=== RUN|✓|\.\.\. ok|Checking|Compiling|^/src/shop`)
	for name, facts := range map[string][]string{
		"go-test":     {"shop_test.go:79: total = 41, want 42", "--- FAIL: TestCount/nested"},
		"cargo-build": {"warning: unused variable: `discount`", "--> count_core/src/lib.rs:2:9", "let discount = 3;"},
		"cargo-test":  {"test load::nested ... FAILED", "panicked at src/lib.rs:148", "wrong total", "left: 41", "right: 42"},
		"tsc":         {"src/count/nested.ts:1:14 - error TS2322"},
		"pytest":      {"test_count_nested FAILED", "E       assert 41 == 42", "test_shop.py:312: AssertionError"},
		"jest":        {"FAIL  jest/count.test.js", "✕ handles nested input", "Expected: 42", "Received: 41"},
		"vitest":      {"× vitest/count.test.js > count > handles nested input", "AssertionError: expected 41 to be 42"},
	} {
		t.Run(name, func(t *testing.T) {
			recording, err := os.ReadFile(filepath.Join("testdata", name+".raw"))
			if err != nil {
				t.Fatal(err)
			}
			var rendered strings.Builder
			s := screen.New(120, 40, screen.Hooks{})
			s.StartCapture(&rendered)
			_, _ = s.Write(recording)
			s.StopCapture()
			text := progress(1, 1000) + rendered.String() + progress(1, 1000)

			e, kept := audit(t, Cutter{Room: 19_000}, text)
			for _, fact := range facts {
				if !strings.Contains(strings.Join(kept, "\n"), fact) {
					t.Errorf("%q is missing from:\n%s", fact, strings.Join(kept, "\n"))
				}
			}
			if i := slices.IndexFunc(kept, passing.MatchString); i >= 0 || len(kept) > 30 || e.MoreProblems {
				t.Errorf("kept too much, or says that there is more (%v):\n%s", e.MoreProblems, strings.Join(kept, "\n"))
			}
			if brief, _ := audit(t, Cutter{Room: BriefRoom}, text); !strings.Contains(brief.Text, facts[0]) {
				t.Errorf("%q is missing from:\n%s", facts[0], brief.Text)
			}
		})
	}
}

func TestOneErrorIsFoundAmongManyWarnings(t *testing.T) {
	var alike, distinct strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&alike, "a%d.c:1:1: warning: unused\n", i)
		fmt.Fprintf(&distinct, "warning: %c%c%c is unused\n", 'a'+i%26, 'a'+i/26%26, 'a'+i/676)
	}
	for _, c := range []struct {
		around, fact string
		more         bool
	}{
		{progress(1, 5000), "error: no space left", false},
		{strings.Repeat("1\n", 100_000), "✖ 1", false},
		{alike.String(), "warning: another kind", true},
		{distinct.String(), "error: no space left", true},
		{strings.Repeat("ERROR retry 3\n", 5000), "ERROR gave up", true},
	} {
		for _, room := range []int{BriefRoom, 19_000} {
			e, kept := audit(t, Cutter{Room: room}, c.around+c.fact+"\n"+c.around)
			if !slices.Contains(kept, c.fact) || e.MoreProblems != c.more || !c.more && len(kept) > 1 {
				t.Errorf("%q in a room of %d: more=%v, kept %q", c.fact, room, e.MoreProblems, kept)
			}
		}
	}
}

func TestOutputAccountsForEveryLine(t *testing.T) {
	kinds := []string{"", "plain 日本 #", "plain #", "plain #", "#", "  at frame #", "\tdetail", "# | code", "error: e#:", "warning: 🙂#", "an error #"}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for range random.IntN(2000) {
			kind := kinds[random.IntN(4+int(seed%8))]
			fmt.Fprintln(&text, strings.ReplaceAll(kind, "#", strconv.Itoa(random.IntN(1000))))
		}
		audit(t, Cutter{Room: 1000 + random.IntN(9000)}, text.String()+"end\n")
	}
}

func TestKeptLinesAreMaskedAndBounded(t *testing.T) {
	secret := "AKIA" + "Q7RZ3M5XW2LK9TPB"
	long := strings.Repeat("x ", 5000) + "error: bad key " + secret + strings.Repeat(" y", 5000)
	e := Cutter{Room: BriefRoom}.Output(t.Context(), transcript.Of(progress(1, 500)+long+"\n"+progress(1, 500)), 0)
	if !regexp.MustCompile(`\n501: ….*error: bad key .*…\n`).MatchString(e.Text) || strings.Contains(e.Text, secret) || e.Masked != 1 {
		t.Fatalf("got %+v", e)
	}
}

func TestJSONEscapesCountAgainstTheRoom(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("\"\"\t\\\n", 300), strings.Repeat("\"", 1500), strings.Repeat("\u2028\x01\n", 5000),
		strings.Repeat("\"\n", 5000) + strings.Repeat("error: \"\"\"\"\"\"\"\"\n", 500) + strings.Repeat("\"\n", 5000),
	} {
		e := Cutter{Room: 2000, JSON: true}.Output(t.Context(), transcript.Of(text), 0)
		encoded, err := json.Marshal(e.Text)
		if n := Length(string(encoded)) - len(`""`); err != nil || n > 2000 || n < 1000 || e.Omitted == 0 {
			t.Errorf("%.20q became %d characters, omitted=%d (%v)", text, n, e.Omitted, err)
		}
	}
}

func TestTail(t *testing.T) {
	for _, c := range []struct {
		text string
		from int64
		n    int
		want Excerpt
	}{
		{"a\nb\nc\n", 0, 2, Excerpt{Text: "b\nc", Omitted: 1, Next: 1}},
		{"a\nb\nc", 0, 1, Excerpt{Text: "c", Omitted: 2, Next: 1}},
		{"a\nb\nc\n", 0, 0, Excerpt{Omitted: 3, Next: 1}},
		{"a\nb\nc", 2, 0, Excerpt{Omitted: 2, Next: 2}},
		{"a\nb\nc\n", 0, 3, Excerpt{Text: "a\nb\nc"}},
		{"a\nb\nc\n", 4, 9, Excerpt{Text: "c"}},
		{"", 0, 0, Excerpt{}},
		{strings.Repeat("y\n", 100_000) + "z\n", 0, 1, Excerpt{Text: "z", Omitted: 100_000, Next: 1}},
	} {
		if got := (Cutter{Room: 100}).Tail(t.Context(), transcript.Of(c.text), c.from, c.n); got != c.want {
			t.Errorf("the last %d of %.20q from %d: got %+v, want %+v", c.n, c.text, c.from, got, c.want)
		}
	}
}

func TestTrimLeavesAPatchWhole(t *testing.T) {
	for text, want := range map[string]string{
		"a\nb\n\n": "a\nb", "Name: ": "Name:", "  Name: ": "  Name:", "a\t\n": "a\t", "-a\n \n": "-a\n ", "+a  \n": "+a  ",
	} {
		if got := Trim(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func BenchmarkOutput(b *testing.B) {
	for name, line := range map[string]string{"numbers": "1234567\n", "words": progress(1, 1), "errors": "error: it broke at 7\n"} {
		text := strings.Repeat(line, 8<<20/len(line))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Cutter{Room: 19_000}.Output(b.Context(), transcript.Of(text), 0)
			}
		})
	}
}
