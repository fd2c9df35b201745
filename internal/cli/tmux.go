package cli

import (
	"github.com/spf13/cobra"

	"termbridge/internal/backend/tmux"
)

func newTmuxShellCommand() *cobra.Command {
	return &cobra.Command{
		Use:                tmux.LaunchCommand + " PANES SERVER SHELL [-l]",
		Short:              "Start the shell of a new tmux pane with the hook; termbridge has tmux run this",
		Hidden:             true,
		Args:               cobra.RangeArgs(3, 4),
		DisableFlagParsing: true,
		// It has no settings, and a bad variable in tmux's environment must not stop it.
		PersistentPreRun: skipSettings,
		RunE:             func(_ *cobra.Command, args []string) error { return tmux.Launch(args[0], args[1], args[2:]) },
	}
}
