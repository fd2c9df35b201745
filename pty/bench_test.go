//go:build unix

package pty_test

import (
	"io"
	"os/exec"
	"testing"
	"time"

	rawpty "github.com/creack/pty"
)

func BenchmarkStatus(b *testing.B) {
	_, _, term := active(b)
	for b.Loop() {
		must(term.Status(b.Context(), 0, 0))(b)
	}
}

func BenchmarkFront(b *testing.B) {
	_, _, term := active(b)
	for b.Loop() {
		must(term.Front(b.Context()))(b)
	}
}

func BenchmarkActive(b *testing.B) {
	_, backend, _ := active(b)
	for b.Loop() {
		must(backend.Active(b.Context(), true))(b)
	}
}

func BenchmarkEcho(b *testing.B) {
	_, _, term := active(b)
	for b.Loop() {
		run(b, term, "echo hi")
	}
}

// BenchmarkFlood takes turns with a bare pty, so that both see the same load.
func BenchmarkFlood(b *testing.B) {
	_, _, term := active(b)
	var ours, bare time.Duration
	for b.Loop() {
		start := time.Now()
		cmd := exec.Command("seq", "1", "1000000")
		master := must(rawpty.Start(cmd))(b)
		_, _ = io.Copy(io.Discard, master) // ends in EIO
		check(b, cmd.Wait())
		check(b, master.Close())
		bare += time.Since(start)

		start = time.Now()
		run(b, term, "seq 1 1000000")
		ours += time.Since(start)
	}
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "x-bare-pty")
	b.ReportMetric(bare.Seconds()*1000/float64(b.N), "bare-ms")
}
