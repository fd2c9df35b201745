package cli

import (
	"github.com/spf13/cobra"

	"termbridge/internal/cli/viewer"
)

func newAttachCommand(s *settings) *cobra.Command {
	var unasked bool
	cmd := &cobra.Command{
		Use:   "attach [NAME]",
		Short: "Show a pty session live, and type in it",
		Long: `Show a pty session live, with its history, and type in it. With --read-only, only watch.
Without NAME it is the active session, or else the one last used.

Ctrl-] detaches and leaves the session running; pressed twice, it sends one Ctrl-].
The session has the size of the terminal that last typed in it.`,
		Example:           "  termbridge attach\n  termbridge attach main --read-only",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts := viewer.AttachOptions{ReadOnly: s.readOnly, Unasked: unasked}
			return viewerResult(viewer.Attach(cmd.Context(), s.dirs, sessionArgument(args), opts))
		},
	}
	cmd.Flags().BoolVar(&unasked, "unasked", false, "termbridge opened this window")
	cmd.Flags().Lookup("unasked").Hidden = true
	return cmd
}
