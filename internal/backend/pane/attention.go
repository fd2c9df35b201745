package pane

import (
	"time"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/recorder"
	"termbridge/internal/files/home"
	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

const (
	keysFile = "pane-keys.json"
	// deliveryTime is how long after a write its keys may still be on their way to the pane's program.
	deliveryTime = time.Second
)

// keyTimes tell the person's keys from the agent's. The tty's own time of last input counts both.
type keyTimes struct {
	Version int       `json:"version"`
	Agent   time.Time `json:"agent"`
	Person  time.Time `json:"person,omitzero"` // as of then
}

// LastTyped implements terminal.Attended.
func (p *pane) LastTyped() time.Time {
	var times keyTimes
	home.LoadState(p.folder.file(keysFile), &times)
	last := p.personTyped(times)
	// Linux notes a tty's input once in 8 seconds, but the hook has the time of the person's last command.
	if known, reported := holder.LastKnown(string(p.folder)); known.Shell.Prompts > known.Prompts+1 && reported.After(last) {
		return reported
	}
	return last
}

func (p *pane) personTyped(times keyTimes) time.Time {
	known, reported := holder.LastKnown(string(p.folder))
	if input := tty.LastInput(p.tty); input.After(agentInputUntil(times.Agent, known, reported, time.Now()).Add(deliveryTime)) {
		return input
	}
	return times.Person
}

// agentInputUntil returns the latest time of input on the tty that the agent may have caused, given its last keys and the
// hook's last report. macOS sets that time whenever a read starts, as when the agent's command asks something, or the prompt returns.
func agentInputUntil(keyed time.Time, known recorder.Checkpoint, reported, now time.Time) time.Time {
	state := known.Shell
	promptFollowsIt := state.Command.Phase == shell.Ended && state.AtPrompt && state.Prompts == known.Prompts+1
	switch {
	case state.Command.Phase == shell.Running:
		return now
	case promptFollowsIt && reported.After(keyed):
		return reported
	}
	return keyed
}

// noteAgentKeys comes before each write.
func (p *pane) noteAgentKeys() {
	var times keyTimes
	home.LoadState(p.folder.file(keysFile), &times)
	if time.Since(times.Agent) < deliveryTime/2 {
		return // the last note still covers these keys
	}
	// If this fails, the agent's keys pass for the person's, and work stays in this pane.
	_ = p.folder.store(keysFile, keyTimes{Version: formatVersion, Agent: time.Now(), Person: p.personTyped(times)})
}
