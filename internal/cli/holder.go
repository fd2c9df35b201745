package cli

import (
	"os"

	"github.com/spf13/cobra"

	"termbridge/internal/backend/holder"
)

func newHolderCommand() *cobra.Command {
	return &cobra.Command{
		Use:     holder.Command,
		Aliases: []string{holder.PaneCommand},
		Short:   "Hold one session; termbridge starts this itself",
		Hidden:  true,
		// The process that starts it has checked the settings, perhaps with flags that overrode a bad variable.
		PersistentPreRun: skipSettings,
		RunE:             func(cmd *cobra.Command, args []string) error { return holder.Main(cmd.CalledAs(), args) },
	}
}

// executable returns this program, which is every session's holder too, or "" if it cannot be found.
func executable() string {
	path, _ := os.Executable() // without it a pane gets no tap, and output is read from its text
	return path
}
