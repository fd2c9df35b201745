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
		{"lines", prompt, "a  \n\n\n  b\n", "a\n\n\n  b\n"},
		{"no final newline", prompt, "abc", "abc"},
		{"question", prompt, "Name: ", "Name: "},
		{"question moved past", prompt, "Name:\x1b[2C", "Name:  "},
		{"question at a wrap", prompt, "Your name   ", "Your name   "},
		{"spaces at a wrap", prompt, "01234567" + strings.Repeat(" ", 24) + "x\n", "01234567" + strings.Repeat(" ", 24) + "x\n"},
		{"trailing spaces past a wrap", prompt, "a" + strings.Repeat(" ", 90) + "\nb", "a\nb"},
		{"exactly one row", prompt, "0123456789\nx\n", "0123456789\nx\n"},
		{"wide at the margin", prompt, "012345678日本\n", "012345678日本\n"},
		{"emoji", prompt, "1234567👨‍👩‍👧❤️1️⃣👍🏽\n", "1234567👨‍👩‍👧❤️1️⃣👍🏽\n"},
		{"tab", prompt, "a\tb\n\tc\n", "a       b\n        c\n"},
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
		{"earlier text below", "$ x\n0123456789menu\nmenu\x1b[2H", "a\n\tb\n", "a\n        b\n"},
		{"writing above the start", prompt, "a\x1b7\x1b[Hup\x1b8\n", "up\na\n"},
		{"clear", prompt, "a\n" + clear + "b\n", "a\nb\n"},
		{"clear alone", prompt, clear, ""},
		{"clear mid-line", prompt, "a" + clear + clear + "b\n\nc", "a\nb\n\nc"},
		{"clear by erasing below", prompt, "a\n\x1b[H\x1b[Jb\n", "a\nb\n"},
		{"clear without going home", prompt, "\x1b[2Jb\n", "b\n"},
		{"reset", prompt, "a\n\x1bcb\n", "a\nb\n"},
		{"alternate screen", prompt, "a\n\x1b[?1049h1\n2\n3\n4\n5\n\x1b[2J\x1b[?1049lb\n", "a\nb\n"},
		{"still on the alternate screen", prompt, "a\n\x1b[?1049h\x1b[Hvim", "a\n"},
		{"status row", prompt, "\n\x1b7\x1b[1;4r\x1b8\x1b[A\x1b7\x1b[5H9%\x1b81\n2\n3\n4\n5\n6\n\x1b7\x1b[r\x1b8\x1b[J", "1\n2\n3\n4\n5\n6\n"},
		{"fixed header", prompt, "\x1b[4;5r\x1b[4H1\n2\n3\n4\n", "1\n2\n3\n4\n"},
		{"after garbage", "\x1b(0\x1b[4h\x1b[?7l\x1b[3g\x1b[2;3r\x1b[?6;1049h", "q\tr0123456789\n", "q       r0123456789\n"},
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
