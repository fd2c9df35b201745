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
	pr.checks = append(pr.checks, Check{Name: name, Detail: detail, Err: err})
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
	p, token := pr.opened[0], rand.Text()[:8]
	if err := p.Type(ctx, ` printf '%s:%s\n' `+token+` 'é日🙂"'`+"\r"); err != nil {
		return "", err
	}
	for deadline := time.Now().Add(echoTimeout); time.Now().Before(deadline); {
		text, err := p.Read(ctx)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(text.Lines, func(line string) bool { return strings.HasSuffix(line, token+`:é日🙂"`) }) {
			return "quotes and Unicode came back intact", nil
		}
		if err := pause(ctx); err != nil {
			return "", err
		}
	}
	return "", errors.New("a typed command's output did not appear; check that iTerm2's default profile starts a shell, uses UTF-8, and asks nothing at start-up")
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
		value, err := pr.opened[0].variable(ctx, name)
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
