package pane

import (
	"testing"
	"time"

	"termbridge/internal/backend/recorder"
	"termbridge/internal/shell"
)

func TestAgentsInputLastsAsLongAsItsCommand(t *testing.T) {
	now := time.Now()
	keyed, reported := now.Add(-time.Hour), now.Add(-time.Minute)
	for name, c := range map[string]struct {
		state shell.State
		want  time.Time
	}{
		"it runs":                   {shell.State{Prompts: 4, Command: shell.Progress{Phase: shell.Running}}, now},
		"the prompt after it":       {shell.State{Prompts: 5, AtPrompt: true, Command: shell.Progress{Phase: shell.Ended}}, reported},
		"the person's command":      {shell.State{Prompts: 5, Command: shell.Progress{Phase: shell.Ended}}, keyed},
		"the prompt after theirs":   {shell.State{Prompts: 6, AtPrompt: true, Command: shell.Progress{Phase: shell.Ended}}, keyed},
		"the agent has run nothing": {shell.State{Prompts: 5, AtPrompt: true}, keyed},
	} {
		if got := agentInputUntil(keyed, recorder.Checkpoint{Shell: c.state, Prompts: 4}, reported, now); !got.Equal(c.want) {
			t.Errorf("%s: it is the agent's until %v ago", name, now.Sub(got))
		}
	}
}
