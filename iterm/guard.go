package iterm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termbridge/internal/backend/pane"
	"termbridge/internal/sys/tty"
)

var (
	errGateway = errors.New("this pane is a tmux -CC gateway, where a key is a command to iTerm2 and can detach tmux; " +
		"use one of tmux's own panes, or open a session")
	errBrowser   = errors.New("this pane is a browser, or has no terminal for another reason; use another pane, or open a session")
	errBroadcast = errors.New("this pane broadcasts its input, so other panes would get the same keys; " +
		"ask the user to turn off Shell > Broadcast Input, or open a session in a new window")
)

func (s *session) Typeable(ctx context.Context, situation func() pane.Situation) error {
	now := situation()
	if s.info.TTY == "" && s.role == "" {
		return errBrowser
	}
	if slices.ContainsFunc(now.Front.Job, isControlMode) {
		return errGateway
	}
	if !now.AtPrompt { // behind ssh, only iTerm2 knows
		if role, err := s.Variable(ctx, "tmuxRole"); err != nil {
			return err
		} else if role == "gateway" {
			return errGateway
		}
	}
	// An older iTerm2 lacks the variable. But a pane's shell outlives it by 5 seconds, and
	// where no key is sent, asking for anything is what shows that it is still open.
	stillOpen := now.JustFocused || !now.Keyless
	if now.AtPrompt && stillOpen && !s.showsBroadcast(ctx) {
		return nil
	}
	source, err := s.Variable(ctx, "isBroadcastSource")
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

// showsBroadcast reports whether iTerm2 is 3.7 or later, which has the isBroadcastSource variable.
func (d *driver) showsBroadcast(ctx context.Context) bool {
	d.mu.Lock()
	version := d.version
	d.mu.Unlock()
	if version == "" {
		var err error
		if version, err = d.bridge.Version(ctx); err != nil {
			return true
		}
		d.mu.Lock()
		d.version = version
		d.mu.Unlock()
	}
	return !olderThan(version, 3, 7)
}

// olderThan is false for a version that it cannot read.
func olderThan(version string, major, minor int) bool {
	have := make([]int, 2)
	_, err := fmt.Sscanf(version, "%d.%d", &have[0], &have[1])
	return err == nil && slices.Compare(have, []int{major, minor}) < 0
}
