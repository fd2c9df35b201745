package recorder

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/core/terminal"
)

// parseContents reads text in which a space pads each row.
func parseContents(contents string, cols, rows int) *paneText {
	contents = strings.TrimSuffix(strings.ReplaceAll(contents, " \n", "\n"), "\n")
	return newPaneText(Text{Lines: strings.Split(contents, "\n"), Cols: cols, Rows: rows})
}

// A buffer is a small model of a pane whose lines do not wrap.
type buffer struct{ lines []string }

const bufferRows, bufferHistory = 10, 50

func (b *buffer) print(lines ...string) { b.lines = append(b.lines, lines...) }

func (b *buffer) read() *paneText {
	lines := append(slices.Clone(b.lines), make([]string, max(1, bufferRows-len(b.lines)))...)
	return parseContents(strings.Join(lines[max(0, len(lines)-bufferRows-bufferHistory):], " \n")+" \n", 80, bufferRows)
}

// However reads and bursts fall, the transcript is exact or says that it is not, and it
// never holds an earlier line, or a line twice.
func TestTranscriptIsExactOrMarkedLost(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		repeating := seed%4 == 0
		var b buffer
		for i := range random.IntN(100) {
			b.print(fmt.Sprint("earlier ", i))
		}
		before := b.read()
		c := scrape{token: "a3f1", lastRead: before.firstHashes(before.filled)}
		b.print("$ command", "▸ a3f1")

		var want []string
		text, lost, largest := "", false, 0
		for left := random.IntN(6); left >= 0; left-- {
			burst := random.IntN(75)
			for range burst {
				want = append(want, fmt.Sprintf("line %04d", len(want)))
				if repeating {
					want[len(want)-1] = fmt.Sprint("line ", len(want)%3)
				}
				b.print(want[len(want)-1])
			}
			var a addition
			if largest = max(largest, burst); left > 0 {
				s := b.read()
				a = c.advance(s, c.find(s))
			} else {
				b.print("", "✓ 0 · 0.1s · a3f1")
				s := b.read()
				a = c.finish(s, c.find(s), false)
			}
			if a.whole {
				text = ""
			}
			text, lost = text+a.text, lost || a.lost
		}
		got := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		ordered := slices.IsSorted(got) && len(slices.Compact(slices.Clone(got))) == len(got)
		if !lost && text != wholeLines(want) || strings.ContainsAny(text, "r$▸✓") || !repeating && (!ordered || lost && largest < 45) {
			t.Fatalf("seed %d: lost %v, %d lines for %d:\n%s", seed, lost, len(got), len(want), text)
		}
	}
}

func TestTextAboveTheStartMarkIsReported(t *testing.T) {
	for _, earlier := range []int{5, 30} {
		for rowsUp, want := range map[int]bool{0: false, 1: false, 2: false, 4: true, 5: true} {
			var b buffer
			for i := range earlier {
				b.print(fmt.Sprint("earlier ", i))
			}
			before := b.read()
			c := scrape{token: "a3f1", lastRead: before.firstHashes(before.filled)}
			b.print("$ command", "▸ a3f1", "out", "✓ 0 · 0.1s · a3f1")
			b.lines[earlier-rowsUp] = "drawn here"
			s := b.read()
			if a := c.finish(s, c.find(s), false); a.lost != want || a.text != "out" {
				t.Errorf("%d rows up, after %d lines: %+v", rowsUp, earlier, a)
			}
		}
	}
}

func TestCursorBehindText(t *testing.T) {
	for row, want := range map[string]string{
		"Name:  ": "Name: ", "Sure? ": "Sure?", "[y/N] ": "[y/N]", "$  ": "$ ", "compiling ": "compiling\n", " ": "",
	} {
		c := scrape{token: "a3f1"}
		s := parseContents("▸ a3f1 \n"+row+"\n \n", 80, 3)
		if c.advance(s, c.find(s)); c.live != want {
			t.Errorf("%q gave %q", row, c.live)
		}
	}
}

func TestKnownCursorReplacesTheGuess(t *testing.T) {
	for _, tc := range []struct {
		line   string
		cursor terminal.Cursor
		want   string
	}{
		{"compiling", terminal.Cursor{Row: 1, Column: 9}, "compiling"},
		{"Name", terminal.Cursor{Row: 1, Column: 6}, "Name  "},
		{"errors:", terminal.Cursor{Row: 2}, "errors:\n"},
	} {
		c := scrape{token: "a3f1"}
		s := newPaneText(Text{Lines: []string{"▸ a3f1", tc.line, ""}, Cols: 80, Rows: 3, Modes: &ScreenModes{Cursor: tc.cursor}})
		if c.advance(s, c.find(s)); c.live != tc.want {
			t.Errorf("%+v gave %q", tc, c.live)
		}
	}
}

func TestOldCommandWithTheSameToken(t *testing.T) {
	b := buffer{[]string{"▸ a3f1", "old", "", "✓ 0 · 0.1s · a3f1"}}
	c := scrape{token: "a3f1", lastRead: b.read().firstHashes(4)}
	if f := c.find(b.read()); f.start >= 0 || f.end >= 0 || !f.undisturbed {
		t.Fatalf("before the command is drawn: %+v", f)
	}
	b.print("$ again", "▸ a3f1", "new")
	for range 2 {
		s := b.read()
		if c.advance(s, c.find(s)); c.live != "new\n" {
			t.Fatalf("got %q", c.live)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("a \n▸ a3f1 \nb\t日 \n", "▸ a3f1 \nb \n \n✓ 0 · 0.1s · a3f1 \n$  \n", "x", uint8(20), uint8(3))
	f.Add("1\n2\n3\n4\n5\n6\n7\n8\n", "2\n3\n4\n5\n6\n7\n8\n9\n", "[a3f1 exit 1 in /]\n> [a3f1]\n\n\n\n", uint8(1), uint8(1))
	f.Fuzz(func(t *testing.T, first, second, third string, cols, rows uint8) {
		c := scrape{token: "a3f1"}
		for _, contents := range []string{first, second, third} {
			s := parseContents(contents, int(cols)+1, int(rows)+1)
			found := c.find(s)
			if len(s.screen) > int(rows)+1 || found.start >= 0 && found.from != found.start+1 || found.start < 0 && !c.begun && !found.lost {
				t.Fatalf("%+v in %+v", found, s)
			}
			for _, prompt := range []bool{false, true} {
				ended := c
				if a := ended.finish(s, found, prompt); strings.Contains(a.text, " \n") {
					t.Fatalf("unrendered text %q", a.text)
				}
			}
			c.advance(s, found)
		}
	})
}
