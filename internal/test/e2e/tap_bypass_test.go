//go:build linux || darwin

package e2e

import (
	"strings"
	"testing"

	"termbridge/internal/backend/tap"
)

func TestTextToDevTTYIsNotMissingInSilence(t *testing.T) {
	if !tap.SeesOwnWrites() {
		t.Skip("this kernel does not show which terminal a write to /dev/tty went to")
	}
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		r.start()
		for _, c := range []struct{ name, before, after, typed string }{
			{name: "scrolled", after: "seq 5000"},
			{name: "cleared", after: `printf '\033[H\033[2J\033[3J'; echo out`},
			{name: "typed", after: "echo out", typed: "true\r"},
			{name: "fullscreen", before: `printf '\033[?1049hframe'; sleep 0.1; printf '\033[?1049l'`},
		} {
			gate, open := r.gate(c.name)
			r.home.Write("script", c.before+"\necho started\n"+gate+"\necho direct >/dev/tty\n"+c.after)
			id := r.leave("sh ~/script").Status["command_id"]
			if c.typed != "" {
				r.userTypes(c.typed)
				r.shows("started\ntrue")
			}
			open()
			ended := r.wait()
			r.atPrompt()
			page := r.Call("read_command_output", args{"command_id": id, "search": "^direct$"})
			if !strings.Contains(page.Text, "direct") {
				has(t, page.Status["hint"], "/dev/tty")
				has(t, ended.Status["hint"], "/dev/tty")
			}
			if c.typed != "" {
				has(t, r.Call("read_terminal_output", nil).Raw, "direct")
			}
		}
	})
}

func TestOnlyAWriteToDevTTYIsHintedAt(t *testing.T) {
	eachPane(t, hookedShells, func(t *testing.T, r *rig) {
		r.start()
		for _, command := range []string{"yes | head -n 5000; false", "clear; echo out; false", "yes | head -n 5000; printf open"} {
			r.lostNothing(r.toEnd(r.Run(command)))
		}
		r.home.Write("server", "yes | head -n 5000; yes started | head -n 2; exec sleep 100")
		r.leave("sh ~/server")
		r.interrupt()
		r.lostNothing(r.wait(), r.Call("read_command_output", args{"limit": 1}))
	})
}
