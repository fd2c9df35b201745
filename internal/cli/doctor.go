package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"termbridge/internal/cli/doctor"
	"termbridge/internal/cli/install"
)

func newDoctorCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up and say how to mend it",
		Long: "Check each client's config, the back end, your shell, the state folder and this folder's project.\n" +
			"With iTerm2 it opens a window and closes it again. The status is 1 if a check fails.\n" +
			"The output is fit to paste into a bug report.",
		Example: "  termbridge doctor\n  termbridge doctor --backend pty --shell /bin/bash",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			cfg := doctor.Config{Dirs: s.dirs, Shell: s.shell, Osascript: s.osascript, Executable: executable()}
			cfg.Backend, cfg.Reason = s.chooseBackend()
			if cfg.User, err = install.CurrentUser(); err != nil {
				return err
			}
			if cfg.Project, err = os.Getwd(); err != nil {
				return err
			}
			// An interrupted run must still end its session.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if !doctor.Run(ctx, cfg, cmd.OutOrStdout()) {
				return exitStatus(1)
			}
			return nil
		},
	}
}
