package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"termbridge/internal/core/session"
	"termbridge/internal/files/home"
)

var (
	backendNames = []string{"auto", "iterm", "tmux", "pty"}
	windowModes  = []string{"auto", "on", "off"}
	signalModes  = []string{"on", "off"}
	toolGroups   = []string{"terminal", "project", "scripts"}
)

// settings are the server's flags, which every command takes.
type settings struct {
	backend  string
	shell    string
	window   string
	tools    []string
	readOnly bool
	confirm  bool
	history  bool
	signals  string
	hold     time.Duration
	maxWait  time.Duration
	noMask   bool

	dirs      home.Dirs
	osascript string // TERMBRIDGE_OSASCRIPT
}

func (s *settings) declare(root *cobra.Command) {
	f := root.PersistentFlags()
	f.StringVar(&s.backend, "backend", "auto", "auto, iterm, tmux or pty; auto joins iTerm2, shared shells and a tmux in either")
	f.StringVar(&s.shell, "shell", "", "the pty's shell (default: your login shell)")
	f.StringVar(&s.window, "window", "auto", "auto, on or off: open a window on each session that the agent starts; auto is on for macOS")
	f.StringSliceVar(&s.tools, "tools", toolGroups, "the groups of tools to offer")
	f.BoolVar(&s.readOnly, "read-only", false, "offer only tools that change nothing")
	f.BoolVar(&s.confirm, "confirm", false, "the agent types, you press Enter")
	f.StringVar(&s.signals, "signals", "on", "on or off: show the agent's status on the tab, and notify you when you are needed")
	f.BoolVar(&s.history, "history", false, "let the agent's commands into the shell's history")
	f.DurationVar(&s.hold, "hold", 2*time.Minute, "how long work stays in a session after the last call; 0 follows focus")
	f.DurationVar(&s.maxWait, "max-wait", session.DefaultMaxWait, "the longest that one call may wait; keep it under your client's own limit")
	f.BoolVar(&s.noMask, "no-mask", false, "leave secrets in results")
	for name, values := range map[string][]string{"backend": backendNames, "window": windowModes, "signals": signalModes, "tools": toolGroups} {
		// This fails only for a flag that does not exist.
		_ = root.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
}

// load fills the flags that were not given from the environment, and checks them all.
func (s *settings) load(flags *pflag.FlagSet) (err error) {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TERMBRIDGE_") && isPlaceholder(value) {
			_ = os.Unsetenv(name) // the name came from the environment, so it is valid
		}
	}
	flags.VisitAll(func(f *pflag.Flag) {
		name := "TERMBRIDGE_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(name)
		if value == "" || f.Changed {
			return
		}
		if f.Value.Set(value) != nil {
			err = fmt.Errorf("%s=%q is not valid; see --%s in termbridge --help", name, value, f.Name)
		}
	})
	if err != nil {
		return err
	}
	if err := s.check(); err != nil {
		return err
	}
	s.osascript = os.Getenv("TERMBRIDGE_OSASCRIPT")
	s.dirs, err = home.Find()
	return err
}

func (s *settings) check() error {
	if !slices.Contains(backendNames, s.backend) {
		return fmt.Errorf("unknown back end %q; use auto, iterm, tmux or pty", s.backend)
	}
	if !slices.Contains(windowModes, s.window) {
		return fmt.Errorf("unknown --window %q; use auto, on or off", s.window)
	}
	if !slices.Contains(signalModes, s.signals) {
		return fmt.Errorf("unknown --signals %q; use on or off", s.signals)
	}
	if len(s.tools) == 0 {
		return fmt.Errorf("--tools is empty; choose from %s", strings.Join(toolGroups, ", "))
	}
	for i, group := range s.tools {
		s.tools[i] = strings.TrimSpace(group)
		if !slices.Contains(toolGroups, s.tools[i]) {
			return fmt.Errorf("unknown tool group %q; choose from %s", group, strings.Join(toolGroups, ", "))
		}
	}
	if s.maxWait < time.Second {
		return fmt.Errorf("--max-wait %s leaves no time to reach a prompt; use 1s or more", s.maxWait)
	}
	if s.hold < 0 {
		return fmt.Errorf("--hold %s is negative; use 0 to follow focus on every call", s.hold)
	}
	return nil
}

// isPlaceholder spots a setting that a bundle's host left unexpanded, which counts as unset.
func isPlaceholder(value string) bool {
	return strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}")
}
