package cli

import (
	"github.com/spf13/cobra"

	"termbridge/internal/backend/holder"
)

func newHolderCommand() *cobra.Command {
	return &cobra.Command{
		Use:    holder.Command,
		Short:  "Hold one pty session; termbridge starts this itself",
		Hidden: true,
		// The process that starts it has checked the settings, perhaps with flags that overrode a bad variable.
		PersistentPreRun: skipSettings,
		RunE:             func(_ *cobra.Command, args []string) error { return holder.Main(args) },
	}
}
