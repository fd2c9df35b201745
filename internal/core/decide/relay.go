package decide

import (
	"slices"

	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

func hasConnector(front tty.Front) bool {
	return slices.ContainsFunc(front.Job, func(p tty.Process) bool { return shell.Connector(p.Name()) })
}

// relays reports whether the job may pass keys on to something we cannot see. Many a local
// program sets the same modes as ssh does, so this only lets the agent say that there is a shell behind it.
func relays(front tty.Front) bool {
	if shell.Foreign(front.Program()) {
		return false
	}
	return front.Modes != nil && front.Modes.Relaying() || hasConnector(front)
}

// KnownRemote reports whether keys are known to leave this machine, as they do not for git's ssh or for docker build.
func (o Observation) KnownRemote() bool {
	return o.Occupant == Remote && (len(o.Front.Job) == 0 || o.Raw() && hasConnector(o.Front))
}
