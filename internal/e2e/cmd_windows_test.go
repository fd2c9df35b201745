package e2e

import (
	"testing"
)

func cmdRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, "pty", "cmd")
}

func TestCmdCommands(t *testing.T) {
	runCases(t, cmdRig(t).start(), "cmd.json", "cmd", nil)
}
