//go:build unix

package web

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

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

	const notPermitted = -1743
	app.Fail(notPermitted)
	b := openBrowser(t, startWatch(t, h).String())
	b.awaitState("No permission")
	b.await("#notice", "Automation", "you run termbridge watch", "reload this page")
	b.lacks("#notice", "the user")
	b.lacks("aside", "None yet")
	b.shoot("automation")
	app.Fail(0)
	b.do(chromedp.Reload())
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

// progressScript draws in colour, waits, and then redraws its rows in the pen that it had left set.
const progressScript = `printf '\033[31msame\033[m\n\033[32msame\033[m\nsame\n\033[35ma\tb\033[m\n'
printf '\033[33m%0200d\033[m\n\033[34mstep 1\nstep 2' 7
until [ -e "$1" ]; do sleep 0.05; done
printf '\033[A\rdone 1\ndone 2\033[m\n'
`

// awaitLines waits for lines of the screen, in which each coloured piece stands between its colour's initial and a bar.
// A pane's start marks are left out.
func (b tab) awaitLines(want string) {
	b.t.Helper()
	const lines = `all("#screen > div").map((line) => [...line.childNodes].map((node) => {
		const initial = {"242, 125, 132": "R", "127, 209, 139": "G", "232, 193, 112": "Y", "116, 178, 245": "B", "207, 155, 240": "M"}[node.style?.color.slice(4, -1)];
		return initial ? initial + node.textContent + "|" : node.textContent;
	}).join("").replace(/\s+/g, " ").replace(/\|( ?)[A-Z]/g, "$1").trimEnd()).filter((line) => !line.startsWith("▸")).join("\n")`
	testenv.WaitFor(b.t, func() string { return b.eval(lines) }, want)
}

func TestPanesCommandLooksLikeAPtys(t *testing.T) {
	t.Parallel()
	// Each returns the agent, and the keyboard of a pane that was there already.
	for name, start := range map[string]func(*testing.T, *testenv.Home) (*testenv.Client, func(string)){
		"iterm": func(t *testing.T, h *testenv.Home) (*testenv.Client, func(string)) {
			pane := standin.Start(t, h, testenv.Need(t, "zsh")).NewWindow()
			return h.Serve("--backend", "iterm"), pane.Type
		},
		"opened": func(t *testing.T, h *testenv.Home) (*testenv.Client, func(string)) {
			app := standin.Start(t, h, testenv.Need(t, "bash"))
			agent := h.Serve("--backend", "iterm")
			agent.Call("open_session", args{"name": "new"})
			return agent, app.Panes()[0].Type
		},
		"tmux": func(t *testing.T, h *testenv.Home) (*testenv.Client, func(string)) {
			x := desk.StartTmux(t, h, "bash")
			return h.Serve("--backend", "tmux"), func(keys string) { x.Do("send-keys", "-t", "%0", "-l", keys) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := testenv.NewHome(t)
			h.Write("progress", progressScript)
			agent, press := start(t, h)
			agent.Run(`printf '\033[32m%s\033[m\n' early`).Want(t, "state=finished")
			b := openBrowser(t, startWatch(t, h).String())
			b.awaitLines("\nGearly|\n")

			t.Log("colours and redrawn rows, while it runs and after")
			drawn := "sh progress go\nRsame|\nGsame|\nsame\nMa b|\nY" + strings.Repeat("0", 199) + "7|\n"
			agent.Call("run_command", args{"command": "sh progress go", "until": "step 2"})
			b.awaitLines(drawn + "Bstep 1|\nBstep 2|")
			b.shoot(name + "-running")
			h.Write("go", "")
			agent.Call("wait_for_terminal", nil).Want(t, "state=finished")
			press("echo same; echo user-$((6*7))\r")
			b.awaitLines("\nsame\nuser-42")
			b.awaitLines(drawn + "Bdone 1|\nBdone 2|\n")
			b.awaitLines("\nGearly|\n")
			b.shoot(name + "-ended")

			t.Log("a command that is never silent has its line above it")
			const busy = `trap 'exit 1' INT; while printf '\r\033[36m%s' $((n += 1)); do sleep 0.1; done`
			h.Write("busy", busy)
			agent.Call("run_command", args{"command": "sh busy", "until": "2"})
			b.awaitTrue(`/user-42\n[$%%] sh busy\n(▸.*\n)?\d+/.test($("#screen").innerText)`)
			press("\x03")
			b.awaitState("Stopped, exit 1")
			agent.Call("wait_for_terminal", nil)

			t.Log("top is a grid on a phone, whoever runs it")
			b.do(chromedp.EmulateViewport(390, 844))
			top := testenv.Need(t, "top")
			for _, run := range []func(){func() { agent.Run(top) }, func() { press(top + "\r") }} {
				run()
				b.await("#state", "Waiting for keys in top")
				b.awaitTrue(`$("#screen").matches(".grid") && $("#screen").firstChild.textContent.startsWith("top -") && inView("#screen", "top -")`)
				b.shoot(name + "-top")
				press("q")
				b.await("#state", "Idle")
				b.awaitTrue(`!$("#screen").matches(".grid")`)
			}
		})
	}
}
