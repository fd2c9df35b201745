package cli

import (
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"termbridge/internal/core/session"
	"termbridge/tools"
)

func (s *settings) serve(cmd *cobra.Command, args []string) error {
	cfg := tools.Config{Dirs: s.dirs, Groups: s.tools, ReadOnly: s.readOnly, MaxWait: s.maxWait}
	if len(args) > 0 && !isPlaceholder(args[0]) {
		cfg.Package = args[0]
	}
	opts := s.sessionOptions()
	if !slices.Contains(s.tools, "terminal") {
		opts.OnlyFrom = s.tools
	}
	cfg.Sessions = session.New(s.newBackend(s.opensWindows()), opts)
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	debug.SetGCPercent(60) // a server stays all day, and keeps little between calls
	in, restore := clientInput()
	defer restore()
	return errors.Join(tools.Serve(ctx, cfg, in, os.Stdout), cfg.Sessions.Close())
}

func (s *settings) sessionOptions() session.Options {
	return session.Options{
		Dirs: s.dirs, Hold: s.hold, MaxWait: s.maxWait, Confirm: s.confirm, History: s.history,
		NoMask: s.noMask, NoSignals: s.signals == "off", ReadOnly: s.readOnly,
	}
}
