//go:build unix

package viewer

import (
	"testing"

	"termbridge/internal/test/testenv"
)

func TestAgentWorksInTheSharedShell(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	d := openScripted(t, h, 80, 24, "shell")
	d.Runs(`MINE=user; echo "se"t`)
	d.Sees("set\n$")

	c := h.Serve("--backend", "pty")
	c.Run(`echo "$MINE and agent"`).Want(t, "state=finished exit=0 session=shell hint=").WantText(t, "user and agent")
	d.Sees("$ echo \"$MINE and agent\"\nuser and agent")

	d.Press("echo half")
	d.Sees("echo half")
	c.Run("true").Want(t, "state=busy reason=typing")
	d.Press("way\r")
	d.Sees("\nhalfway")
}
