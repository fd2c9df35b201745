//go:build unix

package web

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"termbridge/internal/test/testenv"
)

// A tab is a page in Chromium.
type tab struct {
	ctx context.Context
	t   *testing.T
}

// chromium is started once, since that costs more than most tests of the page.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

func startChromium(path string) {
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path)}
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	chromium.ctx, _ = chromedp.NewContext(allocator) // it ends with the allocator
	chromium.stop, chromium.err = stop, chromedp.Do(chromium.ctx)
}

// openBrowser opens a page in a profile of its own.
func openBrowser(t *testing.T, address string) tab {
	t.Helper()
	path := testenv.Need(t, "chromium")
	chromium.once.Do(func() { startChromium(path) })
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
	return tab{chromium.ctx, t}.newTab(address, chromedp.WithNewBrowserContext())
}

func (b tab) newTab(address string, options ...chromedp.ContextOption) tab {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, options...)
	b.t.Cleanup(cancel)
	b.ctx = ctx
	b.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(address))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// helpers are in scope in every expression.
const helpers = `
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const withText = (selector, text) => all(selector).findLast((node) => node.textContent.includes(text));
// select selects from the last occurrence of one text in an element to that of another.
function select(selector, from, to) {
	const nodes = [], walker = document.createTreeWalker($(selector), NodeFilter.SHOW_TEXT);
	while (walker.nextNode()) nodes.push(walker.currentNode);
	const [start, end] = [from, to].map((text) => nodes.findLast((node) => node.data.includes(text)));
	getSelection().setBaseAndExtent(start, start.data.lastIndexOf(from), end, end.data.lastIndexOf(to) + to.length);
}
// inView reports whether the last occurrence of a text is drawn, uncovered, inside the window and the element.
function inView(selector, text) {
	const walker = document.createTreeWalker($(selector), NodeFilter.SHOW_TEXT);
	let node;
	while (walker.nextNode()) if (walker.currentNode.data.includes(text)) node = walker.currentNode;
	if (!node) return false;
	const range = new Range(), at = node.data.lastIndexOf(text);
	range.setStart(node, at);
	range.setEnd(node, at + text.length);
	const box = $(selector).getBoundingClientRect(), rects = [...range.getClientRects()];
	return rects.length > 0 && rects.every((r) => r.left >= Math.max(box.left, 0) - 1 && r.right <= Math.min(box.right, innerWidth) + 1 &&
		r.top >= Math.max(box.top, 0) - 1 && r.bottom <= Math.min(box.bottom, innerHeight) + 1);
}
`

func (b tab) eval(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("{"+helpers+"String("+expression+")}"))
	if err != nil {
		b.t.Fatal(err)
	}
	return text
}

func (b tab) text(selector string) string { return b.eval(fmt.Sprintf("$(%q)?.innerText", selector)) }

// await waits until an element holds the texts, in this order.
func (b tab) await(selector string, texts ...string) {
	b.t.Helper()
	testenv.Eventually(b.t, fmt.Sprintf("%q in %s", texts, selector), func() (string, bool) {
		saw := b.text(selector)
		rest, found := saw, true
		for i := 0; found && i < len(texts); i++ {
			_, rest, found = strings.Cut(rest, texts[i])
		}
		return saw[max(len(saw)-3000, 0):], found
	})
}

func (b tab) awaitTrue(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	met := false
	defer func() {
		if !met { // reading the page at every try would lay out all of a long output
			b.shoot("failed-" + filepath.Base(b.t.Name()))
			b.t.Log(b.eval("document.body.innerText.slice(-2000)"))
		}
	}()
	testenv.Eventually(b.t, expression, func() (string, bool) {
		saw := b.eval(expression)
		met = saw == "true"
		return saw, met
	})
}

func (b tab) lacks(selector, text string) {
	b.t.Helper()
	if saw := b.eval(fmt.Sprintf("$(%q).outerHTML", selector)); strings.Contains(saw, text) {
		b.t.Errorf("%s holds %q:\n%.3000s", selector, text, saw)
	}
}

// choose presses the last button in a list that has this text.
func (b tab) choose(list, text string) {
	b.t.Helper()
	b.await(list, text)
	b.eval(fmt.Sprintf("withText(%q, %q).click()", list+" button", text))
}

// mouse presses or releases the left button over the middle of the element that an expression gives.
func (b tab) mouse(kind input.DispatchMouseEventType, element string) {
	b.t.Helper()
	event := input.DispatchMouseEventParams{Type: kind, Button: "left", ClickCount: 1}
	middle := b.eval("((r) => `${r.x + r.width / 2} ${r.y + r.height / 2}`)(" + element + ".getBoundingClientRect())")
	_, err := fmt.Sscan(middle, &event.X, &event.Y)
	if err == nil {
		_, err = chromedp.Call(b.ctx, input.DispatchMouseEvent, event)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

// swipeDown drags a finger down the screen, which scrolls back.
func (b tab) swipeDown() {
	b.t.Helper()
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}); err != nil {
			b.t.Fatal(err)
		}
	}
	touch("touchStart", &input.TouchPoint{X: 150, Y: 250})
	for y := 280.0; y < 500; y += 40 {
		touch("touchMove", &input.TouchPoint{X: 150, Y: y})
	}
	touch("touchCancel") // lifting the finger would fling the page, which goes on scrolling
}

// shoot saves a screenshot to look at, if TERMBRIDGE_TEST_SHOTS names a folder.
func (b tab) shoot(name string) {
	b.t.Helper()
	dir := os.Getenv("TERMBRIDGE_TEST_SHOTS")
	if dir == "" {
		return
	}
	image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}
