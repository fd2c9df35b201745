package cli

import (
	"os"

	"github.com/spf13/cobra"

	"termbridge/internal/backend/tap"
)

func newTapCommand() *cobra.Command {
	return &cobra.Command{
		Use:    tap.Command,
		Short:  "Record the agent's commands in one pane; termbridge starts this itself",
		Hidden: true,
		// It has no settings, and a bad variable in the user's shell must not stop it.
		PersistentPreRun: skipSettings,
		RunE:             func(_ *cobra.Command, args []string) error { return tap.Main(args) },
	}
}

// executable returns this program, which is every pane's helper too, or "" if it cannot be found.
func executable() string {
	path, _ := os.Executable() // without it a pane gets no tap, and output is read from its text
	return path
}
