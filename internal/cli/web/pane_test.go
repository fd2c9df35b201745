//go:build unix

package web

import (
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
)

// awaitNoEvents waits until iTerm2 has been left alone for a while.
func awaitNoEvents(t *testing.T, app *standin.App, quiet time.Duration, meanwhile func()) {
	t.Helper()
	events, since := app.Events(), time.Now()
	testenv.Eventually(t, "the Apple Events to stop", func() (string, bool) {
		meanwhile()
		if n := app.Events(); n != events {
			events, since = n, time.Now()
		}
		return fmt.Sprint(events, " events"), time.Since(since) > quiet
	})
}

func TestPageFollowsITerm2AndLeavesItAlone(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	app := standin.Start(t, h, testenv.Need(t, "zsh"))
	pane := app.NewWindow()
	agent := h.Serve("--backend", "iterm")
	agent.Run(printSecret+"; (exit 2)").Want(t, "state=finished exit=2")

	b := openBrowser(t, startWatch(t, h).String())
	b.awaitState("Failed, exit 2")
	b.await("#sessions", pane.ID[:8], "iTerm2")
	b.await("#screen", "key [masked] end")
	b.choose("#commands", "printf")
	b.await("#output", "key [masked] end")
	awaitNoEvents(t, app, 3*time.Second, func() {})
	b.choose("#reader", "Screen")

	t.Log("the user's own question, which a Mac can only guess at")
	pane.Type("sh -c 'printf \"Sure? \"; read x'\r")
	b.awaitState("May be waiting for input")
	b.await("#notice", "iTerm2")
	b.shoot("iterm")
	awaitNoEvents(t, app, longestReadGap+time.Second, func() {})

	pane.Type("y\r")
	b.awaitState("Idle")
	awaitNoEvents(t, app, time.Second, func() {}) // a request under way has already asked whether the app is running
	app.Quit()
	b.awaitState("Ended")
	b.await("#screen", "Sure? y", "Ended")
	b.choose("#commands", "printf 'key")
	b.await("#output", "key [masked] end")
	if app.Running() {
		t.Error("iTerm2 was launched")
	}
}

func TestCommandBetweenMarksIsNotPolled(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	app := standin.Start(t, h, testenv.Need(t, "dash"))
	app.NewWindow()
	h.Serve("--backend", "iterm").Call("run_command", args{"command": "echo up-$((6*7)); sh -c 'until [ -e go ]; do sleep 1; done; exit 4'", "until": "up-42"})
	address := startWatch(t, h)
	address.Path = "/state"
	state := func() string {
		res := fetch(t, "GET", address.String(), "", "")
		defer func() { _ = res.Body.Close() }()
		body, _ := io.ReadAll(res.Body) // a short one does not match
		return string(body)
	}
	testenv.WaitFor(t, state, "Running")
	awaitNoEvents(t, app, longestReadGap+time.Second, func() { state() })
	h.Write("go", "")
	testenv.WaitFor(t, state, "Failed, exit 4")
}

func TestPageFindsATmuxOnAnySocket(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	x := desk.StartTmux(t, h, "bash", "-L", "other")
	server := h.Command("--backend", "tmux")
	server.Env = append(slices.Clone(h.Env), "TMUX="+x.Do("display-message", "-p", "#{socket_path}")+",0,0")
	agent := testenv.Connect(t, server)
	agent.Run("echo in-$((6*7))").Want(t, "state=finished exit=0")

	b := openBrowser(t, startWatch(t, h, "%0").String())
	b.await("#sessions", "%0", "tmux", "Idle")
	b.await("#screen", "in-42")
	x.Do("send-keys", "-t", "%0", "half a li")
	b.await("#screen", "half a li")

	agent.Call("open_session", args{"name": "build"})
	agent.Call("run_command", args{"session": "build", "command": "echo made-$((6*7)); sleep 100", "until": "made-42"})
	b.await("#sessions", "build", "agent is here", "Running sleep")
	b.await("#name", "%0")
	b.eval(`$("#follow").click()`)
	b.await("#screen", "made-42")
	agent.Call("close_session", args{"session": "build"}).Want(t, "state=closed")
	b.awaitState("Closed by the agent")
	b.await("#screen", "made-42", "Closed by the agent")
}
