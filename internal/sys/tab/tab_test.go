package tab

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"termbridge/internal/core/signals"
)

func TestTabWaitsForItsMomentAndClears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		terminal, from := signals.Terminal{Notifies: true}, time.Now().Add(time.Minute)
		tab := New(Options{Terminal: terminal, Interject: func(text string) bool {
			if time.Now().Before(from) {
				return false
			}
			out.WriteString(text)
			return true
		}})
		blocked := signals.Update{Signal: signals.Signal{State: ansi.ProgramStateBlocked}, Notification: "come", Bell: true}
		tab.Show(signals.Update{Signal: signals.Signal{State: ansi.ProgramStateWorking}})
		tab.Show(blocked)
		time.Sleep(time.Minute + time.Second)
		tab.Close()
		if want := terminal.Sequences(signals.ID, blocked) + "\a" + ansi.ClearProgramStatusID(signals.ID); out.String() != want {
			t.Errorf("got %q\nwant %q", out.String(), want)
		}
	})
}
