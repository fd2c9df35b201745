package pane

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

// A pane's shell can reach its startup files long before a busy terminal says which pane it has opened.
func TestStartingShellWaitsToLearnWhoseItsPaneIs(t *testing.T) {
	for _, c := range []struct {
		opening, waits time.Duration
		agents         bool
	}{
		{6 * time.Second, 6 * time.Second, true},
		{time.Hour, openPatience, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			root, began := t.TempDir(), time.Now()
			unlock, err := folder(root).lock(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer unlock()
			answer := time.AfterFunc(c.opening, func() {
				if err := folder(filepath.Join(root, "new")).amend(t.Context(), func(r *record) { r.Born = time.Now() }); err != nil {
					t.Error(err)
				}
				unlock()
			})
			defer answer.Stop()
			agents := OpenedForAgent(t.Context(), root, "new")
			if took := time.Since(began); agents != c.agents || took < c.waits || took > c.waits+lockPoll {
				t.Errorf("opening for %v: %v after %v", c.opening, agents, took)
			}
		})
	}
}
