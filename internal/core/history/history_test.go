package history

import (
	"testing"
	"time"

	"termbridge/internal/core/ledger"
	"termbridge/internal/shell"
)

func TestAnAgentsCommandIsListedWithItsStart(t *testing.T) {
	typed := time.Unix(1000, 0)
	reported := typed.Add(time.Minute)
	// One that needs approval starts with the user's Enter.
	for mode, want := range map[shell.Mode]time.Time{shell.ModeRun: typed, shell.ModeConfirm: reported} {
		r := &ledger.Record{Mode: mode, Offered: typed, Progress: shell.Progress{Phase: shell.Ended, Started: reported}}
		if got := new(History).describe(ledger.Entry{Agent: r}).Started; !got.Equal(want) {
			t.Errorf("%v: got %v, want %v", mode, got, want)
		}
	}
}
