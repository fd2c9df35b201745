//go:build unix

package watch

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"termbridge/internal/console"
	"termbridge/internal/holder"
	"termbridge/internal/testenv"
)

type browser struct {
	tab context.Context
	t   *testing.T
}

func openBrowser(t *testing.T, address string) browser {
	t.Helper()
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(testenv.Need(t, "chromium")), chromedp.WindowSize(1000, 700)}
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	tab, cancel := chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{tab, t}
	b.do(chromedp.Navigate(address))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.tab, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) eval(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatal(err)
	}
	return strings.ReplaceAll(text, "\u00a0", " ")
}

func (b browser) text(selector string) string {
	return b.eval(fmt.Sprintf("document.querySelector(%q)?.innerText", selector))
}

func (b browser) await(selector, want string) {
	b.t.Helper()
	testenv.WaitFor(b.t, func() string { return b.text(selector) }, want)
}

func (b browser) awaitTrue(expression string) {
	b.t.Helper()
	testenv.Eventually(b.t, expression, func() (string, bool) { return b.text("body"), b.eval(expression) == "true" })
}

// breakable remembers its connections, so that a test can cut them.
type breakable struct {
	net.Listener
	conns sync.Map
}

func (l *breakable) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.conns.Store(conn, nil)
	}
	return conn, err
}

func (l *breakable) cut() {
	for conn := range l.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

const rows = ".xterm-rows"

func TestPageInChromium(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	p := startSession(t, h)
	p.enter("echo before-$((6*7))")
	p.await("before-42")

	server, err := Listen(t.Context(), h.Dirs, "demo", 0)
	if err != nil {
		t.Fatal(err)
	}
	listener := &breakable{Listener: server.listener}
	server.listener = listener
	serving, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { _ = server.Serve(serving) }()
	b := openBrowser(t, server.URL())

	t.Log("the screen so far, then what follows")
	b.await(rows, "before-42")
	b.await("#name", "demo")
	b.await("#state", "idle")
	p.enter("sleep 100")
	b.await("#state", "running: sleep")
	p.Type([]byte("\x03"))
	b.await("#state", "idle")

	t.Log("markup stays text")
	const markup = "<img>&amp;"
	p.enter(`mkdir '` + markup + `' && cd '<'* && printf '\e[31m%s-%s\e[m é日本\n' "${PWD##*/}" out`)
	b.await("#cwd", markup)
	b.await(rows, markup+"-out é日本")
	b.awaitTrue(`!document.querySelector("img") && !!document.querySelector(".xterm-fg-1")`)
	b.awaitTrue(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`)

	t.Log("keys go nowhere")
	b.do(chromedp.Click(".xterm-screen"), chromedp.KeyEvent("echo from-the-page\r"))
	p.enter("echo after-$((6*7))")
	b.await(rows, "after-42")
	if screen := p.screen(); strings.Contains(screen, "from-the-page") {
		t.Errorf("the page typed:\n%s", screen)
	}

	t.Log("the session's size, fitted to the window")
	p.Resize(console.Size{Cols: 150, Rows: 45})
	b.awaitTrue(`document.querySelector(".xterm-rows").children.length === 45`)
	b.awaitTrue(`(({right, bottom}) => right <= innerWidth && bottom <= innerHeight)(document.querySelector(".xterm-rows").getBoundingClientRect())`)

	t.Log("a broken connection")
	listener.cut()
	p.enter("echo meanwhile-$((6*7))")
	b.await(rows, "meanwhile-42")
	if text := b.text(rows); strings.Count(text, "before-42") != 1 {
		t.Errorf("the screen was not drawn afresh:\n%s", text)
	}

	t.Log("a flood")
	p.enter("seq 300000; echo flood-$((6*7))")
	b.await(rows, "flood-42")

	t.Log("the next session of that name")
	p.enter("exit 3")
	b.await("#state", "closed: exit 3")
	testenv.Eventually(t, "the holder to go", func() (string, bool) { return "", len(holder.Names(h.Dirs)) == 0 })
	startSession(t, h).enter("echo again-$((6*7))")
	b.await(rows, "again-42")
	b.await("#state", "idle")
	if text := b.text("body"); strings.Contains(text, "flood") || strings.Contains(text, "has ended") {
		t.Errorf("the old session still shows:\n%s", text)
	}

	stop()
	b.await("#state", "disconnected")
}
