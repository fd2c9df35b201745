package viewer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/backend/holder"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/text/screen"
)

// editor draws as vim does: it wraps at the margin, scrolls a region, and ends on the bottom row.
func editor(size ptyproc.Size) string {
	text := "\x1b[?1049h\x1b[?1h\x1b[?1002h\x1b[H" + strings.Repeat("w", size.Cols) + "wrapped"
	text += fmt.Sprintf("\x1b[3;%dr\x1b[3H", size.Rows-1)
	for n := range 2 * size.Rows {
		text += fmt.Sprintf("\r\n\x1b[1mline %d\x1b[m 日本語日本語日本語", n)
	}
	return text + fmt.Sprintf("\x1b[%dHstatus\x1b[2H", size.Rows)
}

func cropped(s *screen.Screen, size ptyproc.Size) []string {
	var rows []string
	for _, row := range s.Rows()[:min(len(s.Rows()), size.Rows)] {
		probe := screen.New(size.Cols, 10, screen.Hooks{})
		_, _ = probe.Write([]byte(row))
		rows = append(rows, append(probe.Rows(), "")[0])
	}
	return rows
}

func TestViewerOfAnotherSize(t *testing.T) {
	session := ptyproc.Size{Cols: 30, Rows: 10}
	for _, size := range []ptyproc.Size{{Cols: 17, Rows: 6}, {Cols: 50, Rows: 20}, {Cols: 30, Rows: 12}} {
		for _, chunk := range []int{1, 7, 1 << 20} {
			t.Run(fmt.Sprint(size, chunk), func(t *testing.T) {
				truth, terminal := screen.New(session.Cols, session.Rows, screen.Hooks{}), screen.New(size.Cols, size.Rows, screen.Hooks{})
				d := newDisplay(terminal, size, "")
				d.nonce = "N"
				_ = d.draw(holder.Event{Kind: holder.Resized, Size: session})
				_ = d.draw(holder.Event{Kind: holder.Snapshot, Data: truth.Snapshot()})
				prints := func(text string) {
					for part := range slices.Chunk([]byte(text), chunk) {
						_, _ = truth.Write(part)
						_ = d.draw(holder.Event{Kind: holder.Printed, Data: part})
					}
				}
				same := func(when string) {
					t.Helper()
					if got, want := terminal.Rows(), cropped(truth, size); !slices.Equal(got, want) || terminal.AppCursor() != truth.AppCursor() {
						t.Fatalf("%s the viewer shows\n%s\nand not\n%s", when, strings.Join(got, "\n"), strings.Join(want, "\n"))
					}
				}
				prints("$ vim\r\n" + editor(session))
				same("in the editor")
				prints("\x1b[r\x1b[?1l\x1b[?1002l\x1b[?1049l$ top")
				same("after the editor")
				prints("\x1b[H\x1b[2J" + strings.Repeat("t", session.Cols+3) + "\x1b[4Hload\x1b[H")
				same("in top")
				prints("\x1b[5H\x1b]133;T;N;prompt;1.1;bash;1;0;;/\a$ vim\r\n" + editor(session))

				// The person types, so the session takes their size, and the stream goes straight to them again.
				truth.Resize(size.Cols, size.Rows)
				_ = d.draw(holder.Event{Kind: holder.Resized, Size: size})
				prints("typed")
				same("at its own size")
			})
		}
	}
}
