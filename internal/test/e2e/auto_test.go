//go:build unix

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
)

// where prints what a command runs in.
const where = `echo "${TERMBRIDGE_SESSION-}/${TMUX_PANE-}"`

// onAMac returns a rig under auto, whose user has iTerm2 but no window of it yet.
func onAMac(t *testing.T, flags ...string) *rig {
	t.Parallel()
	r := newRig(t, "auto", "bash")
	desk.OwnSockets(t, r.home)
	r.app = standin.Start(t, r.home, testenv.Need(t, "bash"))
	r.flags = append([]string{"--backend", "auto", "--shell", "bash"}, flags...)
	r.Client = r.serve()
	return r
}

// sharedShell opens another terminal app, and shares its shell.
func (r *rig) sharedShell(name string) *desk.Desk {
	d := desk.Open(r.t, r.home, deskSize, testenv.Binary(r.t), "shell", name)
	d.AtPrompt()
	return d
}

func (r *rig) awaitViewer(name string) {
	testenv.Eventually(r.t, "a viewer at a prompt", func() (string, bool) {
		list := r.cli("list")
		return list, regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` +idle +\d+ viewer`).MatchString(list)
	})
}

func (r *rig) sessions() string {
	ids := regexp.MustCompile(`(?m)^session=(\S+)`).FindAllString(r.Call("list_sessions", nil).Raw, -1)
	return strings.ReplaceAll(strings.Join(ids, " "), "session=", "")
}

func TestAutoGoesWhereThePersonLastWas(t *testing.T) {
	r := onAMac(t, "--hold", "0")
	r.pane = r.app.NewWindow()
	r.atPrompt()
	r.ok(where, "/")
	ghostty := r.sharedShell("ghostty")
	r.ok(where, "ghostty/")
	r.userTypes("echo ba\"\"ck\r")
	r.shows("back\n$")
	r.ok(where, "/")
	ghostty.Runs(`echo he""re`)
	ghostty.Sees("here\n$")
	r.ok(where, "ghostty/")

	first := r.pane
	r.pane = r.app.NewTab()
	r.userTypes(testenv.Binary(t) + " shell inner\r")
	r.awaitViewer("inner")
	r.ok(where, "inner/")
	r.Call("run_command", args{"session": r.pane.ID, "command": "true"}).Want(t, "state=finished session=inner")
	if got := r.sessions(); got != first.ID[:8]+" ghostty inner" {
		t.Errorf("the sessions are %s", got)
	}
	first.Focus()
	r.ok(where, "/")

	r.app.Fail(-1743)
	r.ok("true", "") // a shared shell needs no permission
}

func TestAutoFollowsIntoTmux(t *testing.T) {
	r := onAMac(t)
	r.pane = r.app.NewWindow()
	r.ok(where, "/")
	x := desk.StartTmux(t, r.home, "bash", "-L", "work")
	r.userTypes("tmux -L work attach\r")
	x.AwaitClients(1)
	inner := r.ok(where, "/%0").Status["session"] // though the pane around it is held

	// Only the client knows where this server's socket is.
	other := testenv.NewHome(t)
	y := desk.StartTmux(t, other, "bash")
	y.Do("split-window")
	r.sharedShell("ghostty").Runs(other.Env[len(other.Env)-1] + " tmux attach")
	y.AwaitClients(1)
	r.Call("run_command", args{"session": "active", "command": where}).WantText(t, "/%1")
	r.Call("open_session", nil).Want(t, "state=idle")
	has(t, y.Do("list-windows"), "\n1: ")

	r.serve().Call("run_command", args{"session": inner, "command": where}).WantText(t, "/%0")
}

func TestEveryPaneShared(t *testing.T) {
	r := onAMac(t)
	r.cli("install", "--share", "--shell", "bash")
	r.pane = r.app.NewWindow()
	r.awaitViewer("shell")
	r.ok(where, "shell/")
	r.home.Serve("--backend", "iterm").Run(where).WantText(t, "shell/")

	id := r.Call("open_session", nil).Want(t, "state=idle").Status["session"]
	r.Call("run_command", args{"session": id, "command": where}).WantText(t, "/")
	r.Call("close_session", args{"session": id}).Want(t, "state=closed")

	r.userTypes("env -u TERMBRIDGE_SESSION -u ITERM_SESSION_ID " + testenv.Binary(t) + " run --backend auto 'echo \"beside <$TERMBRIDGE_SESSION>\"'\r")
	r.shows("beside <>")
}
