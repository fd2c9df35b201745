package applescript

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"termbridge/internal/shell"
)

const (
	tryAgain = "try again, and if it goes on, run `termbridge doctor`"
	// macOS lists the permission under whichever program it holds responsible for ours.
	automationSetting = "System Settings > Privacy & Security > Automation > termbridge (or your MCP client) > iTerm"
)

var (
	// ErrStopped means iTerm2 is not running. No Apple Event was sent.
	ErrStopped = errors.New("iTerm2 is not running; start it, or open a session")
	// ErrMoved means there is no pane at that Address, so nothing was done. Its tab
	// may only have changed position: look the id up again.
	ErrMoved = errors.New("the pane has moved or closed")
	// ErrUncertain wraps the failure of a request that iTerm2 may yet have carried out.
	ErrUncertain = errors.New("iTerm2 may have acted on the request, so read the screen before repeating it")

	errNoAnswer = errors.New("iTerm2 did not answer in time (osascript timed out); " +
		"answer any dialog that it or macOS is showing, such as the request for Automation permission, and try again")
	errDied         = errors.New("osascript ended before it answered")
	errUndelivered  = errors.New("osascript ended before it took the request; " + tryAgain)
	errNoOsascript  = errors.New("cannot run osascript")
	errBridgeClosed = errors.New("the connection to iTerm2 has been closed")
)

// Apple's error numbers.
const (
	notRunning        = -600
	connectionInvalid = -609
	notUnderstood     = -1708
	timedOut          = -1712
	invalidIndex      = -1719
	noSuchObject      = -1728
	notPermitted      = -1743
	unknownTerm       = -2741
)

// A scriptError is an exception in the script. Its text is localised, so the number decides.
type scriptError struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

func (e *scriptError) Error() string {
	if e.Number == 0 {
		return e.advice()
	}
	return fmt.Sprintf("%s (error %d)", e.advice(), e.Number)
}

func (e *scriptError) advice() string {
	if e.noApp() {
		return "macOS cannot find iTerm2; install it from iterm2.com and open it once, or use --backend pty"
	}
	switch e.Number {
	case notPermitted:
		return notPermittedAdvice()
	case notRunning, connectionInvalid:
		return "iTerm2 is not running, or quit during the call; start it and try again"
	case timedOut:
		return "the Apple Event to iTerm2 timed out; close any dialog that iTerm2 is showing and try again"
	case noSuchObject, invalidIndex:
		return "iTerm2 cannot find that window, tab or pane, which may have closed; list the sessions and try again"
	case notUnderstood:
		return "iTerm2 did not make the pane, or did not understand the request; open an ordinary iTerm2 window and try again"
	case unknownTerm:
		return "iTerm2's scripting dictionary did not load, or is too old; install iTerm2 3.4.9 or later and open it once"
	}
	return fmt.Sprintf("iTerm2 failed with %.200q; %s", e.Text, tryAgain)
}

// notPermittedAdvice has a second way out, since macOS may refuse without asking, and then shows no row to turn on.
// It spells out the program's path, which a bundle does not put on PATH.
func notPermittedAdvice() string {
	program := "termbridge"
	if path, err := os.Executable(); err == nil {
		program = shell.Quote(shell.Bash, path)
	}
	return "macOS does not let termbridge control iTerm2; ask the user to turn on " + automationSetting + ", then try again. " +
		"If there is no such row, they can do without the permission: give termbridge --backend pty (in a bundle's settings, Terminal: pty), " +
		"and restart the client. Work then goes to a Terminal window that opens by itself (--window), or to a pane where they run: " + program + " shell"
}

// noApp goes by the text, as this failure has no number of its own.
func (e *scriptError) noApp() bool {
	text := strings.ReplaceAll(e.Text, "’", "'")
	return strings.Contains(text, "Application can't be found") || strings.Contains(text, `Can't get application "iTerm".`)
}

func (e *scriptError) Is(target error) bool {
	return target == ErrMoved && (e.Number == noSuchObject || e.Number == invalidIndex) && !e.noApp()
}

// exitError explains an osascript that ended without a reply.
func exitError(exit error, stderr string) error {
	stderr = strings.TrimSpace(stderr)
	if m := regexp.MustCompile(`\((-?\d{1,9})\)$`).FindStringSubmatch(stderr); m != nil {
		number, _ := strconv.Atoi(m[1]) // the pattern admits only what fits
		return &scriptError{Number: number, Text: stderr}
	}
	if exit != nil {
		stderr = strings.TrimSpace(exit.Error() + " " + stderr)
	}
	return fmt.Errorf("%w (%.200q); %s", errDied, stderr, tryAgain)
}

func hasNumber(err error, numbers ...int) bool {
	e, ok := errors.AsType[*scriptError](err)
	return ok && slices.Contains(numbers, e.Number)
}

func mayHaveQuit(err error) bool {
	return errors.Is(err, ErrStopped) || hasNumber(err, notRunning, connectionInvalid)
}

// mayHaveArrived is false only for failures known to come before iTerm2 acts.
func mayHaveArrived(err error) bool {
	if e, ok := errors.AsType[*scriptError](err); ok {
		return e.Number == timedOut || e.Number == connectionInvalid
	}
	return !errors.Is(err, ErrStopped) && !errors.Is(err, errUndelivered) && !errors.Is(err, errNoOsascript)
}

func uncertain(err error) error { return fmt.Errorf("%w; %w", err, ErrUncertain) }

// NotPermitted reports whether err is macOS's refusal to let this program control iTerm2.
func NotPermitted(err error) bool { return hasNumber(err, notPermitted) }
