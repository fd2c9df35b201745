//go:build unix

package upgrade

import (
	"testing"

	"termbridge/internal/test/testenv"
)

func TestCommandsBehindAnOldHolder(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		h := r.upgradedHome(t)
		holder := r.startOldHolder(t, h)
		c := h.Serve("--backend", "pty")
		c.Call("wait_for_terminal", nil).Want(t, "state=finished command_id=3")
		c.Run("echo new").Want(t, r.id(4))
		if r.usersLines > 0 {
			keepsUsersLine(t, c, 4)
			return
		}
		_, err := holder.master.WriteString("echo the''irs; false\r")
		check(t, err)
		testenv.WaitFor(t, holder.text, "\ntheirs")
		has(t, c.Call("list_commands", nil).Status["hint"], "does not record")
		has(t, c.Call("list_commands", nil).Text, "command_id=3 by=agent exit=5", `command="echo new"`, "\ntheirs")
	})
}
