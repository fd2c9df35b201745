package tab

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/signals"
)

func TestGateOpensOnlyBetweenSequencesAndCharacters(t *testing.T) {
	pieces := []string{
		"a", "é", "漢", "😀", "\n", "\x1b[1;38;5;9m", "\x1b[?25 q", "\x1b(B", "\x1b7", "\x1b]0;é [title\a", "\x1b]8;;x\x1b\\",
		"\x1bPq#0\a1\x1b\\", "\x1b_Gi=1\x1b\\", "\x1b[12\x18", "\xff", "z",
	}
	stream := strings.Join(pieces, "")
	boundaries, at := map[int]bool{0: true}, 0
	for _, piece := range pieces {
		at += len(piece)
		boundaries[at] = true
	}
	for end := range len(stream) + 1 {
		for split := range end + 1 {
			g := NewGate(io.Discard)
			_, _ = io.WriteString(g, stream[:split])
			_, _ = io.WriteString(g, stream[split:end])
			if open := g.Interject(""); open != boundaries[end] {
				t.Fatalf("after %q and %q, open is %v", stream[:split], stream[split:end], open)
			}
		}
	}
}

func TestTabWaitsForTheGateAndClears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		gate, terminal := NewGate(&out), signals.Terminal{Notifies: true}
		tab := New(Options{Interject: gate.Interject, Terminal: terminal})
		blocked := signals.Update{Signal: signals.Signal{State: ansi.ProgramStateBlocked}, Notification: "come", Bell: true}
		_, _ = io.WriteString(gate, "\x1b]0;half")
		tab.Show(signals.Update{Signal: signals.Signal{State: ansi.ProgramStateWorking}})
		tab.Show(blocked)
		time.Sleep(time.Minute)
		_, _ = io.WriteString(gate, " a title\a")
		time.Sleep(time.Second)
		tab.Close()
		want := "\x1b]0;half a title\a" + terminal.Sequences(signals.ID, blocked) + "\a" + ansi.ClearProgramStatusID(signals.ID)
		if out.String() != want {
			t.Errorf("got %q\nwant %q", out.String(), want)
		}
	})
}
