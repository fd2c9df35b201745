package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"termbridge/internal/holder"
	"termbridge/internal/watch"
)

func newWatchCommand(s *settings) *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "watch [NAME]",
		Short: "Show a pty session live in a browser, read-only",
		Long: "Serve a live, read-only page of a pty session on this machine alone, and print its address.\n" +
			"Without NAME it shows the active session, or else the one last used.",
		Example:           "  termbridge watch\n  termbridge watch server --port 7070",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			var err error
			name := sessionArgument(args)
			if name == "" {
				name, err = holder.Pick(ctx, s.dirs, holder.ThisCaller(os.Environ()))
			} else {
				_, err = holder.Describe(ctx, s.dirs, name)
			}
			if err != nil {
				return withListHint(err)
			}
			server, err := watch.Listen(ctx, s.dirs, name, port)
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), server.URL()); err != nil {
				return err
			}
			cmd.PrintErrf("Open that address to watch session %s. Ctrl-C stops the page, not the session.\n", name)
			return server.Serve(ctx)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port on 127.0.0.1 (default: a free one)")
	return cmd
}
