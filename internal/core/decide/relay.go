package decide

import (
	"slices"

	"termbridge/internal/shell"
	"termbridge/internal/sys/tty"
)

// connectors are the programs that put a terminal through to another machine or a container.
var connectors = []string{
	"ssh", "autossh", "dbclient", "tsh", "et", "mosh-client", "telnet", "rlogin", "session-manager-plugin", "fly", "flyctl", "heroku",
	"docker", "docker-compose", "podman", "nerdctl", "container", "kubectl", "oc", "lxc", "incus", "machinectl", "multipass", "orb",
	"adb", "picocom", "minicom", "tio", "cu",
}

func hasConnector(front tty.Front) bool {
	return slices.ContainsFunc(front.Job, func(p tty.Process) bool { return slices.Contains(connectors, p.Name()) })
}

// relays reports whether the job may pass keys on to something we cannot see. Many a local
// program sets the same modes as ssh does, so this only lets the agent say that there is a shell behind it.
func relays(front tty.Front) bool {
	if shell.Foreign(front.Program()) {
		return false
	}
	return front.Modes != nil && front.Modes.Relaying() || hasConnector(front)
}

// Elsewhere reports whether keys are known to leave this machine, as they do not for git's ssh or for docker build.
func (o Observation) Elsewhere() bool {
	return o.Occupant == Remote && (len(o.Front.Job) == 0 || o.Raw() && hasConnector(o.Front))
}
