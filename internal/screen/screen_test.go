package screen

import (
	"strings"
	"testing"
)

func feed(s *Screen, stream string) { _, _ = s.Write([]byte(stream)) }

// cooked turns newlines into what a tty sends for them.
func cooked(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestSmoke(t *testing.T) {
	s := New(10, 3, Hooks{})
	var w strings.Builder
	feed(s, "$ x\r\n")
	s.StartCapture(&w)
	want := "a\n0123456789abc 日本語\n\nb\nName: "
	feed(s, cooked(want))
	s.Resize(7, 4)
	s.StopCapture()
	if w.String() != want {
		t.Fatalf("%q", w.String())
	}
}
