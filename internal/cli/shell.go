package cli

import (
	"github.com/spf13/cobra"

	"termbridge/internal/cli/viewer"
)

func newShellCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "shell [NAME]",
		Short: "Start your shell in this terminal, shared with the agent",
		Long: `Start your shell in this terminal, shared with the agent.

The agent's next call goes to the shared session that you last typed in. The session
ends with its shell, or when this terminal closes and nobody else is attached to type.`,
		Example:           "  termbridge shell\n  termbridge shell api --shell fish",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return viewerResult(viewer.Shell(cmd.Context(), s.dirs, sessionArgument(args), s.shell))
		},
	}
}

// sessionArgument returns a command's optional NAME, or "".
func sessionArgument(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// viewerResult turns the outcome of showing a session into the command's error, so that we exit as its shell did.
func viewerResult(status int, err error) error {
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return withListHint(err)
}
