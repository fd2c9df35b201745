package screen

import (
	"fmt"
	"strings"
	"testing"
)

// looks describes what a viewer can tell about s, now or from later output.
func looks(s *Screen) string {
	var b []byte
	for _, g := range []*grid{&s.primary, &s.alternate} {
		for y := range g.rows {
			r := row{cells: append([]cell(nil), g.row(y).cells...)}
			r.extend(s.cols)
			b = fmt.Appendf(b, "%q %v\n", s.clusters.appendStyled(nil, r.cells), g.row(y).wrapped && y < s.rows-1)
		}
	}
	return fmt.Sprintf("%s%v %s %q %q", b, s.grid.position, settings(s), s.title, s.parser.unfinished())
}

func settings(s *Screen) string {
	var tabs []int
	for x := 1; x < s.cols; x++ {
		if s.isTab(x) {
			tabs = append(tabs, x)
		}
	}
	m := s.modes
	m.alternateKeyboard = keyboard{}
	k := s.keyboard(s.grid)
	clear(m.primaryKeyboard.flags[m.primaryKeyboard.depth+1:])
	return fmt.Sprintf("%v %d-%d %x %v %+v %v %v", s.Alternate(), s.top, s.bottom, s.pen, s.charsets, m, k.flags[:k.depth+1], tabs)
}

// join returns a viewer that showed own and was then given the snapshot of s.
func join(t testing.TB, s *Screen, own string) *Screen {
	viewer := New(s.cols, s.rows, Hooks{Reply: func(b []byte) { t.Errorf("the snapshot asked for %q", b) }})
	feed(viewer, cooked(own)+string(s.Snapshot()))
	viewer.hooks = Hooks{}
	return viewer
}

func TestSnapshotKeepsTheViewersText(t *testing.T) {
	t.Parallel()
	for _, session := range []string{"$", "1\n2\n3\n4\n5\n6\n$"} {
		for lines := range 7 {
			own, s := strings.Repeat("own\n", lines), render(10, 4, session)
			viewer := join(t, s, own)
			if got := strings.Join(viewer.Tail(99), "\n"); got != own+session || looks(viewer) != looks(s) {
				t.Errorf("under %d lines: got %q and\n%s", lines, got, looks(viewer))
			}
		}
	}
}

func TestSnapshotKeepsStyles(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"1;2;3;5;7;8;9;53":   "1;2;3;5;7;8;9;53",
		"1;2;4;22":           "4",
		"4:3;31;102":         "4:3;31;102",
		"21;97;39;40":        "4:2;40",
		"38;5;200;48;5;0":    "38;5;200;48;5;0",
		"38;2;1;2;3;1":       "1;38;2;1;2;3",
		"38:2::1:2:3;48:5:7": "38;2;1;2;3;48;5;7",
		"48:2:1:2:3":         "48;2;1;2;3",
		"58;5;1;3":           "3",
		"3;38;5":             "3",
	} {
		// The first x is in the history by the end.
		got := string(render(10, 1, "\x1b["+given+"mx\x1b[m\n\x1b["+given+"mx").Snapshot())
		if strings.Count(got, "\x1b[0;"+want+"mx") != 2 {
			t.Errorf("%s: got %q, want %s twice", given, got, want)
		}
	}
}

func TestSnapshotInsideAnOverlongString(t *testing.T) {
	t.Parallel()
	viewer := join(t, render(10, 4, "\x1b]2;"+strings.Repeat("x", 2*maxString)), "")
	if feed(viewer, "rest\aa"); viewer.Title() != "" || joined(viewer.Rows()) != "a" {
		t.Errorf("got title %q and rows %q", viewer.Title(), viewer.Rows())
	}
}

func TestRestore(t *testing.T) {
	t.Parallel()
	const editor = "\x1b[>1u\x1b[?1049h\x1b[>5u\x1b[>4;2m\x1b=\x1b[?1;1002;1006;1004;2004h\x1b[?25l\x1b[5 q\x1b[2;3r\x1b[41mtext\x1b]0;cut"
	for _, captured := range []bool{false, true} {
		s, viewer := render(10, 4, "a\nb\n"+editor), render(10, 4, "a\nb\n"+editor)
		if captured {
			s.StartCapture(&strings.Builder{}) // which the viewer does not hear of
		}
		feed(viewer, string(s.Restore()))
		if got, want := settings(viewer), settings(New(10, 4, Hooks{})); got != want || joined(viewer.Rows()) != "a|b" {
			t.Errorf("captured %v: got %q with\n%s, want\n%s", captured, viewer.Rows(), got, want)
		}
		if y, x := viewer.Cursor(); y != 2 || x != 0 {
			t.Errorf("captured %v: the cursor is at %d,%d", captured, y, x)
		}
	}
}
