package iterm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/terminal"
	"termbridge/internal/tty"
)

var (
	errGateway = errors.New("this pane is a tmux -CC gateway, where a key is a command to iTerm2 and can detach tmux; " +
		"use one of tmux's own panes, or open a session")
	errBrowser   = errors.New("this pane is a browser, or has no terminal for another reason; use another pane, or open a session")
	errBroadcast = errors.New("this pane broadcasts its input, so other panes would get the same keys; " +
		"ask the user to turn off Shell > Broadcast Input, or open a session in a new window")
)

func (p *pane) Typeable(ctx context.Context) error {
	frugal := p.justFocused.Swap(false)
	if p.ended(ctx) {
		return terminal.ErrClosed
	}
	if p.tty == "" && p.role == "" {
		return errBrowser
	}
	front := tty.Inspect(p.tty, p.pid)
	if slices.ContainsFunc(front.Job, isControlMode) {
		return errGateway
	}
	prompt := p.atPrompt(front)
	if !prompt { // behind ssh, only iTerm2 knows
		if role, err := p.variable(ctx, "tmuxRole"); err != nil {
			return err
		} else if role == "gateway" {
			return errGateway
		}
	}
	// The version is only a hint, as nightly builds carry the last release's number.
	// So an older one is asked too, when the call has an Apple Event to spare.
	if !p.backend.showsBroadcast(ctx) && frugal && prompt {
		return nil
	}
	source, err := p.variable(ctx, "isBroadcastSource")
	if source == "1" {
		return errBroadcast
	}
	return err
}

func isControlMode(p tty.Process) bool {
	return p.Name() == "tmux" && slices.ContainsFunc(p.Args[1:], func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.Contains(arg, "CC")
	})
}

// atPrompt reports whether the hooked shell itself is in front, and at its prompt.
func (p *pane) atPrompt(front tty.Front) bool {
	j, err := p.folder.journal()
	return err == nil && j.Shell.AtPrompt && len(front.Job) > 0 && p.folder.hook().Reporter(j.Shell, front.Job[0])
}

// showsBroadcast reports whether iTerm2 is 3.7 or later, which has the isBroadcastSource variable.
func (b *backend) showsBroadcast(ctx context.Context) bool {
	b.mu.Lock()
	version := b.version
	b.mu.Unlock()
	if version == "" {
		var err error
		if version, err = b.bridge.Version(ctx); err != nil {
			return true
		}
		b.mu.Lock()
		b.version = version
		b.mu.Unlock()
	}
	return !olderThan(version, 3, 7)
}

// olderThan is false for a version that it cannot read.
func olderThan(version string, major, minor int) bool {
	have := make([]int, 2)
	_, err := fmt.Sscanf(version, "%d.%d", &have[0], &have[1])
	return err == nil && slices.Compare(have, []int{major, minor}) < 0
}
