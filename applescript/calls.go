package applescript

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"unicode/utf8"
)

const (
	// maxWrite keeps one request, escaped, within what a one-shot run can take as an argument.
	maxWrite = 16 << 10
	// listAttempts is how often a listing is tried while panes open and close under it.
	listAttempts = 3
)

// An Address says where a pane is. Tabs have no id, so it goes stale, with ErrMoved,
// when an earlier tab closes. It never comes to mean another pane.
type Address struct {
	Window int    `json:"window"`
	Tab    int    `json:"tab"`
	ID     string `json:"id"`
	// Floating is set for a pane in a floating hotkey window. iTerm2 does not list
	// those, so the pane can be reached only while it has the focus.
	Floating bool `json:"floating,omitempty"`
}

// A Pane is one entry of a listing.
type Pane struct {
	Address
	TTY, Name string // set by Describe only
}

func (b *Bridge) text(ctx context.Context, req request) (string, error) {
	rep, err := b.call(ctx, req)
	return rep.Text, err
}

// Version returns iTerm2's version.
func (b *Bridge) Version(ctx context.Context) (string, error) {
	return b.text(ctx, request{Op: "version"})
}

// Focused returns the id of the pane that has the focus, or "" when there is no window.
// It costs three Apple Events.
func (b *Bridge) Focused(ctx context.Context) (string, error) {
	id, err := b.text(ctx, request{Op: "focus"})
	if errors.Is(err, ErrMoved) { // the window closed between two of them
		return b.text(ctx, request{Op: "focus"})
	}
	return id, err
}

// Layout returns the address of every pane, front window first, for two Apple Events.
func (b *Bridge) Layout(ctx context.Context) ([]Pane, error) {
	return b.list(ctx, request{Op: "layout"}, false)
}

// Describe is Layout with each pane's tty and name, for four Apple Events, or two while the panes stay the same.
func (b *Bridge) Describe(ctx context.Context) ([]Pane, error) {
	return b.list(ctx, request{Op: "describe"}, true)
}

func (b *Bridge) list(ctx context.Context, req request, described bool) ([]Pane, error) {
	failure := errors.New("iTerm2's windows kept changing while they were listed; try again")
	for range listAttempts {
		rep, err := b.listOnce(ctx, req, described)
		if errors.Is(err, ErrMoved) {
			failure = err
		} else if err != nil {
			return nil, err
		} else if panes, ok := rep.panes(described); ok {
			return panes, nil
		}
	}
	return nil, failure
}

// listOnce fills in what the script leaves out of a description when it finds the same panes as last time.
func (b *Bridge) listOnce(ctx context.Context, req request, described bool) (reply, error) {
	last := b.described.Load()
	if described && last != nil && last.ttysExist() {
		ids, _ := json.Marshal(last.IDs) // strings cannot fail
		req.Text = string(ids)
	}
	rep, err := b.call(ctx, req)
	if req.Text != "" && rep.IDs != nil && rep.TTYs == nil {
		rep.Windows, rep.TTYs = last.Windows, last.TTYs
	}
	if _, ok := rep.panes(described); err == nil && described && ok {
		b.described.Store(&rep)
	}
	return rep, err
}

// ttysExist is false if a pane has yet to get its tty, has none, or has given it up.
func (r reply) ttysExist() bool {
	panes, _ := r.panes(true)
	return !slices.ContainsFunc(panes, func(p Pane) bool {
		_, err := os.Stat(p.TTY)
		return err != nil
	})
}

// TTY returns the pane's terminal device. It is empty for a tmux -CC or browser pane,
// and for a moment after a pane is made.
func (b *Bridge) TTY(ctx context.Context, at Address) (string, error) {
	return b.text(ctx, request{Op: "tty", Pane: at})
}

// Contents returns the pane's scrollback and screen as iTerm2 renders them: wraps are
// joined, and a row that is not full ends in one extra space.
func (b *Bridge) Contents(ctx context.Context, at Address) (string, error) {
	return b.text(ctx, request{Op: "contents", Pane: at, Limit: maxContents})
}

// Variable returns one of the pane's session variables, or "" if it is unset.
func (b *Bridge) Variable(ctx context.Context, at Address, name string) (string, error) {
	value, err := b.text(ctx, request{Op: "variable", Pane: at, Text: name})
	// JXA may throw where a command returns nothing, and nobody has recorded with which number.
	if unexplained(err) {
		return "", nil
	}
	return value, err
}

// Write types text into the pane, with no Enter after it. It is never sent twice.
func (b *Bridge) Write(ctx context.Context, at Address, text string) error {
	for sent := 0; sent < len(text); {
		end := min(sent+maxWrite, len(text))
		for back := 1; back < utf8.UTFMax && end < len(text) && !utf8.RuneStart(text[end]); back++ {
			end--
		}
		if _, err := b.call(ctx, request{Op: opWrite, Pane: at, Text: text[sent:end]}); err != nil {
			if sent > 0 { // not wrapped, since ErrMoved would promise that nothing was typed
				return fmt.Errorf("typing stopped after %d bytes: %s; %w", sent, err.Error(), ErrUncertain)
			}
			return err
		}
		sent = end
	}
	return nil
}

// Launch starts iTerm2 unless it is running, which costs no Apple Event, and reports whether it did.
func (b *Bridge) Launch(ctx context.Context) (bool, error) {
	windows, err := b.text(ctx, request{Op: opLaunch})
	return windows != "", err
}

// NewWindow opens a window, launching iTerm2 if need be, and returns its pane's id. Here and
// below, the pane runs command if that is not empty, and otherwise the profile's shell.
func (b *Bridge) NewWindow(ctx context.Context, command string) (string, error) {
	return b.create(ctx, request{Op: opWindow, Text: command})
}

// NewTab opens a tab in the current window, or a window if there is none, and returns its pane's id.
func (b *Bridge) NewTab(ctx context.Context, command string) (string, error) {
	return b.create(ctx, request{Op: opTab, Text: command})
}

// Split opens a pane beside this one, which keeps the focus, and returns the new pane's id.
func (b *Bridge) Split(ctx context.Context, at Address, command string) (string, error) {
	return b.create(ctx, request{Op: opSplit, Pane: at, Text: command})
}

// create asks again without the command if that was refused, since no Mac has shown us JXA's spelling of it.
func (b *Bridge) create(ctx context.Context, req request) (string, error) {
	id, err := b.text(ctx, req)
	if req.Text != "" && unexplained(err) && !hasNumber(err, notUnderstood) {
		req.Text = ""
		return b.text(ctx, req)
	}
	return id, err
}

// unexplained reports whether the script threw, with a number that says nothing of iTerm2's state.
func unexplained(err error) bool {
	_, thrown := errors.AsType[*scriptError](err)
	return thrown && !hasNumber(err, notPermitted, notRunning, connectionInvalid, timedOut, noSuchObject, invalidIndex)
}

// Select gives the pane the focus within iTerm2, for three Apple Events.
func (b *Bridge) Select(ctx context.Context, at Address) error {
	_, err := b.call(ctx, request{Op: "select", Pane: at})
	return err
}

// ClosePane closes the pane, which ends its processes.
func (b *Bridge) ClosePane(ctx context.Context, at Address) error {
	_, err := b.call(ctx, request{Op: opClose, Pane: at})
	return err
}
