package screen

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// ptyRead is the most that one read of a Linux pty returns.
const ptyRead = 4095

func numbered(format string, n int) []byte {
	var b []byte
	for i := 1; i <= n; i++ {
		b = fmt.Appendf(b, format, i)
	}
	return b
}

func randomBytes(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

func BenchmarkWrite(b *testing.B) {
	for _, load := range []struct {
		name   string
		stream []byte
	}{
		{"seq", numbered("%d\r\n", 1_000_000)},
		{"yes", []byte(strings.Repeat("y\r\n", 1_000_000))},
		{"log", numbered("2026-01-02T03:04:05Z INFO request %d served in 12 ms from the cache\r\n", 100_000)},
		{"colour", numbered("\x1b[32mok\x1b[0m test %d \x1b[2m(3 ms)\x1b[0m\r\n", 100_000)},
		{"unicode", numbered("%d café 日本語のテキスト 🙂\r\n", 100_000)},
		{"one line", []byte(strings.Repeat("x", 5<<20))},
		{"random", randomBytes(1, 2<<20)},
	} {
		b.Run(load.name, func(b *testing.B) {
			s := New(120, 40, Hooks{})
			s.StartCapture(io.Discard)
			b.SetBytes(int64(len(load.stream)))
			b.ReportAllocs()
			for b.Loop() {
				for p := range slices.Chunk(load.stream, ptyRead) {
					_, _ = s.Write(p)
				}
			}
		})
	}
}

// BenchmarkLibraryParser is the yardstick for having a parser of our own: x/ansi's, rendering nothing.
func BenchmarkLibraryParser(b *testing.B) {
	stream := numbered("%d\r\n", 1_000_000)
	p := ansi.NewParser()
	p.SetHandler(ansi.Handler{Print: func(rune) {}, Execute: func(byte) {}})
	b.SetBytes(int64(len(stream)))
	for b.Loop() {
		for _, c := range stream {
			p.Advance(c)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		New(120, 40, Hooks{})
	}
}

func fullScreen() *Screen {
	s := New(120, 40, Hooks{})
	_, _ = s.Write(numbered("line %d of an earlier command's output\r\n", 20_000))
	return s
}

func BenchmarkCommand(b *testing.B) {
	s := fullScreen()
	b.ReportAllocs()
	for b.Loop() {
		feed(s, "$ echo hi\r\n")
		s.StartCapture(io.Discard)
		feed(s, "hi\r\n")
		s.StopCapture()
	}
}

func BenchmarkTail(b *testing.B) {
	s := fullScreen()
	for b.Loop() {
		s.Tail(25)
	}
}

func BenchmarkSnapshot(b *testing.B) {
	s := fullScreen()
	for b.Loop() {
		s.Snapshot()
	}
}
