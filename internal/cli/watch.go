package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"termbridge/internal/backend/holder"
	"termbridge/internal/backend/pane"
	"termbridge/internal/cli/web"
	"termbridge/iterm"
)

func newWatchCommand(s *settings) *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "watch [NAME]",
		Short: "Show every session live in a browser, read-only",
		Long: "Serve a live, read-only page of every session on this machine alone, and print its address.\n" +
			"It shows NAME first, or else follows the agent. Secrets are masked unless --no-mask is given.",
		Example:           "  termbridge watch\n  termbridge watch server --port 7070",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			first, err := web.Find(s.dirs, sessionArgument(args))
			if err != nil {
				return withListHint(err)
			}
			panes := iterm.New(iterm.Config{Osascript: s.osascript, Dirs: s.dirs, Executable: executable()})
			defer func() { _ = panes.Close() }() // it only ends its own osascript
			cfg := web.Config{Dirs: s.dirs, First: first, NoMask: s.noMask, Executable: executable(), ITerm: panes.(pane.Viewer)}
			cfg.Usual, _ = holder.Pick(ctx, s.dirs, holder.ThisCaller(os.Environ())) // there may be none yet
			server, err := web.Listen(ctx, cfg, port)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), server.URL()); err != nil {
				return err
			}
			cmd.PrintErrln("Open that address to watch. Ctrl-C stops the page, not the sessions.")
			return server.Serve(ctx)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port on 127.0.0.1 (default: a free one)")
	return cmd
}
