package pane

import (
	"time"

	"termbridge/internal/backend/holder"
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
	p.folder.load(keysFile, &times)
	last := p.personTyped(times)
	// Linux notes a tty's input once in 8 seconds, but the hook has the time of the person's last command.
	if known, reported := holder.LastKnown(string(p.folder)); known.Shell.Prompts > known.Prompts+1 && reported.After(last) {
		return reported
	}
	return last
}

func (p *pane) personTyped(times keyTimes) time.Time {
	if input := tty.LastInput(p.tty); input.After(times.Agent.Add(deliveryTime)) {
		return input
	}
	return times.Person
}

// noteAgentKeys comes before each write.
func (p *pane) noteAgentKeys() {
	var times keyTimes
	p.folder.load(keysFile, &times)
	if time.Since(times.Agent) < deliveryTime/2 {
		return // the last note still covers these keys
	}
	// If this fails, the agent's keys pass for the person's, and work stays in this pane.
	_ = p.folder.store(keysFile, keyTimes{Version: formatVersion, Agent: time.Now(), Person: p.personTyped(times)})
}
