package iterm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"termbridge/applescript"
	"termbridge/internal/backend/pane"
	"termbridge/internal/core/monitor"
	"termbridge/internal/core/terminal"
	"termbridge/internal/sys/tty"
)

// echoTimeout is how long Probe waits for a new shell, startup files and all.
const echoTimeout = 15 * time.Second

// A Check is one thing that Probe tried.
type Check struct {
	Name   string
	Detail string // what was found
	Err    error  // what is wrong, and how to mend it
	Minor  bool   // the back end works in spite of Err
}

// Probe tries each call that the back end relies on, in a window that it opens and then
// closes. It launches iTerm2 if need be, and stops at a failure that the rest depends on.
func Probe(ctx context.Context, cfg Config) []Check {
	pr := &prober{driver: newDriver(cfg), config: cfg}
	defer func() { _ = pr.Close() }() // never fails
	if pr.try(ctx, "Automation permission", pr.openWindow) {
		pr.try(ctx, "iTerm2 version", pr.checkVersion)
		pr.try(ctx, "iTerm2 listing", pr.checkListing)
		pr.try(ctx, "iTerm2 focus", pr.checkFocus)
		pr.try(ctx, "iTerm2 typing and reading", pr.checkEcho)
		pr.try(ctx, "iTerm2 tty", pr.checkTTY)
		pr.try(ctx, "iTerm2 variables", pr.checkVariables)
		pr.try(ctx, "iTerm2 split", func(ctx context.Context) (string, error) { return pr.openPane(ctx, pr.opened[0].split) })
		if pr.inFront {
			pr.try(ctx, "iTerm2 tab", func(ctx context.Context) (string, error) { return pr.openPane(ctx, pr.bridge.NewTab) })
			pr.try(ctx, "iTerm2 focus return", pr.checkFocusReturn)
			pr.try(ctx, "iTerm2 tab in the background", pr.checkHiddenTab)
		}
		pr.try(context.WithoutCancel(ctx), "iTerm2 closing", pr.closePanes)
	}
	return pr.checks
}

type prober struct {
	*driver
	config  Config
	checks  []Check
	opened  []*session
	inFront bool // so a new tab will be in our window
}

func (pr *prober) try(ctx context.Context, name string, check func(context.Context) (string, error)) bool {
	detail, err := check(ctx)
	if err != nil {
		detail = ""
	}
	pr.checks = append(pr.checks, Check{Name: name, Detail: detail, Err: err, Minor: errors.Is(err, errNoAnswer)})
	return err == nil
}

func (pr *prober) openPane(ctx context.Context, create func(context.Context, string) (string, error)) (string, error) {
	id, err := create(ctx, "")
	if err != nil {
		return "", err
	}
	p, err := pr.attach(ctx, id)
	if errors.Is(err, terminal.ErrClosed) {
		return "", errors.New("the new pane ended at once; check the command of iTerm2's default profile")
	}
	if err == nil {
		pr.opened = append(pr.opened, p)
	}
	return "opened", err
}

func (pr *prober) openWindow(ctx context.Context) (string, error) {
	if _, err := pr.launch(ctx); err != nil { // or the window that it starts with could take the focus from ours
		return "", err
	}
	_, err := pr.openPane(ctx, pr.bridge.NewWindow)
	return "granted; opened a window", err
}

func (pr *prober) checkVersion(ctx context.Context) (string, error) {
	version, err := pr.bridge.Version(ctx)
	if olderThan(version, 3, 4) {
		err = fmt.Errorf("iTerm2 %s is too old; install 3.4.9 or later", version)
	}
	return version, err
}

func (pr *prober) checkListing(ctx context.Context) (string, error) {
	began := time.Now()
	panes, err := pr.bridge.Describe(ctx)
	own := pr.opened[0].info
	if err == nil && !slices.ContainsFunc(panes, func(p applescript.Pane) bool { return p.ID == own.ID && p.TTY == own.TTY }) {
		err = unexpected("the new pane is not listed with its tty")
	}
	return fmt.Sprintf("%d panes in %d ms, through %s", len(panes), time.Since(began).Milliseconds(), pr.bridge.Mode()), err
}

func (pr *prober) checkFocus(ctx context.Context) (string, error) {
	id, err := pr.bridge.Focused(ctx)
	if pr.inFront = id == pr.opened[0].info.ID; err == nil && !pr.inFront {
		err = errors.New("the new window does not have the focus; run this again without switching windows")
	}
	return "follows the new window", err
}

func (pr *prober) checkFocusReturn(ctx context.Context) (string, error) {
	first := pr.opened[0].info.ID
	if err := pr.returnFocus(ctx, first); err != nil {
		return "", err
	}
	id, err := pr.bridge.Focused(ctx)
	if err == nil && id != first {
		err = unexpected("the focus did not go back to the first pane")
	}
	return "goes back from a new tab", err
}

// checkEcho types a line that means the same in every shell, and whose echo differs from its output.
func (pr *prober) checkEcho(ctx context.Context) (string, error) {
	const text = `é日🙂"`
	echoed, err := printed(ctx, pr.opened[0], `printf '%s:%s\n' TOKEN '`+text+`'`)
	if err == nil && echoed != text {
		err = errors.New("typed text came back changed; check that iTerm2's default profile uses UTF-8")
	}
	return "quotes and Unicode came back intact", err
}

var errNoAnswer = errors.New("a status query got no answer in 2.5 s, so a late one could reach a command in zsh; please report this with the whole of this output")

// checkHiddenTab has a program query the terminal in the tab that has just lost the focus.
func (pr *prober) checkHiddenTab(ctx context.Context) (string, error) {
	const query = `sh -c 'was=$(stty -g); stty -icanon -echo min 0 time 25; printf "\033[5n"; ` +
		`n=$(dd bs=8 count=1 2>/dev/null | wc -c); stty "$was"; printf "%s:%d\n" TOKEN $n'`
	tab := pr.opened[len(pr.opened)-1]
	if _, err := printed(ctx, tab, `printf '%s:\n' TOKEN`); err != nil { // its shell's start is not to be timed
		return "", err
	}
	began := time.Now()
	length, err := printed(ctx, tab, query)
	if err == nil && length == "0" {
		err = errNoAnswer
	}
	return fmt.Sprintf("takes keys, and answered a query within %d ms", time.Since(began).Milliseconds()), err
}

// printed types a command with a new token in place of TOKEN, and returns what it prints after that token and a colon.
func printed(ctx context.Context, p *session, command string) (string, error) {
	token := rand.Text()[:8]
	if err := p.Type(ctx, " "+strings.Replace(command, "TOKEN", token, 1)+"\r"); err != nil {
		return "", err
	}
	for deadline := time.Now().Add(echoTimeout); time.Now().Before(deadline); {
		text, err := p.Read(ctx)
		if err != nil {
			return "", err
		}
		for _, line := range text.Lines[:max(len(text.Lines)-1, 0)] { // the last may be half drawn
			if _, result, ok := strings.Cut(line, token+":"); ok {
				return result, nil
			}
		}
		if err := monitor.Sleep(ctx, poll); err != nil {
			return "", err
		}
	}
	return "", errors.New("a typed command's output did not appear; check that iTerm2's default profile starts a shell, and asks nothing at start-up")
}

func (pr *prober) checkTTY(context.Context) (string, error) {
	p := pr.opened[0].info
	front := tty.Inspect(p.TTY, p.PID)
	cols, rows, sized := tty.Size(p.TTY)
	if !sized || front.Modes == nil || len(front.Job) == 0 {
		return "", unexpected(fmt.Sprintf("cannot see the size, modes and foreground job of %q", p.TTY))
	}
	return fmt.Sprintf("%s, %dx%d, %s in front", p.TTY, cols, rows, front.Program()), nil
}

func (pr *prober) checkVariables(ctx context.Context) (string, error) {
	var found []string
	for _, name := range []string{"pid", "columns", "rows", "showingAlternateScreen", "tmuxRole", "isBroadcastSource"} {
		value, err := pr.opened[0].Variable(ctx, name)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		found = append(found, fmt.Sprintf("%s=%q", name, value))
	}
	return strings.Join(found, " "), nil
}

func (pr *prober) closePanes(ctx context.Context) (string, error) {
	backend := pane.New(pr.driver, pr.config.pane())
	var errs []error
	for _, p := range slices.Backward(pr.opened) {
		term, err := backend.Find(ctx, p.info.ID)
		if err == nil {
			err = errors.Join(term.Kill(ctx), os.RemoveAll(term.Info().Dir))
		}
		errs = append(errs, err)
	}
	return fmt.Sprintf("closed %d panes", len(pr.opened)), errors.Join(errs...)
}

func unexpected(what string) error {
	return fmt.Errorf("%s; please report this with the whole of this output, and meanwhile use --backend pty", what)
}
