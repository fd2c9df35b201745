package screen

import (
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestCapture(t *testing.T) {
	t.Parallel()
	const prompt, clear = "old 1\nold 2\n$ command\n", "\x1b[H\x1b[2J\x1b[3J"
	for _, c := range []struct{ name, before, output, want string }{
		{"nothing", prompt, "", ""},
		{"lines", prompt, "a  \n \n\n  b\n", "a\n\n\n  b\n"},
		{"diff", prompt, "x \n@@ -1 +1 @@\n \n-a         \n+\x1b[41m \x1b[K\x1b[m\n \t \ny \n- z \n", "x\n@@ -1 +1 @@\n \n-a         \n+ \n \t \ny\n- z\n"},
		{"no final newline", prompt, "abc", "abc"},
		{"question", prompt, "Name: ", "Name: "},
		{"question moved past", prompt, "Name:\x1b[2C", "Name:  "},
		{"question at a wrap", prompt, "Your name   ", "Your name   "},
		{"spaces at a wrap", prompt, "01234567" + strings.Repeat(" ", 24) + "x\n", "01234567" + strings.Repeat(" ", 24) + "x\n"},
		{"trailing spaces past a wrap", prompt, "a" + strings.Repeat(" ", 90) + "\nb", "a\nb"},
		{"padding of a redrawn row", prompt, "@@ -\n-working\r-ok     \n", "@@ -\n-ok\n"},
		{"erased in colour", prompt, "\x1b[41ma\x1b[K\x1b[m\n", "a\n"},
		{"exactly one row", prompt, "0123456789\nx\n", "0123456789\nx\n"},
		{"wide at the margin", prompt, "012345678日本\n", "012345678日本\n"},
		{"emoji", prompt, "1234567👨‍👩‍👧❤️1️⃣👍🏽\n", "1234567👨‍👩‍👧❤️1️⃣👍🏽\n"},
		{"tab", prompt, "a\tb\n\tc\n", "a\tb\n\tc\n"},
		{"tabs at the margin", prompt, "a\t\t\t\tbc\td\n0123456789\t\tx\n", "a\t\t\t\tbc\td\n0123456789\t\tx\n"},
		{"trailing tabs", prompt, "a\t\n\t\n012345678\t\nb\t", "a\t\n\t\n012345678\t\nb\t"},
		{"spaces around a tab", prompt, " \t \t\n", " \t \t\n"},
		{"tab redrawn", prompt, "a\t1\ra\t2\n", "a\t2\n"},
		{"tab printed over", prompt, "a\tb\rxyz\n", "xyz     b\n"},
		{"tab that only moves", prompt, "abcd\r\tx\n", "abcd    x\n"},
		{"colours", prompt, "\x1b[1;41mred\x1b[K\x1b[m x\n", "red x\n"},
		{"progress", prompt, "10%\r55%\r100%\n", "100%\n"},
		{"progress under way", prompt, "10%\r55%\r", "55%"},
		{"redraw", prompt, "a: wait\nb: wait\n\x1b[2Aa: done\n\x1b[1B", "a: done\nb: wait\n"},
		{"text below the cursor", prompt, "a\nb\nc\x1b[2A", "a\nb\nc"},
		{"redraw of a wrapped line", prompt, "0123456789ab\r\x1b[Ashort\x1b[K\nx\x1b[K\n", "short\nx\n"},
		{"end of a wrapped line erased", prompt, "0123456789ab\r\x1b[Kdone\n", "0123456789\ndone\n"},
		{"redraw from the top row", "", "a\nb\n\x1b[2A\x1b[Jc\n", "c\n"},
		{"start behind text", "$ command ", "out\n", "out\n"},
		{"start behind a gap", "$\x1b[3C", "out\n", "out\n"},
		{"overwriting earlier text", "$ command", "\rab\n", "ab\n"},
		{"earlier text below", "$ x\n0123456789menu\nmenu\x1b[2H", "a\n\tb\n", "a\n\tb\n"},
		{"writing above the start", prompt, "a\x1b7\x1b[Hup\x1b8\n", "up\na\n"},
		{"lines above the start", "1\n2\n3\n4\n", "\x1b[4Aa\n\nb\n", "a\n\nb\n"},
		{"over a wrapped command", "$ 0123456789\n", "\x1b[2Aa\nb\n", "a\nb\n"},
		{"unended sequence", prompt, "a\x1b[3\nnext\n", "a\nnext\n"},
		{"unended title", prompt, "a\n\x1b]0;b\nc\n\x1b[md\n", "a\nb\nc\nd\n"},
		{"unended title alone", prompt, "a\n\x1b]0;title\x1b[m", "a\n"},
		{"unended string before a flood", prompt, "\x1bP" + strings.Repeat("é日\n", 3000), strings.Repeat("é日\n", 3000)},
		{"title of two lines", prompt, "\x1b]0;a\nb\ac\n", "c\n"},
		{"image", prompt, "\x1b]1337;File=:" + strings.Repeat("QUJD\n", 3000) + "\aa\n", "a\n"},
		{"clear", prompt, "a\n" + clear + "b\n", "a\nb\n"},
		{"clear alone", prompt, clear, ""},
		{"clear mid-line", prompt, "a" + clear + clear + "b\n\nc", "a\nb\n\nc"},
		{"clear by erasing below", prompt, "a\n\x1b[H\x1b[Jb\n", "a\nb\n"},
		{"clear without going home", prompt, "\x1b[2Jb\n", "b\n"},
		{"reset", prompt, "a\n\x1bcb\n", "a\nb\n"},
		{"alternate screen", prompt, "a\n\x1b[?1049h1\n2\n3\n4\n5\n\x1b[2J\x1b[?1049lb\n", "a\nb\n"},
		{"status row", prompt, "\n\x1b7\x1b[1;4r\x1b8\x1b[A\x1b7\x1b[5H9%\x1b81\n2\n3\n4\n5\n6\n\x1b7\x1b[r\x1b8\x1b[J", "1\n2\n3\n4\n5\n6\n"},
		{"fixed header", prompt, "\x1b[4;5r\x1b[4H1\n2\n3\n4\n", "1\n2\n3\n4\n"},
		{"after garbage", "\x1b(0\x1b[4h\x1b[?7l\x1b[3g\x1b[2;3r\x1b[?6;1049h", "q\tr0123456789\n", "q\tr0123456789\n"},
	} {
		s := render(10, 5, c.before)
		var w strings.Builder
		s.StartCapture(&w)
		feed(s, cooked(c.output))
		if got := w.String() + s.Live(); got != c.want {
			t.Errorf("%s: while live got %q, want %q", c.name, got, c.want)
		}
		s.StopCapture()
		feed(s, cooked(prompt+prompt+prompt))
		if s.StopCapture(); w.String() != c.want || s.Live() != "" {
			t.Errorf("%s: at the end got %q and live %q, want %q", c.name, w.String(), s.Live(), c.want)
		}
	}
}

func TestCaptureAtItsEnd(t *testing.T) {
	t.Parallel()
	const alternate, erase = "\x1b[?1049h\x1b[H", "\x1b[1G\x1b[0K"
	many := string(numbered("%d\n", 20_000))
	for _, c := range []struct{ name, output, want string }{
		{"dies on the alternate screen", "a\n" + alternate + "panic\n", "a\npanic\n"},
		{"dies there with nothing to say", "a\n" + alternate, "a\n"},
		{"dies there with a long trace", alternate + "1\n2\n3\n4\n5\n\x1b[H\x1b[2Jpanic\n\tb\nc\nd\ne\nf\n", "panic\n\tb\nc\nd\ne\nf\n"},
		{"floods it", "a\n" + alternate + many, "a\n" + strings.ReplaceAll(many, "\r", "")},
		{"dies in a string", "a\n\x1b]0;b\nc\n", "a\nb\nc\n"},

		{"npm 11", "> r\n\nRESULT⠙" + erase, "> r\n\nRESULT"},
		{"npm 11, two scripts", "ONE⠙" + erase + "\n> t\n⠙" + erase + "TWO⠙" + erase, "ONE\n> t\nTWO"},
		{"npm 11, then another command", "a⠙" + erase + "b⠙" + erase + "c\n", "abc\n"},
		{"npm 11, a wrapped line", "0123456789abc⠙" + erase, "0123456789abc"},
		{"npm 11, a full row", "0123456789⠙" + erase, "0123456789\n"},
		{"npm 11, after a space", "a: ⠙" + erase, "a: "},
		{"npm 11, a script's own progress", "1%\r99%⠙" + erase, "99%"},
		{"npm 11 without Unicode", "\\" + erase + "RESULT\\" + erase, "RESULT"},
		{"npm 10", erase + "⠙" + erase + "RESULT" + erase + "⠙" + erase + "⠹" + erase + "next\n", "RESULTnext\n"},
		{"npm 10, a quick script", "0123456789abc" + erase, "0123456789abc"},
		{"npm 10, two quick scripts", "ONE" + erase + "\nTWO" + erase, "ONE\nTWO"},
		{"npm install", "⠙" + erase + "⠹" + erase + "added 1\n⠸" + erase, "added 1\n"},
		{"a progress bar", "1%" + erase + "2%" + erase + "3%" + erase, ""},
		{"a message replaced", "wait" + erase + "done\n", "done\n"},
		{"a spinner before its text", "⠙ wait" + erase, ""},
		{"a spinner after its text", "wait ⠙" + erase + "wait ⠹" + erase + "done\n", "done\n"},
		{"erased in the usual way", "wait\r\x1b[K", ""},
	} {
		var w strings.Builder
		s := marked(10, 4, &w)
		feed(s, cooked("old\n$ command\n"+startMark+c.output+endMark))
		if w.String() != c.want {
			t.Errorf("%s: got %.200q, want %.200q", c.name, w.String(), c.want)
		}
		w.Reset()
		feed(s, cooked("$ next\n"+startMark+"a\tb\n\nc\n"+endMark))
		if want := "a\tb\n\nc\n"; w.String() != want {
			t.Errorf("%s: the next command got %q, want %q", c.name, w.String(), want)
		}
	}
}

func TestRepainted(t *testing.T) {
	t.Parallel()
	const clear = "\x1b[H\x1b[2J\x1b[3J"
	for _, c := range []struct {
		name, output string
		want         bool
	}{
		{"clear; sqlite3", clear + "SQLite\nsql> ", false},
		{"clear, the other way round", "\x1b[2J\x1b[Hsql> ", false},
		{"clear by erasing below", "\x1b[H\x1b[Jsql> ", false},
		{"clear; a server", clear + "ready\n", false},
		{"Ctrl-L in a REPL", clear + "> 1\n1\n> " + clear + "> ", false},
		{"top", "\x1b[?25l" + clear + "top\n1 init\n", true},
		{"second frame", clear + "1\n\x1b[H2\n", true},
		{"drawn by address", clear + "\x1b[3;2Hmenu", true},
		{"cleared for each frame", clear + "1\n" + clear + "2\n", true},
		{"a status row", "a\n\x1b7\x1b[4H9%\x1b8", false},
		{"a spinner", "\x1b[?25lwait", false},
	} {
		if got := render(10, 4, "$ command\n"+c.output).Repainted(); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestAPseudoconsolesSpacesAreDropped(t *testing.T) {
	t.Parallel()
	var w strings.Builder
	s := marked(10, 2, &w)
	s.redrawnStream = true
	feed(s, cooked(startMark+"@@ -\n+a   \n+b        c \n\n\n"+endMark))
	if want := "@@ -\n+a\n+b        c\n\n\n"; w.String() != want {
		t.Errorf("got %q, want %q", w.String(), want)
	}
}

// marked returns a screen that captures into w between OSC "start" and OSC "end".
func marked(cols, rows int, w io.Writer) *Screen {
	var s *Screen
	s = New(cols, rows, Hooks{OSC: func(payload []byte) {
		switch string(payload) {
		case "start":
			s.StartCapture(w)
		case "end":
			s.StopCapture()
		}
	}})
	s.redrawnStream = false
	return s
}

const startMark, endMark = "\x1b]start\a", "\x1b]end\a"

func TestCaptureFromTheHook(t *testing.T) {
	t.Parallel()
	var w strings.Builder
	feed(marked(10, 2, &w), cooked("$ a\n"+startMark+"1\n2\n3\n"+endMark+"$ b\n"+startMark+"4"+endMark+"$ "))
	if w.String() != "1\n2\n3\n4" {
		t.Errorf("got %q", w.String())
	}
}

func TestCommandAfterRandomBytes(t *testing.T) {
	t.Parallel()
	want := strings.Repeat("lower case\n"+strings.Repeat("x", 200)+"\n", 30)
	for seed := range byte(60) {
		var w strings.Builder
		s := marked(80, 24, &w)
		feed(s, startMark+string(randomBytes(seed, 1000*int(seed)))+endMark)
		w.Reset()
		feed(s, cooked("$ next\n"+startMark+want+endMark))
		if w.String() != want {
			t.Fatalf("seed %d: got %q", seed, w.String())
		}
	}
}

func TestHistoryKeepsTenThousandRows(t *testing.T) {
	t.Parallel()
	const printed = 25_500
	tail := render(80, 24, string(numbered("%d\n", printed))).Tail(printed)
	if len(tail) < 10_000 || len(tail) > 11_024 {
		t.Fatalf("kept %d lines", len(tail))
	}
	for i, line := range tail {
		if want := strconv.Itoa(printed - len(tail) + i + 1); line != want {
			t.Fatalf("line %d is %q, want %q", i, line, want)
		}
	}
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Not parallel: it measures the heap.
func TestMemoryIsFlat(t *testing.T) {
	const flood, limit = 5 << 20, 4 << 20
	for _, c := range []struct{ name, start, repeated string }{
		{"one line", "", "x"},
		{"spaces", "", " "},
		{"open OSC", "\x1b]0;", "x"},
		{"open DCS", "\x1bP", "x"},
		{"open CSI", "\x1b[", "1;"},
		{"clusters", "", "e\u0301"},
		{"one cluster", "e", "\u0301"},
		{"colours", "", "\x1b[38;2;1;2;3mx\x1b[48;2;4;5;6;39my"},
	} {
		block := []byte(strings.Repeat(c.repeated, ptyRead))
		before := heapInUse()
		s := render(400, 24, c.start)
		s.StartCapture(io.Discard)
		for range flood / len(block) {
			_, _ = s.Write(block)
		}
		if grown := heapInUse() - before + int64(len(s.Live())); grown > limit {
			t.Errorf("%s: holds %d bytes", c.name, grown)
		}
	}
}

// Not parallel: it counts allocations.
func TestFloodDoesNotAllocate(t *testing.T) {
	s := New(120, 40, Hooks{})
	s.StartCapture(io.Discard)
	flood := numbered("%06d \x1b[1mé\x1b[m\r\nplain\r\n", 12_000)
	if n := testing.AllocsPerRun(2, func() { _, _ = s.Write(flood) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
