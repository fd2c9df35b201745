package screen

import (
	"slices"
	"strings"
	"testing"
)

func feed(s *Screen, stream string) { _, _ = s.Write([]byte(stream)) }

// cooked turns newlines into what a tty sends for them.
func cooked(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func render(cols, rows int, stream string) *Screen {
	s := New(cols, rows, Hooks{})
	s.redrawnStream = false
	feed(s, cooked(stream))
	return s
}

func joined(rows []string) string { return strings.Join(rows, "|") }

func TestRendering(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, stream, rows string
		y, x               int
	}{
		{"text", "ab\n\ncd  ", "ab||cd", 2, 4},
		{"wrap", "0123456789ab", "0123456789|ab", 1, 2},
		{"full row then newline", "0123456789\nx", "0123456789|x", 1, 1},
		{"erase after a full row keeps it", "0123456789\x1b[Kx", "0123456789|x", 1, 1},
		{"no wrap", "\x1b[?7l0123456789abc", "012345678c", 0, 9},
		{"scroll", "1\n2\n3\n4\n5", "2|3|4|5", 3, 1},
		{"backspace across a wrap", "0123456789a\b \b\b \b", "012345678", 0, 9},
		{"tab", "a\tb\tc", "a       bc", 0, 9},
		{"tab over text", "abcdef\r\tx", "abcdef  x", 0, 9},
		{"tab stops", "\x1b[3g\x1b[4G\x1bH\r\ta\x1b[Zb", "   b", 0, 4},
		{"wide at the margin", "012345678日", "012345678|日", 1, 2},
		{"left half of a wide overwritten", "日本\rx", "x 本", 0, 1},
		{"right half of a wide overwritten", "日本\x1b[2Gx", " x本", 0, 2},
		{"wide pushed off the margin", "01234567日\r\x1b[@", " 01234567", 0, 0},
		{"half of a wide deleted", "日本\r\x1b[P", " 本", 0, 0},
		{"combining", "e\u0301x", "e\u0301x", 0, 2},
		{"combining at the margin", "012345678e\u0301", "012345678e\u0301", 0, 9},
		{"flag", "🇯🇵", "🇯🇵", 0, 2},
		{"decomposed Hangul", "\u1112\u1161\u11ab", "\u1112\u1161\u11ab", 0, 2},
		{"invalid UTF-8", "a\xffb\xe6\x97c", "a\ufffdb\ufffd\ufffdc", 0, 6},
		{"C1 controls", "a\u009b1mb", "a1mb", 0, 4},
		{"insert characters", "abcd\x1b[3D\x1b[2@x", "ax bcd", 0, 2},
		{"delete characters", "abcd\x1b[3D\x1b[2P", "ad", 0, 1},
		{"erase characters", "abcd\x1b[3D\x1b[2X", "a  d", 0, 1},
		{"insert mode", "abc\r\x1b[4hxy\x1b[4lz", "xyzbc", 0, 3},
		{"erase left", "abcd\x1b[2D\x1b[1K", "   d", 0, 2},
		{"erase above", "ab\ncd\nef\x1b[2;1H\x1b[1J", "| d|ef", 1, 0},
		{"erase below", "ab\ncd\nef\x1b[2;2H\x1b[J", "ab|c", 1, 1},
		{"insert lines", "1\n2\n3\n4\x1b[2H\x1b[2L", "1|||2", 1, 0},
		{"delete lines", "1\n2\n3\n4\x1b[2H\x1b[2M", "1|4", 1, 0},
		{"region", "1\n2\n3\n4\x1b[2;3r\x1b[3H\nx", "1|3|x|4", 2, 1},
		{"reverse index", "1\n2\n3\n4\x1b[H\x1bMx", "x|1|2|3", 0, 1},
		{"scroll up and down", "1\n2\n3\x1b[2S\x1b[T", "|3", 2, 1},
		{"origin", "\x1b[2;3r\x1b[?6ha\x1b[9;2Hb", "|a| b", 2, 2},
		{"repeat", "a\x1b[3b日\x1b[b", "aaaa日日", 0, 8},
		{"line drawing", "\x1b(0lqk\x1b(Bq\x1b)0\x0ex\x0fx", "┌─┐q│x", 0, 6},
		{"saved cursor", "a\x1b7\n\nb\x1b8c", "ac||b", 0, 2},
		{"alternate screen", "a\x1b[?1049h\x1b[2Hb", "|b", 1, 1},
		{"back from the alternate screen", "a\x1b[?1049h\x1b[2Hb\x1b[?1049lc", "ac", 0, 2},
		{"reset", "a\x1b[2;3r\x1b(0\x1b[?1049h\x1bcq", "q", 0, 1},
		{"huge parameters", "\x1b[99999999999999999999;99999999999999999999Hx", "|||         x", 3, 9},
		{"overlong sequence", "\x1b[" + strings.Repeat("0", 500) + "2Cx", "x", 0, 1},
		{"cancelled sequence", "\x1b[2\x18C", "C", 0, 1},
		{"control inside a sequence", "ab\x1b[\r1Cx", "ax", 0, 2},
		{"strings", "\x1bPq#0\x1b\\a\x1b_G\a1\x1b\\b\x1b]0;✳ c\ad", "abd", 0, 3},
	} {
		s := render(10, 4, c.stream)
		y, x := s.Cursor()
		if got := joined(s.Rows()); got != c.rows || y != c.y || x != c.x {
			t.Errorf("%s: got %q at %d,%d, want %q at %d,%d", c.name, got, y, x, c.rows, c.y, c.x)
		}
	}
}

func TestTail(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, stream string
		n            int
		want         string
	}{
		{"empty", "", 5, ""},
		{"none wanted", "a", 0, ""},
		{"history and screen", "1\n\x1b[31mm2\x1b[m\n3\n4\n5\n", 4, "m2|3|4|5"},
		{"a line from history to screen", "a\n0123456789          0123456789x  ", 9, "a|0123456789          0123456789x"},
		{"blank history at the end", "a\nb" + strings.Repeat("\n", 3000), 1, "b"},
		{"clear", "1\n2\n3\n4\n\x1b[H\x1b[2J\x1b[3Jx", 9, "x"},
		{"clear ends a wrapped line", strings.Repeat("a", 35) + "\x1b[H\x1b[2Jx", 9, "aaaaaaaaaa|x"},
		{"the alternate screen makes no history", "1\n2\n3\n4\x1b[?1049h\x1b[Ha\nb\nc\nd", 9, "1|b|c|d"},
	} {
		if got := joined(render(10, 3, c.stream).Tail(c.n)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestHighlighted(t *testing.T) {
	t.Parallel()
	const blue, red, plain = "\x1b[44m", "\x1b[41m", "\x1b[m"
	for _, c := range []struct {
		name, stream string
		want         []int
	}{
		{"plain", "a\nb\nc", nil},
		{"coloured text", "a\n\x1b[1;36mb\x1b[m\nc", nil},
		{"reverse video", "a\n> \x1b[7mb\x1b[27m\nc", []int{1}},
		{"a drawn cursor", "a\nb\x1b[7m \x1b[m", nil},
		{"background", "a\nb\n\x1b[48;2;1;2;3mc" + plain, []int{2}},
		{"on a coloured screen", blue + "\x1b[2Ja\n" + red + "b" + blue + "\nc", []int{1}},
		{"in a dialog", "1\n2\n3\n4\n5\n" + blue + "a\nb " + red + "c" + blue + "\nd\ne" + plain, []int{6}},
	} {
		if got := render(10, 12, c.stream).Highlighted(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestReplies(t *testing.T) {
	t.Parallel()
	for query, want := range map[string]string{
		"\x1b[5n":                  "\x1b[0n",
		"\r\nab\x1b[6n":            "\x1b[2;3R",
		"0123456789\x1b[?6n":       "\x1b[?1;10R",
		"\x1b[2;3r\x1b[?6h\x1b[6n": "\x1b[1;1R",
		"\x1b[c":                   "\x1b[?62;22c",
		"\x1b[>c":                  "\x1b[>1;10;0c",
		"\x1b[>q":                  "\x1bP>|termbridge\x1b\\",
		"\x1b[18t":                 "\x1b[8;4;10t",
		"\x1b[4$p":                 "\x1b[4;2$y",
		"\x1b[?2004h\x1b[?2004$p":  "\x1b[?2004;1$y",
		"\x1b[?1049$p":             "\x1b[?1049;2$y",
		"\x1b[?4242$p":             "\x1b[?4242;0$y",
		"\x1bP$qm\x1b\\":           "\x1bP0$r\x1b\\",
		"\x1bP+q544e\x1b\\":        "\x1bP0+r\x1b\\",
		"\x1b]11;?\a":              "\x1b]11;rgb:0000/0000/0000\a",
		"\x1b]10;?\x1b\\":          "\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
		"\x1b[?u":                  "",
		"\x1b]2;rm x\a\x1b[21t":    "", // a title report would let output type a command
		"\x1b]52;c;?\a":            "",
	} {
		var got string
		s := New(10, 4, Hooks{Reply: func(b []byte) { got += string(b) }})
		feed(s, query)
		// A tty may echo the answer, which must not be taken for another query.
		if feed(s, got); got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestQueryInBinaryOutputGetsNoReply(t *testing.T) {
	t.Parallel()
	replies := 0
	s := New(80, 24, Hooks{Reply: func([]byte) { replies++ }})
	if feed(s, string(randomBytes(1, 1000))+"\x1b[c"); replies != 0 {
		t.Error("a query amid random bytes was answered")
	}
	if feed(s, string(randomBytes(2, 1000))+"\x1b]133;A\a\x1b[6n"); replies != 1 {
		t.Error("the next prompt's query was not answered")
	}
	if feed(s, strings.Repeat("caf\xe9\a\r\n", 100)+"\x1b[6n"); replies != 2 {
		t.Error("a query after Latin-1 text was not answered")
	}
}

func TestOSC(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, stream, want string }{
		{"both terminators", "\x1b]133;A\a\x1b]133;B\x1b\\", "133;A|133;B"},
		{"0x9C in a character", "\x1b]0;✳ Ü\a", "0;✳ Ü"},
		{"cut between characters", "\x1b]7;x" + strings.Repeat("é", maxString) + "\a", "7;x" + strings.Repeat("é", maxString/2-2)},
		{"after an open OSC", "\x1b]0;junk\x1b]133;D\a", "133;D"},
		{"after an open DCS", "\x1bPjunk\a\x1b]133;D\a", "133;D"},
		{"after an open APC and ESC", "\x1b_junk\x1b\x1b]133;D\a", "133;D"},
		{"after half a character", "\xe6\x97\x1b]133;D\a", "133;D"},
	} {
		var got []string
		s := New(10, 4, Hooks{OSC: func(p []byte) { got = append(got, string(p)) }})
		if feed(s, c.stream); joined(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, joined(got), c.want)
		}
	}
}

func TestTitle(t *testing.T) {
	t.Parallel()
	if got := render(10, 4, "\x1b]2;✳ a\u009b\x01\xff\a").Title(); got != "✳ a\ufffd" {
		t.Errorf("got %q", got)
	}
}

func TestFlags(t *testing.T) {
	t.Parallel()
	type flags struct{ alternate, appCursor, repainted bool }
	for stream, want := range map[string]flags{
		"a\r\x1b[K\x1b[A\x1b[J": {},
		"\x1b7\x1b[1;3r\x1b8":   {},
		"\x1b[?25l\x1b[H":       {repainted: true},
		"\x1b[?1;1049h":         {alternate: true, appCursor: true},
		"\x1b[?1h\x1b[!p":       {},

		"\x1b[?1049h\x1b[H\x1b[2J\x1b[?1049l": {},
	} {
		s := render(10, 4, stream)
		if got := (flags{s.Alternate(), s.AppCursor(), s.Repainted()}); got != want {
			t.Errorf("%q: got %+v, want %+v", stream, got, want)
		}
		if s.ResetRepainted(); s.Repainted() {
			t.Errorf("%q: still repainted after the reset", stream)
		}
	}
}

func TestResize(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, before string
		cols, rows   int
		after, want  string
	}{
		{"wider", "0123456789abc\nd", 20, 4, "x", "0123456789abc|dx"},
		{"narrower", "012345\n$ ", 4, 4, "x", "0123|45|$ x"},
		{"cursor at the new margin", "0123", 4, 4, "x", "0123|x"},
		{"cursor inside a line", "0123456789ab\x1b[A", 20, 4, "x", "01x3456789ab"},
		{"between CR and LF", "012345\r", 4, 4, "\nx", "0123|45|x"},
		{"wide characters", "012345678日本", 12, 4, "", "012345678日|本"},
		{"shorter drops blank rows first", "a\nb", 10, 2, "x", "a|bx"},
		{"shorter scrolls", "a\nb\nc\nd", 10, 2, "x", "c|dx"},
		{"the alternate screen is cropped", "\x1b[?1049h0123456789ab", 4, 4, "", "0123|ab"},
		{"under the alternate screen", "012345\n\x1b[?1049h", 4, 4, "\x1b[?1049lx", "0123|45|x"},
	} {
		s := render(10, 4, c.before)
		s.Resize(c.cols, c.rows)
		if feed(s, c.after); joined(s.Rows()) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, joined(s.Rows()), c.want)
		}
	}
}

func TestSizesAreClamped(t *testing.T) {
	t.Parallel()
	s := New(1, 1, Hooks{})
	for given, want := range map[[2]int][2]int{{0, -1}: {80, 24}, {1, 1}: {2, 1}, {65535, 65535}: {1000, 500}} {
		s.Resize(given[0], given[1])
		if cols, rows := s.Size(); [2]int{cols, rows} != want {
			t.Errorf("%v: got %dx%d, want %v", given, cols, rows, want)
		}
	}
}
