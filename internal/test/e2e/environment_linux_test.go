package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestStrippedEnvironment(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pty", "bash")
	systemctl := r.home.Write("bin/systemctl", "#!/bin/sh\necho SSH_AUTH_SOCK=/run/agent; echo TOKEN=secret\n")
	r.home.Env = append(r.home.Env, "PATH="+filepath.Dir(systemctl)+":"+os.Getenv("PATH"))
	r.start().ok(`echo "$SSH_AUTH_SOCK <${TOKEN-}>"`, "/run/agent <>")

	r.home.Env = append(r.home.Env, "DISPLAY=:99", "SSH_AUTH_SOCK=/run/agent")
	has(t, r.cli("doctor", "--shell", "bash"), "warn  Environment of the agent's sessions: DISPLAY will be missing", "import-environment DISPLAY`")
}
