//go:build unix

package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/farhost"
)

func (b tab) wantSelected(want string) {
	b.t.Helper()
	if got := b.eval("getSelection()"); got != want {
		b.t.Errorf("the selection is %q, want %q", got, want)
	}
}

func TestPageKeepsTheReadersPlace(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	p := startSession(t, h)
	agent := servePty(t, h)
	b := openBrowser(t, startWatch(t, h, "demo").String())

	t.Log("blank lines are copied, and a selection outlasts what is printed next")
	p.enter(`printf 'one-%s\n\n\n  two-%s\n' 1 2; read -s; printf half; read -s; echo -$((6*7)); read -s; printf '\033[5A\rredrawn\033[5B\r'; read -s`)
	b.await("#screen", "two-2")
	b.eval(`select("#screen", "one-1", "two-2")`)
	b.wantSelected("one-1\n\n\n  two-2")
	p.enter("")
	b.awaitTrue(`!$("#resume").hidden`)
	b.wantSelected("one-1\n\n\n  two-2")
	b.do(chromedp.Click("#resume"))
	b.await("#screen", "two-2", "half")
	b.choose("#commands", "one-")
	b.await("#output", "half")
	b.eval(`select("#output", "two-2", "half")`)
	p.enter("")
	b.await("#output", "half-42")
	b.wantSelected("two-2\nhalf")
	b.eval(`(window.loads = 0, window.fetch = ((fetch) => (to, how) => fetch(to, how).finally(() => loads += String(to).includes("output")))(fetch))`)
	p.enter("")
	b.awaitTrue(`loads > 1`) // the first may have been under way
	b.wantSelected("two-2\nhalf")
	b.eval(`getSelection().removeAllRanges()`)
	b.await("#output", "redrawn")

	t.Log("a session is clicked, and keeps the focus, while its label changes")
	agent.Call("open_session", args{"name": "other"})
	b.choose("#sessions", "other")
	const demo = `withText("#sessions button", "demo")`
	b.mouse("mousePressed", demo)
	p.enter("")
	b.await("#sessions", "demo", "Idle", "other")
	b.mouse("mouseReleased", demo)
	b.await("#name", "demo")
	p.enter("(exit 3)")
	b.awaitState("Failed, exit 3")
	b.awaitTrue(`document.activeElement === ` + demo)

	t.Log("the list stays where it was scrolled to")
	for i := range 30 {
		p.enter(fmt.Sprint(": ", i))
	}
	b.awaitTrue(`inView("#commands", ": 29")`)
	b.eval(`$("#commands").scrollTop = 100`)
	agent.Call("wait_for_terminal", args{"session": "demo", "ask_user": "Look", "timeout_seconds": 0})
	b.await("#notice", "Look")
	agent.Call("run_command", args{"session": "demo", "command": ": 30"})
	b.await("#commands", ": 30")
	b.awaitTrue(`$("#notice").hidden && $("#commands").scrollTop === 100`)

	t.Log("failures alone, and the list by keyboard")
	b.do(chromedp.Click("#failures"))
	b.awaitTrue(`all("#commands li").length === 1 && inView("#commands", "(exit 3)")`)
	b.do(chromedp.Click("#failures"), chromedp.KeyEvent(kb.Tab+kb.ArrowUp+kb.Enter))
	b.await("#chosen", ": 29")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.awaitTrue(`document.activeElement.textContent.startsWith(": 29")`)
	b.do(chromedp.KeyEvent(kb.Tab))
	b.awaitTrue(`document.activeElement === $("#screen")`)

	t.Log("a line far down in more output than a browser can scroll through")
	agent.Call("run_command", args{"session": "other", "command": "seq 3000000; : " + strings.Repeat("a long command ", 16) + "finally"})
	b.choose("#sessions", "other")
	b.await("#commands li:last-child", "seq 3000000", "Exit 0")
	b.choose("#commands", "seq 3000000")
	b.await("#lines", "Lines 1 to", "of 3,000,000")
	b.eval(`($("#search").value = "1500000", $("#search").dispatchEvent(new Event("input")))`)
	b.await("#found", "1 of 1")
	b.awaitTrue(`inView("#output", "1500000") && inView("#output", "1500001")`)
	b.shoot("parts")
	b.do(chromedp.KeyEvent(kb.End))
	b.awaitTrue(`inView("#output", "3000000") && $("#later").disabled`)
	b.do(chromedp.KeyEvent(kb.Home), chromedp.Click("#later"), chromedp.Click("#earlier"))
	b.await("#lines", "Lines 1 to")

	t.Log("on a phone: a long command in full, and the session on view among others")
	b.do(chromedp.EmulateViewport(390, 844))
	b.awaitTrue(`inView("#chosen", "seq 3000000") && inView("#chosen", "finally")`)
	b.shoot("phone-long-command")
	for _, name := range []string{"integration-tests", "the-last-one"} {
		agent.Call("open_session", args{"name": name})
		b.await("#sessions", name)
	}
	b.do(chromedp.Click("#back"), chromedp.Click("#follow"))
	agent.Call("run_command", args{"session": "the-last-one", "command": "true"})
	b.await("#name", "the-last-one")
	b.awaitTrue(`inView("#sessions", "the-last-one") && inView("#position", "4 of 4")`)
	b.shoot("phone-sessions")
}

// watcherScript ends as jest --watchAll does after its second run.
const watcherScript = `process.stdin.setRawMode(true)
process.stdin.on("data", (key) => process.exit(key[0] === 3 ? 1 : 0))
process.stdout.write("Ran all test suites.\n\nWatch Usage: Press w to show more.")
`

func TestPageSaysWhereAndHowACommandRuns(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	agent := servePty(t, h)
	agent.Run("true")
	b := openBrowser(t, startWatch(t, h).String())
	interrupt := func() {
		agent.Call("send_control_character", args{"letter": "C"})
		agent.Call("wait_for_terminal", nil).Want(t, "state=finished")
	}

	t.Log("the command's own folder, and a stop that is no failure")
	for _, call := range []args{{"command": "cd /usr && echo up && sleep 100"}, {"command": "echo up; sleep 100", "cwd": "/usr/share"}} {
		call["until"] = "up"
		agent.Call("run_command", call).Want(t, "state=running")
		dir, _ := call["cwd"].(string)
		b.awaitState("Running")
		b.awaitTrue(`[$("#cwd").textContent, $("#commands li:last-child").title].every((dir) => dir === (%q || "/usr"))`, dir)
		interrupt()
		b.awaitState("Stopped")
		b.lacks("aside", "Failed")
	}

	t.Log("a watcher that only listens for keys")
	agent.Call("run_command", args{"command": testenv.Need(t, "node") + " " + h.Write("watcher.js", watcherScript), "until": "Watch Usage"})
	b.await("#screen", "show more")
	b.awaitTrue(`parseInt($("#commands li:last-child .took").textContent) >= 3`) // a question would have been reported by now
	b.awaitState("Running node")
	b.lacks("body", "Waiting")
	interrupt()
	b.awaitState("Stopped, exit 1")

	t.Log("the far host")
	far := farhost.Start(t, "staging", h.Dirs.Panes())
	agent.Run(far.Login("bash")).Want(t, "state=waiting")
	agent.Call("run_command", args{"command": "cd /etc; false", "remote": true}).Want(t, "state=finished exit=1")
	b.await("#host", "staging")
	b.await("#sessions", "staging", "/etc", "Failed, exit 1")
	b.await("#commands li:last-child", "staging")
	b.awaitTrue(`$("#cwd").textContent === "/etc" && $("#notice").hidden`)
	b.shoot("far")
	agent.Call("run_command", args{"command": testenv.Need(t, "top"), "remote": true, "until": "PID"})
	b.awaitTrue(`$("#screen").matches(".grid") && inView("#screen", "top -")`)
	agent.Call("send_keys", args{"text": "q"})
	agent.Call("wait_for_terminal", nil)
	b.awaitTrue(`!$("#screen").matches(".grid")`)
	agent.Call("run_command", args{"command": "exit", "remote": true})
	b.awaitTrue(`!$("#host").textContent && $("#cwd").textContent === "/usr"`)
}
