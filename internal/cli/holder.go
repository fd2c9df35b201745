package cli

import (
	"github.com/spf13/cobra"

	"termbridge/internal/holder"
)

func newHolderCommand() *cobra.Command {
	return &cobra.Command{
		Use:    holder.Command,
		Short:  "Hold one pty session; termbridge starts this itself",
		Hidden: true,
		// Its starter has read the settings, perhaps from flags that overrode a bad variable.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE:             func(_ *cobra.Command, args []string) error { return holder.Main(args) },
	}
}
