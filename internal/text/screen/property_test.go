package screen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// dice makes test input from a seed.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 1))} }

func (d dice) size() (cols, rows int) { return 2 + d.IntN(20), 1 + d.IntN(8) }

// stream joins n of the pieces, with a small number in place of each '#'.
func (d dice) stream(n int, pieces []string) string {
	var b strings.Builder
	for range n {
		piece := pieces[d.IntN(len(pieces))]
		for strings.Contains(piece, "#") {
			piece = strings.Replace(piece, "#", fmt.Sprint(d.IntN(8)), 1)
		}
		b.WriteString(piece)
	}
	return b.String()
}

var (
	textPieces = []string{"a", "word#", " ", "     ", "0123456789", "日本", "é", "e\u0301", "👨‍👩‍👧", "❤️", "🇯🇵"}
	allPieces  = slices.Concat(textPieces, textPieces, strings.Split(
		"\r\n,\r\n,\r,\n,\b,\t,\x0e,\x0f,\x18,\xff,\xe6\x97,\u0301,\x1b,\x1b7,\x1b8,\x1bD,\x1bE,\x1bH,\x1bM,\x1bc,\x1b=,\x1b(0,\x1b)0,\x1b(B,"+
			"\x1b[1G\x1b[0K,⠙,\x1b]2;✳#\a,\x1b]0;#,\x1bP$q,\x1b\\,\x1b[", ","),
		prefixed("\x1b[", "#@ #A #B #C #D #E #F #G #;#H H #I #J J #K K #L #M #P #S #T #X #Z #d #g #;#r r s u 6n c !p "+
			"#m 3#m 4#m 38;5;#m 48:2::#:#:#m m 4h 4l 20h 20l ?#h ?#l ?25l ?100#h ?100#l ?2004h ?47h ?47l ?1049h ?1049l >#u <u =#;#u >4;#m"))
)

func prefixed(prefix, words string) []string {
	return strings.Fields(prefix + strings.ReplaceAll(words, " ", " "+prefix))
}

// forSeeds stops at the first seed that fails.
func forSeeds(t *testing.T, n int, check func(d dice)) {
	t.Parallel()
	for seed := range n {
		if check(newDice(seed)); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

// outcome returns all that comes of a stream written in pieces of a given size.
func outcome(t testing.TB, cols, rows int, stream []byte, piece int) string {
	var events, captured strings.Builder
	record := func(b []byte) { fmt.Fprintf(&events, "%q", b) }
	s := New(cols, rows, Hooks{Reply: record, OSC: record})
	s.StartCapture(&captured)
	for p := range slices.Chunk(stream, piece) {
		_, _ = s.Write(p)
	}
	checkInvariants(t, s)
	return fmt.Sprintf("%s\n%q %q\n%q", &events, &captured, s.Live(), s.Snapshot())
}

func checkInvariants(t testing.TB, s *Screen) {
	t.Helper()
	g := s.grid
	if g.x < 0 || g.x > s.cols || g.y < 0 || g.y >= s.rows || len(g.rows) != s.rows {
		t.Errorf("cursor %v in %d rows, on a screen of %dx%d", g.position, len(g.rows), s.cols, s.rows)
	}
	for _, r := range g.rows {
		width := 0
		for _, c := range string(s.clusters.appendPlain(nil, r.cells)) {
			width += RuneWidth(c)
		}
		if width != len(r.cells) || width > s.cols {
			t.Errorf("text of width %d in %d cells of %d columns", width, len(r.cells), s.cols)
		}
	}
	if text := s.Live() + joined(s.Tail(100)) + s.Title(); !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x1b\r") {
		t.Errorf("not plain text: %q", text)
	}
}

func TestAnySplitGivesTheSame(t *testing.T) {
	forSeeds(t, 300, func(d dice) {
		cols, rows := d.size()
		stream := []byte(d.stream(80, append([]string{"\x1b[#b", strings.Repeat("line #\r\n", 12)}, allPieces...)))
		want := outcome(t, cols, rows, stream, len(stream))
		for _, piece := range []int{1, 2 + d.IntN(40)} {
			if got := outcome(t, cols, rows, stream, piece); got != want {
				t.Errorf("%q in pieces of %d: got\n%s\nwant\n%s", stream, piece, got, want)
			}
		}
	})
}

func TestSkippedFloodEqualsDrawnFlood(t *testing.T) {
	pieces := slices.Concat(slices.Repeat([]string{"#\r\n#\r\n\r\n", "line #\r\n", "#\r\n"}, 300), allPieces, []string{"# \r\n", "\x1b[b"})
	forSeeds(t, 150, func(d dice) {
		cols, rows := d.size()
		stream := []byte(d.stream(200, pieces))
		if got, want := outcome(t, cols, rows, stream, 20+d.IntN(200)), outcome(t, cols, rows, stream, 1); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", stream, got, want)
		}
	})
}

func TestSnapshotRoundTrip(t *testing.T) {
	forSeeds(t, 600, func(d dice) {
		cols, rows := d.size()
		stream := d.stream(1+d.IntN(60), allPieces)
		stream = stream[:len(stream)-d.IntN(min(len(stream), 4))]
		s := New(cols, rows, Hooks{})
		feed(s, stream)
		if got, want := looks(join(t, s, "")), looks(s); got != want {
			t.Errorf("%dx%d %q: got\n%s\nwant\n%s", cols, rows, stream, got, want)
		}
	})
}

func TestViewerFollowsAfterASnapshot(t *testing.T) {
	pieces := slices.Concat(textPieces, []string{"\r\n", "\x1b[3#m", "\x1b]2;✳#\a", "\x1b[?1049hvim\r\n\x1b[?1049l\r\n"})
	forSeeds(t, 300, func(d dice) {
		stream := d.stream(60, pieces)
		cut := d.IntN(len(stream))
		cols, rows := d.size()
		s := New(cols, rows, Hooks{})
		feed(s, stream[:cut])
		viewer := join(t, s, "")
		feed(s, stream[cut:])
		feed(viewer, stream[cut:])
		if got, want := looks(viewer)+joined(viewer.Tail(999)), looks(s)+joined(s.Tail(999)); got != want {
			t.Errorf("%dx%d %q then %q: got\n%s\nwant\n%s", cols, rows, stream[:cut], stream[cut:], got, want)
		}
	})
}

func TestRestoreUndoesEverything(t *testing.T) {
	forSeeds(t, 600, func(d dice) {
		cols, rows := d.size()
		stream := d.stream(40, allPieces)
		s := New(cols, rows, Hooks{})
		feed(s, stream)
		feed(s, string(s.Restore()))
		if got, want := settings(s), settings(New(cols, rows, Hooks{})); got != want {
			t.Errorf("%q: got\n%s\nwant\n%s", stream, got, want)
		}
	})
}

func TestPrintedLinesSurviveResizes(t *testing.T) {
	forSeeds(t, 600, func(d dice) {
		var lines []string
		var printed string
		pieces := textPieces
		if d.IntN(2) == 0 {
			pieces = append([]string{"\t", "\t\t"}, pieces...)
		}
		for range d.IntN(20) {
			line := d.stream(d.IntN(12), pieces)
			lines, printed = append(lines, strings.TrimRight(line, " ")), printed+line+"\r\n"
		}
		lines, printed = append(lines, "end"), printed+"end"

		cols, rows := d.size()
		s := render(cols, rows, "earlier\n$ command\n")
		var w strings.Builder
		s.StartCapture(&w)
		for p := range slices.Chunk([]byte(printed), 1+d.IntN(60)) {
			if _, _ = s.Write(p); d.IntN(3) == 0 {
				s.Resize(d.size())
			}
		}
		s.StopCapture()
		if want := strings.Join(lines, "\n"); w.String() != want {
			t.Errorf("captured\n%q, want\n%q", w.String(), want)
		}
		if got, want := joined(s.Tail(99)), "earlier|$ command|"+joined(lines); got != want && !strings.Contains(printed, "\t") {
			t.Errorf("the tail is\n%q, want\n%q", got, want)
		}
		if got, want := looks(join(t, s, "own\n")), looks(s); got != want {
			t.Errorf("a viewer sees\n%s\nwant\n%s", got, want)
		}
	})
}

// exercise writes a stream, resizing or starting a capture at each NUL as the bytes after it say.
func exercise(t testing.TB, cols, rows int, stream string) {
	s := New(cols, rows, Hooks{})
	var w strings.Builder
	for part := range strings.SplitSeq(stream, "\x00") {
		if len(part) > 1 && part[0]%4 == 0 {
			s.StartCapture(&w)
		} else if len(part) > 1 {
			s.Resize(1+int(part[0]%23), 1+int(part[1]%7))
		}
		feed(s, part)
		checkInvariants(t, s)
	}
	s.Highlighted()
	s.Selected()
	if got, want := joined(join(t, s, "").Rows()), joined(s.Rows()); got != want {
		t.Errorf("%dx%d %q: a viewer sees %q, want %q", cols, rows, stream, got, want)
	}
	if s.StopCapture(); !utf8.ValidString(w.String()) {
		t.Errorf("captured invalid text: %q", w.String())
	}
}

func TestResizeAmidAnything(t *testing.T) {
	pieces := append(slices.Repeat([]string{"\x00"}, 10), allPieces...)
	forSeeds(t, 600, func(d dice) {
		cols, rows := d.size()
		exercise(t, cols, rows, d.stream(100, pieces))
	})
}

func FuzzScreen(f *testing.F) {
	for seed := range 20 {
		f.Add(newDice(seed).stream(40, append([]string{"\x00", "\x1b[#b"}, allPieces...)), byte(seed), byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream string, width, height byte) {
		cols, rows := 2+int(width%30), 1+int(height%8)
		exercise(t, cols, rows, stream)
		if got, want := outcome(t, cols, rows, []byte(stream), 1), outcome(t, cols, rows, []byte(stream), len(stream)+1); got != want {
			t.Errorf("byte by byte got\n%s\nwant\n%s", got, want)
		}
	})
}
