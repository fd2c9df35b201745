//go:build unix

package web

import (
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
)

type args = testenv.Args

const secret = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"

// printSecret prints it in two colours, by a command that does not hold it.
var printSecret = `printf 'key %s\033[31m%s\033[m end\n' ` + secret[:3] + " " + secret[3:]

func servePty(t *testing.T, h *testenv.Home, flags ...string) *testenv.Client {
	return h.Serve(append([]string{"--backend", "pty", "--shell", testenv.Need(t, "bash")}, flags...)...)
}

// awaitState waits for a state in the heading, the list of sessions and the tab's title.
func (b tab) awaitState(label string) {
	b.t.Helper()
	b.await("#state", label)
	b.await("#sessions", label)
	b.await("title", label)
}

func listOf(t *testing.T, h *testenv.Home) func() string {
	return func() string {
		out, err := h.Command("list").Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
}

func TestPageTellsWhatTheAgentIsTold(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	b := openBrowser(t, startWatch(t, h).String())
	b.await("#state", "No session")
	agent := servePty(t, h)

	t.Log("a failure")
	name := agent.Run("sh -c 'echo first-$((6*7)); exit 2'").Want(t, "state=finished exit=2").Status["session"]
	b.awaitState("Failed, exit 2")
	b.await("#commands", "exit 2'", "Failed, exit 2", "agent", " s")
	b.await("#cwd", h.Dir)
	testenv.WaitFor(t, listOf(t, h), "1 viewer")
	agent.Run("true")
	b.awaitState("Idle")

	t.Log("questions")
	testenv.Need(t, "node")
	question := "Waiting for input"
	if runtime.GOOS != "linux" {
		question = "May be waiting for input"
	}
	for _, c := range []struct{ command, label string }{
		{"read -e -p 'Name? ' name", question},
		{`node -e 'require("readline").createInterface(process.stdin, process.stdout).question("Go on? ", () => process.exit())'`, question},
		{"sh -c 'stty -echo; printf Password:; read p; stty echo'", "Waiting for a password"},
	} {
		agent.Run(c.command)
		b.awaitState(c.label)
		b.await("#notice", "termbridge attach "+name)
		b.await("#commands li:last-child", c.label)
		b.shoot("waiting")
		agent.Call("send_control_character", args{"letter": "C"})
		agent.Call("wait_for_terminal", nil)
		b.awaitTrue(`$("#notice").hidden`)
	}

	t.Log("a message for the user")
	agent.Call("wait_for_terminal", args{"ask_user": "Log in, <b>please</b>, with `gh`", "timeout_seconds": 0})
	b.awaitState("The agent asks for you")
	b.shoot("asked")
	b.await("#notice", "Log in, <b>please</b>, with `gh`", "termbridge attach "+name)
	agent.Run("true")
	b.awaitTrue(`$("#notice").hidden`)

	t.Log("an approval, in another session")
	asking := servePty(t, h, "--confirm")
	asking.Call("open_session", args{"name": "deploy"})
	asking.Call("run_command", args{"session": "deploy", "command": "echo ship", "timeout_seconds": 1}).Want(t, "state=waiting reason=approval")
	b.await("#name", "deploy")
	b.awaitState("Waiting for your approval")
	testenv.WaitFor(t, listOf(t, h), "waiting for approval")
	b.choose("#sessions", name)
	b.await("#screen", "first-42")
	b.await("#notice", "deploy: Waiting for your approval", "termbridge attach deploy")
	b.await("title", "Waiting for your approval · deploy")
	testenv.Eventually(t, "a session that no page shows to be unwatched", func() (string, bool) {
		list := listOf(t, h)()
		return list, strings.Count(list, "unwatched") == 1
	})

	t.Log("closed by the agent")
	agent.Call("close_session", args{"session": "deploy"}).Want(t, "state=closed")
	b.choose("#sessions", "deploy")
	b.awaitState("Closed by the agent")
	b.await("#screen", "echo ship", "Closed by the agent")
	b.lacks("body", "exit 129")

	t.Log("the session ends, the agent goes on, and the page is reloaded")
	b.do(chromedp.Click("#follow"))
	agent.Run("exit 3").Want(t, "state=closed")
	agent.Run("echo again-$((6*7))").Want(t, "state=finished session="+name)
	for range 2 {
		b.await("#screen", "first-42", "Ended, exit 3", "again-42")
		b.await("#commands", "Failed, exit 2", "Ended, exit 3", "again-", "Exit 0")
		b.awaitState("Idle")
		b.shoot("ended")
		b.choose("#commands", "first-")
		b.await("#output", "first-42")
		b.do(chromedp.Reload())
	}

	t.Log("a later watch still has the commands of what ended before it")
	b.do(chromedp.Navigate(startWatch(t, h).String()))
	b.await("#sessions", "deploy", "Closed by the agent")
	b.await("#screen", "exit 2'", "first-42", "Ended, exit 3", "again-42")
	b.choose("#commands", "first-")
	b.await("#output", "first-42")
}

func TestPageShowsOutputMaskedAndAsText(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	p := startSession(t, h)
	agent := servePty(t, h)
	b := openBrowser(t, startWatch(t, h, "demo").String())

	t.Log("secrets")
	agent.Run(printSecret)
	b.await("#screen", "key [masked] end")
	agent.Run("clear; printf '%070d ' 0; echo " + secret) // it wraps
	b.await("#screen", "0 [masked]")
	b.await("#commands", "echo [masked]")
	b.choose("#commands", "printf '%070d")
	b.await("#output", "0 [masked]")
	b.lacks("#reader", secret[20:])
	b.lacks("#live", secret[20:])
	unmasked := b.newTab(startWatch(t, h, "demo", "--no-mask").String())
	unmasked.await("#screen", "0 "+secret)
	unmasked.choose("#commands", "echo "+secret)
	unmasked.await("#output", secret)
	b = unmasked

	t.Log("whole output, searched and copied")
	agent.Run(`awk 'BEGIN { for (i = 1; i <= 60000; i++) print (i % 25000 ? "line" : "Needle(s)"), i }'`)
	b.await("#commands", "awk", "Exit 0")
	b.choose("#commands", "awk")
	b.awaitTrue(`$("#output").textContent.startsWith("line 1\n") && $("#output").scrollTop === 0`)
	b.do(chromedp.KeyEvent("/"))
	b.eval(`$("#search").value = ""`) // chromedp types a key's character even if the page has taken the key
	b.do(chromedp.KeyEvent("needle(S"))
	b.await("#found", "1 of 2")
	b.awaitTrue(`$("mark.current").nextSibling.data.startsWith(") 25000") && inView("mark.current", "Needle(s")`)
	b.do(chromedp.KeyEvent("\r"))
	b.awaitTrue(`$("mark.current").nextSibling.data.startsWith(") 50000") && $("mark.current").getBoundingClientRect().y > 100 && inView("mark.current", "Needle(s")`)
	b.shoot("output")
	b.eval(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	b.do(chromedp.Click("#copy"))
	b.awaitTrue(`window.copied?.split("\n").length === 60001 && copied.endsWith("line 60000\n")`)

	t.Log("the user's command, whose markup stays text, while it runs")
	const markup = "<img>&amp;"
	p.enter(`mkdir '` + markup + `' && cd '<'*`)
	b.await("#cwd", markup)
	p.enter(`echo "${PWD##*/}-out"; read x; echo "got $x"; false`)
	b.choose("#commands", "PWD##")
	b.await("#output", markup+"-out")
	p.enter("this")
	b.await("#output", "got this")
	b.await("#commands li:last-child", "Failed, exit 1", "user")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.await("#screen", markup+"-out")
	b.awaitTrue(`!$("img") && performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`)

	t.Log("keys go nowhere")
	b.do(chromedp.Click("#screen"), chromedp.KeyEvent("echo from-the-page\r"))
	p.enter("echo after-$((6*7))")
	b.await("#screen", "after-42")
	if screen := p.screen(); strings.Contains(screen, "from-the-page") {
		t.Errorf("the page typed:\n%s", screen)
	}
}

func TestPageIsReadableAnywhere(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	p := startSession(t, h)
	address := startWatch(t, h).String()
	b := openBrowser(t, address)
	h.Write("a/very/long/path/that/no/phone/has/room/for/even/on/its/side/and/then/some/more/the-end/x", "")
	h.Write("colours", "\x1b[37;42m PASS \x1b[m \x1b[97;41m FAIL \x1b[m \x1b[34;44m blue \x1b[m \x1b[30mblack\x1b[m\n✅a🚀b⚠️c👩‍💻d日本e\n")
	p.enter("cd a/*/*/*/*/*/*/*/*/*/*/*/*/*/*/*/*/*/the-end; seq 3000; cat ~/colours; echo newest-$((6*7))")

	for _, c := range []struct {
		name          string
		width, height int64
		session       ptyproc.Size
		leastFont     int
	}{
		{"large", 2560, 1440, ptyproc.Size{Cols: 80, Rows: 24}, 24},
		{"laptop", 1366, 768, ptyproc.Size{Cols: 240, Rows: 70}, 12},
		{"sideways", 844, 340, ptyproc.Size{Cols: 120, Rows: 40}, 12},
		{"phone", 390, 844, ptyproc.Size{Cols: 120, Rows: 40}, 12},
	} {
		p.Resize(c.session)
		b.do(chromedp.EmulateViewport(c.width, c.height, chromedp.EmulateTouch))
		b.awaitTrue(`inView("#screen", "newest-42") && inView("header .folder", "the-end") && inView("#state", "Idle")`)
		b.awaitTrue(`document.documentElement.scrollWidth <= innerWidth && document.documentElement.scrollHeight <= innerHeight`)
		b.awaitTrue(`parseFloat($("#screen").style.fontSize) >= %d && $("#screen").offsetHeight > 0.7 * innerHeight`, c.leastFont)
		b.shoot(c.name)
	}

	t.Log("colours arrive, and no wide character spills out of its place")
	b.awaitTrue(`withText("#screen span", "PASS").style.backgroundColor === "rgb(127, 209, 139)"`)
	b.awaitTrue(`all(".wide").length === 5 && all(".wide").every((node) => node.scrollWidth <= node.clientWidth + 1)`)

	t.Log("the commands, on a phone")
	b.do(chromedp.Click("#switch"))
	b.awaitTrue(`inView("#commands", "Exit 0")`)
	b.shoot("phone-commands")
	b.do(chromedp.Click("#commands li:last-child button"))
	b.await("#output", "1\n2\n3\n")
	b.shoot("phone-output")
	b.do(chromedp.Click("#back"))

	t.Log("history by touch")
	b.awaitTrue(`inView("#screen", "newest-42")`)
	b.swipeDown()
	b.awaitTrue(`!inView("#screen", "newest-42") && inView("#resume", "live")`)
	b.do(chromedp.Click("#resume"))
	b.awaitTrue(`inView("#screen", "newest-42") && $("#resume").hidden`)

	t.Log("history by keyboard, and a flood that leaves the reader's place alone")
	b.do(chromedp.EmulateViewport(1280, 720), chromedp.KeyEvent(kb.Home))
	b.awaitTrue(`inView("#screen", "seq 3000")`)
	b.do(chromedp.KeyEvent(kb.PageDown))
	b.awaitTrue(`!inView("#screen", "seq 3000")`)
	const place = `(({x, y}) => document.elementFromPoint(x + 20, y + 40).textContent)($("#screen").getBoundingClientRect())`
	before := b.eval(place)
	p.enter("seq 300000; echo flood-$((6*7)); (exit 9)")
	b.do(chromedp.EmulateViewport(1280, 900))
	b.await("#state", "Failed, exit 9")
	if after := b.eval(place); after != before || len(before) > 3 {
		t.Errorf("the reader was at %.80q, and is at %.80q", before, after)
	}
	b.shoot("held")
	b.do(chromedp.KeyEvent(kb.End))
	b.awaitTrue(`inView("#screen", "flood-42")`)

	t.Log("scrolling back in the middle of a flood")
	h.Write("flood.py", "import itertools, time\nfor n in itertools.count():\n    print('row', n)\n    if n % 1000 == 0: time.sleep(0.05)\n")
	p.enter(testenv.Need(t, "python3") + " ~/flood.py")
	b.await("#screen", "row ")
	b.do(chromedp.KeyEvent(kb.PageUp))
	before = b.eval(place)
	b.awaitTrue(`$("#screen").children.length > 5000`)
	if after := b.eval(place); after != before {
		t.Errorf("the reader was at %.80q, and is at %.80q", before, after)
	}
	p.Type([]byte("\x03"))
	b.do(chromedp.Click("#resume"))
	b.awaitState("Stopped")

	t.Log("a full-screen program keeps its rows")
	p.enter(testenv.Need(t, "vim") + " -u NONE -i NONE ~/colours")
	b.await("#state", "Waiting for keys in vim")
	b.awaitTrue(`$("#screen").children.length === 40 && inView("#screen", "PASS")`)
	b.shoot("vim")
	p.enter(":q!")

	t.Log("a seventh tab")
	for range 6 {
		b = b.newTab(address)
	}
	b.await("#screen", "row ")
}
